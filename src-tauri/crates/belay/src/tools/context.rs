//! All that a tool may do to the machine. Each way checks the policy or passes the gate.

use std::path::{Path, PathBuf};

use belay_exec::{Action, Gate, Shell};
use belay_safety::{FileAccess, Redactor};
use serde_json::Value;

use crate::session::{Draft, Turn};
use crate::{Error, Result, Risk};

/// A tool's view of the turn that called it. When the user refuses something, the method fails and
/// the turn ends, whatever the tool does next.
pub struct ToolContext<'a> {
    turn: &'a mut Turn,
    tool: &'a str,
}

/// The path policy, in a form that another thread can hold.
pub(super) struct Access {
    gate: Gate,
    shell: Shell,
}

impl Access {
    pub(super) fn may_read(&self, path: &Path) -> bool {
        self.readable(path).is_ok()
    }

    fn readable(&self, path: &Path) -> Result<PathBuf> {
        Ok(self.gate.file_access(path, FileAccess::Read, &self.shell)?)
    }
}

impl<'a> ToolContext<'a> {
    pub(crate) fn new(turn: &'a mut Turn, tool: &'a str) -> Self {
        Self { turn, tool }
    }

    /// The working folder.
    pub fn cwd(&self) -> PathBuf {
        self.turn.core.shell().cwd()
    }

    /// Whether the user has ended the turn. Long work should look now and then.
    pub fn is_cancelled(&self) -> bool {
        self.turn.is_cancelled()
    }

    /// The real path of `path`, if the policy lets a tool read it.
    pub fn readable(&self, path: impl AsRef<Path>) -> Result<PathBuf> {
        self.access().readable(path.as_ref())
    }

    /// Proposes a command, and once it has run, gives its status and output.
    pub fn run_command(&mut self, command: &str, explanation: &str) -> Result<String> {
        self.propose(command, explanation, None)
    }

    /// Proposes new content for a file, and once that is approved, writes it so that it can be undone.
    pub fn write_file(&mut self, path: &Path, bytes: Vec<u8>, explanation: &str) -> Result<()> {
        let Access { gate, shell } = self.access();
        let path = gate.file_access(path, FileAccess::Write, &shell)?;
        self.turn.write_file(Draft::from_model(
            Action::WriteFile { path, bytes },
            explanation,
        ))
    }

    /// Shows the user this call with `arguments`, and returns once they approve it. A tool with any
    /// other effect of its own must call this first.
    pub fn approve(&mut self, arguments: &Value) -> Result<()> {
        self.approve_action(Action::Tool {
            server: "tool".to_owned(),
            name: self.tool.to_owned(),
            arguments: arguments.clone(),
            allowed: false,
        })
    }

    /// Drives `work` to its end, unless the user ends the turn first.
    pub fn wait_for<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        self.turn.wait_for(work)
    }

    pub(crate) fn approve_action(&mut self, action: Action) -> Result<()> {
        self.turn.approve_only(Draft::from_model(action, ""))
    }

    pub(super) fn approve_visit(&mut self, url: &str) -> Result<()> {
        self.approve_action(Action::Visit {
            url: url.to_owned(),
        })
    }

    pub(super) fn propose(
        &mut self,
        command: &str,
        explanation: &str,
        risk: Option<Risk>,
    ) -> Result<String> {
        if command.trim().is_empty() {
            return Err(Error::new("bad_arguments", "The command is empty."));
        }
        let request = belay_exec::Request {
            model_risk: risk,
            ..belay_exec::Request::new(command.trim())
        };
        self.turn
            .run_command(Draft::from_model(Action::Command(request), explanation))
    }

    pub(super) fn remember(&mut self, note: &str) -> Result<()> {
        let note = self.redactor().redact(note);
        self.turn.vouch_for_note(&note)?;
        self.turn.core.belay.remember(&note)
    }

    pub(super) fn access(&self) -> Access {
        Access {
            gate: self.turn.core.gate(),
            shell: self.turn.core.shell().clone(),
        }
    }

    pub(crate) fn config(&self) -> std::sync::Arc<crate::Config> {
        self.turn.core.belay.config()
    }

    pub(crate) fn redactor(&self) -> Redactor {
        self.turn.core.redactor()
    }

    pub(super) fn which(&self, program: &str) -> Option<PathBuf> {
        let installed =
            Some(PathBuf::from(program)).filter(|path| path.is_absolute() && path.is_file());
        installed.or_else(|| self.turn.core.shell().which(program))
    }
}

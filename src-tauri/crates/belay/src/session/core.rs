//! What a session's thread and its handles share.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use belay_exec::{Action, Control, Gate, Host, Plan, Request, Shell, ShellOptions, Size};
use belay_safety::Redactor;

use super::transcript::{Transcript, stored_items};
use super::{Mode, Resume, SessionOptions};
use crate::lock::lock;
use crate::wording::path_text;
use crate::{Belay, Confirmer, Observer, Phase, Result, Status};

pub(crate) struct Core {
    pub(crate) belay: Belay,
    pub(super) options: SessionOptions,
    pub(super) observer: Arc<dyn Observer>,
    pub(super) confirmer: Arc<dyn Confirmer>,
    pub(super) transcript: Transcript,
    /// This machine's shell, or one for each remote host. Never empty.
    pub(super) shells: Vec<Shell>,
    pub(super) terminal: Mutex<Terminal>,
    pub(super) sent: Mutex<String>,
}

#[derive(Default)]
pub(super) struct Terminal {
    pub(super) size: Size,
    pub(super) running: Option<(i64, Control)>,
}

impl Core {
    pub(super) fn open(
        belay: &Belay,
        options: SessionOptions,
        observer: Arc<dyn Observer>,
        confirmer: Arc<dyn Confirmer>,
    ) -> Result<Self> {
        let stored = match options.resume {
            Resume::New => None,
            Resume::Last => belay.database()?.conversations("", 1)?.pop(),
            Resume::Conversation(id) => Some(belay.stored_conversation(id)?),
        };
        let last_folder = stored
            .as_ref()
            .map(|stored| PathBuf::from(&stored.cwd))
            .filter(|folder| folder.is_dir());
        let shells = open_shells(belay, &options, last_folder)?;
        let shell = &shells[0];

        let conversation = stored.map(|stored| stored.id);
        let items = conversation
            .map(|id| stored_items(belay, id))
            .transpose()?
            .unwrap_or_default();
        let status = Status {
            conversation,
            phase: Phase::Idle,
            cwd: path_text(&shell.cwd()),
            home: std::env::home_dir()
                .as_deref()
                .map(path_text)
                .unwrap_or_default(),
            hosts: shells
                .iter()
                .filter_map(Shell::host)
                .map(ToString::to_string)
                .collect(),
            shell: shell.dialect().to_string(),
            provider: None,
            warnings: belay.warnings(),
        };
        Ok(Self {
            belay: belay.clone(),
            transcript: Transcript::new(status, items, observer.clone()),
            shells,
            options,
            observer,
            confirmer,
            terminal: Mutex::default(),
            sent: Mutex::default(),
        })
    }

    /// The shell, or with several hosts, the first one's.
    pub(crate) fn shell(&self) -> &Shell {
        &self.shells[0]
    }

    /// The shell that `plan` runs in.
    pub(super) fn shell_of(&self, plan: &Plan) -> &Shell {
        self.shells
            .iter()
            .find(|shell| shell.host() == plan.host())
            .unwrap_or(self.shell())
    }

    pub(crate) fn gate(&self) -> Gate {
        self.belay
            .gate(matches!(self.options.mode, Mode::Prompt | Mode::Ops))
    }

    /// Masks the shell's own secret variables too, so ask for it anew after each run.
    pub(crate) fn redactor(&self) -> Redactor {
        self.belay
            .redactor()
            .with_variables(self.shell().variables())
    }

    pub(super) fn plan_command(&self, request: Request) -> Plan {
        self.plan(Action::Command(request))
    }

    pub(super) fn plan(&self, action: Action) -> Plan {
        match action {
            Action::Command(request) => {
                self.gate()
                    .plan_on_hosts(request, self.shell(), &self.shells[1..])
            }
            other @ (Action::WriteFile { .. } | Action::Visit { .. } | Action::Tool { .. }) => {
                self.gate().plan_action(other, self.shell())
            }
        }
    }

    /// Says whether a command was running.
    pub(super) fn stop_run(&self) -> bool {
        let running = lock(&self.terminal).running.clone();
        running.inspect(|(_, control)| control.stop()).is_some()
    }

    /// Enters `phase`, and brings the rest of the status up to date.
    pub(super) fn set_phase(&self, phase: Phase) {
        let mut warnings = self.belay.warnings();
        warnings.extend(self.shell().notice());
        let cwd = path_text(&self.shell().cwd());
        self.transcript.amend_status(|status| {
            status.phase = phase;
            status.cwd = cwd;
            status.warnings = warnings;
        });
    }
}

/// `last_folder` is where a resumed conversation had got to, which means nothing on a remote host.
fn open_shells(
    belay: &Belay,
    options: &SessionOptions,
    last_folder: Option<PathBuf>,
) -> Result<Vec<Shell>> {
    let usual = || ShellOptions {
        keep_state: !options.one_shot,
        ..belay.shell_options()
    };
    if !options.hosts.is_empty() {
        let remote = |name: &String| {
            let host = Some(Host::resolve(name, None)?);
            Ok(Shell::new(ShellOptions {
                host,
                cwd: options.cwd.clone(),
                ..usual()
            }))
        };
        return options.hosts.iter().map(remote).collect();
    }
    let mut local = usual();
    local.program = program_for(options.syntax.as_deref()).or(local.program);
    let shell = Shell::new(local);
    if let Some(folder) = options.cwd.as_ref().or(last_folder.as_ref()) {
        shell.set_cwd(folder)?;
    }
    belay.gate(false).keep_inside_root(&shell);
    Ok(vec![shell])
}

/// A command for another shell's prompt is written and assessed in that shell's language, where Belay
/// reads it. On Windows every command is PowerShell's already.
fn program_for(syntax: Option<&str>) -> Option<PathBuf> {
    match syntax.filter(|_| cfg!(unix))? {
        "bash" | "fish" => Some("bash".into()),
        "zsh" => Some("zsh".into()),
        "powershell" => Some("pwsh".into()),
        _ => None,
    }
}

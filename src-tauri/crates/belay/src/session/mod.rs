//! One conversation. A thread of its own takes the ops in order; only stopping, terminal input and
//! the read-only queries act from the caller's thread.

mod agent;
mod approval;
mod core;
mod dialogue;
mod execution;
mod hosts;
mod inbox;
mod narrowing;
mod record;
mod report;
mod requests;
mod transcript;
mod turn;
mod typed;
mod watch;

use std::path::PathBuf;
use std::sync::{Arc, Mutex, mpsc};
use std::thread::JoinHandle;

use belay_exec::{Request, Size};

pub(crate) use self::approval::Draft;
use self::core::Core;
use self::inbox::{Inbox, Letter, Outbox};
pub(crate) use self::transcript::stored_items;
pub(crate) use self::turn::Turn;
use crate::lock::lock;
use crate::{
    Belay, Confirmer, Error, Observer, Op, Outcome, Part, Preview, Result, Risk, Snapshot, Verdict,
    card,
};

/// How a session gets its proposals decided.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Mode {
    /// The confirmer is asked about each proposal at once, as at a terminal.
    #[default]
    Prompt,
    /// A proposal waits for [`Op::Run`], [`Op::Edit`] or [`Op::Reject`]. The confirmer is then asked
    /// about anything above `safe`, and if it says no, the proposal goes on waiting.
    Ops,
    /// Nobody is there: a proposal is shown, and nothing runs, whatever the settings.
    Unattended,
    /// The turn ends at the first proposal, which is only offered.
    ProposeOnly,
}

/// Which conversation a session holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Resume {
    /// A new one.
    #[default]
    New,
    /// The latest, or a new one if there is none.
    Last,
    /// The one with this id.
    Conversation(i64),
}

/// How to start a [`Session`].
#[derive(Debug, Clone, Default)]
#[non_exhaustive]
pub struct SessionOptions {
    /// How proposals are decided.
    pub mode: Mode,
    /// The first working folder. When absent, a resumed conversation's, or else the process's.
    pub cwd: Option<PathBuf>,
    /// Which conversation to hold.
    pub resume: Resume,
    /// SSH hosts to run commands on, in place of this machine.
    pub hosts: Vec<String>,
    /// With [`Mode::ProposeOnly`], another shell to write for, such as `fish`.
    pub syntax: Option<String>,
    /// Only one command will run, so the shell's state need not be carried forward.
    pub one_shot: bool,
    /// How many items of earlier turns a snapshot has, for a front end that never draws them again.
    /// All of them when absent. The stored conversation has all either way.
    pub kept_items: Option<usize>,
}

/// A handle to one conversation. When the last clone is dropped, its command is stopped.
#[derive(Clone)]
pub struct Session(Arc<Handle>);

struct Handle {
    core: Arc<Core>,
    outbox: Mutex<Outbox>,
    thread: Option<JoinHandle<()>>,
}

impl Belay {
    /// Starts a session. Take a [`Session::snapshot`], then apply the events that follow it.
    pub fn session(
        &self,
        options: SessionOptions,
        observer: Arc<dyn Observer>,
        confirmer: Arc<dyn Confirmer>,
    ) -> Result<Session> {
        let core = Arc::new(Core::open(self, options, observer, confirmer)?);
        let (outbox, inbox): (Outbox, Inbox) = inbox::pair();
        let turn = Turn::new(core.clone(), inbox)?;
        let thread = std::thread::Builder::new()
            .name("belay-session".to_owned())
            // As much as a main thread has, since commands are parsed here.
            .stack_size(8 << 20)
            .spawn(move || turn.serve())
            .map_err(|cause| Error::new("io", format!("Cannot start a thread: {cause}.")))?;
        Ok(Session(Arc::new(Handle {
            core,
            outbox: Mutex::new(outbox),
            thread: Some(thread),
        })))
    }
}

impl Session {
    /// Hands over an op, and returns at once.
    pub fn send(&self, op: Op) {
        self.post(op, None);
    }

    /// Hands over an op, and waits until the turn that it starts or decides has ended.
    pub fn perform(&self, op: Op) -> Outcome {
        let (reply, outcome) = mpsc::channel();
        self.post(op, Some(reply));
        outcome.recv().unwrap_or_else(|_| {
            Outcome::failed(Error::new("session_ended", "The session has ended."))
        })
    }

    fn post(&self, op: Op, reply: Option<mpsc::Sender<Outcome>>) {
        let ends_turn = matches!(op, Op::Stop | Op::Cancel);
        lock(&self.0.outbox).post(Letter { op, reply }, ends_turn);
        if ends_turn {
            self.0.core.stop_run();
        }
    }

    /// The conversation as it stands.
    pub fn snapshot(&self) -> Snapshot {
        self.0.core.transcript.snapshot()
    }

    /// Types into `run`, which must be this session's running command.
    pub fn input(&self, run: i64, bytes: &[u8]) -> Result<()> {
        let control = lock(&self.0.core.terminal).running.clone();
        match control {
            Some((id, control)) if id == run => {
                control.input(bytes);
                Ok(())
            }
            Some(_) | None => Err(Error::new(
                "not_running",
                format!("Run {run} is not running here."),
            )),
        }
    }

    /// Sets the terminal's size, for the running command and those to come.
    pub fn resize(&self, columns: u16, rows: u16) {
        let mut terminal = lock(&self.0.core.terminal);
        terminal.size = Size {
            rows: rows.max(1),
            cols: columns.max(1),
        };
        if let Some((_, control)) = &terminal.running {
            control.resize(terminal.size);
        }
    }

    /// The verdict that `command` would get now. It changes nothing.
    pub fn assess(&self, command: &str) -> Verdict {
        let core = &self.0.core;
        card::verdict(&core.plan_command(Request::new(command)), &core.redactor())
    }

    /// What each part and flag of `command` does.
    pub fn explain(&self, command: &str) -> Vec<Part> {
        let (core, shell) = (&self.0.core, self.0.core.shell());
        card::parts(
            command,
            core.gate().explain(command, shell.dialect(), shell),
        )
    }

    /// What `command` would change, from a trial on a throwaway copy where that is possible.
    pub fn preview(&self, command: &str) -> Result<Preview> {
        let plan = self.0.core.plan_command(Request::new(command));
        if plan.risk() == Risk::Blocked {
            return Err(approval::blocked(&plan).into());
        }
        if plan.host().is_none() {
            // A folder that has gone is named, and not taken for a fault of the trial.
            self.0.core.shell().set_cwd(plan.cwd())?;
        }
        let preview = belay_exec::preview(&plan);
        Ok(Preview {
            tried: preview.available,
            caveats: preview.incomplete,
            changes: preview
                .changes
                .entries
                .iter()
                .map(card::file_change)
                .collect(),
            predicted: preview.predicted,
            exit_code: preview.exit_code,
            // Nobody approved the trial, so what it read does not reach a page unmasked.
            output: self.0.core.redactor().redact(&preview.output).into_string(),
        })
    }

    /// What was last sent to the model, as text. Empty when nothing has been.
    pub fn sent(&self) -> String {
        lock(&self.0.core.sent).clone()
    }

    /// The name of the program that runs this session's commands.
    pub fn shell_name(&self) -> String {
        self.0.core.shell().name()
    }
}

impl Drop for Handle {
    fn drop(&mut self) {
        lock(&self.outbox).close();
        let was_running = self.core.stop_run();
        // Waiting lets the run's row be finished. At other times the thread may be inside a
        // confirmer, which only the user can end.
        if let Some(thread) = self
            .thread
            .take()
            .filter(|thread| was_running && thread.thread().id() != std::thread::current().id())
        {
            thread.join().ok();
        }
    }
}

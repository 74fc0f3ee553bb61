//! The session's thread. It takes one op at a time, and gives each turn exactly one ending.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::sync::{Arc, mpsc};

use belay_safety::Redacted;

use super::core::Core;
use super::dialogue::Dialogue;
use super::inbox::{Inbox, Letter};
use crate::tools::Tools;
use crate::why::Failure;
use crate::wording::clip;
use crate::{Body, Change, Ending, Error, Op, Outcome, Phase, Result, runtime};

const TITLE_CHARS: usize = 80;

pub(crate) struct Turn {
    pub(crate) core: Arc<Core>,
    pub(super) inbox: Inbox,
    pub(super) dialogue: Dialogue,
    /// The system prompt and tools, fixed at the first request to a model.
    pub(super) standing: Option<(Redacted, Tools)>,
    pub(super) current: Current,
}

/// What is known of the turn under way.
#[derive(Default)]
pub(super) struct Current {
    /// The words that began it.
    pub(super) request: Option<String>,
    pub(super) provider: String,
    /// Set once nothing more may happen in it.
    pub(super) ending: Option<Ending>,
    /// The exit status of its last run.
    pub(super) exit_status: Option<i32>,
    /// A faulty proposal has gone back to the model, so the next one is shown as it is.
    pub(super) sent_back: bool,
    /// That was the last thing to happen, so the same call again is no idle repeat.
    pub(super) insisting: bool,
    pub(super) waiting: Vec<mpsc::Sender<Outcome>>,
}

impl Outcome {
    pub(super) fn new(ending: Ending, last_run: Option<i32>) -> Self {
        let exit_status = match ending {
            Ending::Done => last_run.unwrap_or(0),
            Ending::Nothing => 1,
            Ending::Failed => 125,
            Ending::Rejected | Ending::Blocked | Ending::NotInteractive => 126,
            Ending::Cancelled => last_run.filter(|status| *status != 0).unwrap_or(130),
        };
        Self {
            ending,
            exit_status,
            error: None,
        }
    }

    pub(super) fn failed(error: Error) -> Self {
        Self {
            error: Some(error),
            ..Self::new(Ending::Failed, None)
        }
    }
}

impl Turn {
    pub(super) fn new(core: Arc<Core>, inbox: Inbox) -> Result<Self> {
        let stored = core
            .transcript
            .conversation()
            .map(|id| Dialogue::load(&core.belay, id));
        Ok(Self {
            dialogue: stored.transpose()?.unwrap_or_default(),
            core,
            inbox,
            standing: None,
            current: Current::default(),
        })
    }

    pub(super) fn serve(mut self) {
        while let Some(letter) = self.inbox.take() {
            let Letter { op, reply } = letter;
            let outcome = match op {
                Op::Ask { text } if text.trim().trim_start_matches('!').is_empty() => {
                    Outcome::new(Ending::Nothing, None)
                }
                Op::Exec { command } | Op::Edit { command, .. } if command.trim().is_empty() => {
                    Outcome::new(Ending::Nothing, None)
                }
                Op::Ask { text } => self.take_turn(|turn| turn.ask(text.trim())),
                // A proposal that no longer waits, such as a blocked one, is edited into a new turn.
                Op::Exec { command } | Op::Edit { command, .. } => {
                    self.take_turn(|turn| turn.exec(&command))
                }
                Op::Why { run } => self.take_turn(|turn| turn.why(run)),
                Op::Diagnose {
                    command,
                    exit_code,
                    output,
                } => self.take_turn(|turn| {
                    turn.diagnose(Failure {
                        command,
                        exit_code,
                        output,
                    })
                }),
                Op::Undo { run, paths } => self.undo(run, &paths),
                Op::SetFolder { path } => self.set_folder(&path),
                Op::Run { .. } | Op::Reject { .. } => Outcome::failed(stale()),
                Op::Stop | Op::Cancel => Outcome::new(Ending::Cancelled, None),
            };
            for waiting in self.current.waiting.drain(..).chain(reply) {
                waiting.send(outcome.clone()).ok();
            }
        }
    }

    fn take_turn(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) -> Outcome {
        self.inbox.begin_turn();
        self.current = Current::default();
        self.dialogue.drop_oldest();
        if let Some(count) = self.core.options.kept_items {
            self.core.transcript.keep_last(count);
        }
        self.core.set_phase(Phase::Thinking);
        let worked = catch_unwind(AssertUnwindSafe(|| {
            // Under a settings file that cannot be read, the policy is not the user's.
            self.core.belay.reload()?;
            work(self)
        }));
        let result = worked.unwrap_or_else(|_| {
            Err(Error::new(
                "internal",
                "Belay hit a fault of its own, and ended the turn.",
            ))
        });
        let outcome = match (self.current.ending, result) {
            (Some(ending), _) => Outcome::new(ending, self.current.exit_status),
            (None, Ok(())) => Outcome::new(Ending::Done, self.current.exit_status),
            (None, Err(error)) => self.show_failure(error),
        };
        self.save();
        self.core.set_phase(Phase::Idle);
        self.core.transcript.announce(Change::TurnEnded {
            outcome: outcome.clone(),
        });
        outcome
    }

    pub(super) fn show_failure(&self, mut error: Error) -> Outcome {
        // A provider's error may quote the key that it was sent.
        error.message = self.core.redactor().redact(&error.message).into_string();
        tracing::warn!(code = error.code, "{}", error.message);
        self.core.transcript.add(Body::Error {
            error: error.clone(),
        });
        Outcome::failed(error)
    }

    /// Ends the turn. The error unwinds the work, and tells a model why.
    pub(super) fn end(&mut self, ending: Ending, why: impl Into<String>) -> Error {
        self.current.ending.get_or_insert(ending);
        Error::new("turn_ended", why)
    }

    pub(crate) fn is_cancelled(&self) -> bool {
        self.inbox.is_cancelled()
    }

    /// Fails once the turn has ended or been cancelled.
    pub(super) fn go_on(&mut self) -> Result<()> {
        if self.is_cancelled() || self.current.ending.is_some() {
            return Err(self.cancelled());
        }
        Ok(())
    }

    pub(super) fn cancelled(&mut self) -> Error {
        self.end(Ending::Cancelled, "Not done: the user ended the turn.")
    }

    pub(crate) fn wait_for<T>(&mut self, work: impl Future<Output = T>) -> Result<T> {
        let cancellation = self.inbox.cancellation();
        let done = runtime::block_on(async {
            tokio::select! {
                biased;
                () = cancellation => None,
                done = work => Some(done),
            }
        });
        done.ok_or_else(|| self.cancelled())
    }

    pub(super) fn undo(&mut self, run: Option<i64>, paths: &[String]) -> Outcome {
        let core = self.core.clone();
        let outcome = match core.belay.undo(run, paths, &*core.confirmer) {
            Ok(Some(summary)) => {
                core.transcript.notice(summary);
                Outcome::new(Ending::Done, None)
            }
            Ok(None) => Outcome::new(Ending::Rejected, None),
            Err(error) => self.show_failure(error),
        };
        for item in core.transcript.snapshot().items {
            if let Body::Run(before) = item.body {
                let mut after = before.clone();
                core.belay.refresh_undo_state(&mut after);
                if after != before {
                    core.transcript
                        .amend(item.id, |body| *body = Body::Run(after));
                }
            }
        }
        self.save();
        outcome
    }

    pub(super) fn set_folder(&mut self, path: &str) -> Outcome {
        let shell = self.core.shell();
        if let Err(error) = shell.set_cwd(Path::new(path.trim())) {
            return self.show_failure(error.into());
        }
        if let Some(moved_back) = self.core.gate().keep_inside_root(shell) {
            self.core.transcript.notice(moved_back);
        }
        let cwd = crate::wording::path_text(&shell.cwd());
        self.core.transcript.amend_status(|status| status.cwd = cwd);
        Outcome::new(Ending::Done, None)
    }

    /// Shows the words that begin the turn, in a conversation that is stored from now on.
    pub(super) fn open_with(&mut self, words: &str) -> Result<()> {
        self.core.transcript.add(Body::Request {
            text: words.to_owned(),
        });
        if self.core.transcript.conversation().is_none() {
            let database = self.core.belay.database()?;
            let title = self.core.redactor().redact(words.trim_start_matches('!'));
            let title = clip(title.lines().next().unwrap_or_default(), TITLE_CHARS);
            let id = self.stored(database.create_conversation(&title, &self.core.shell().cwd()));
            self.core
                .transcript
                .amend_status(|status| status.conversation = id);
        }
        Ok(())
    }

    /// A history that cannot be written is a warning, and does not end the user's work.
    pub(super) fn stored<T>(&self, result: Result<T, impl Into<Error>>) -> Option<T> {
        let warn = |error: Error| self.core.belay.warn_of_unsaved_history(&error);
        result.map_err(|error| warn(error.into())).ok()
    }

    pub(super) fn save(&mut self) {
        let Some(id) = self.core.transcript.conversation() else {
            return;
        };
        let core = &self.core;
        let (items, messages) = (
            core.transcript.take_unsaved(&core.redactor()),
            self.dialogue.take_unsaved(),
        );
        let saved = core.belay.database().and_then(|database| {
            Ok(database.extend_conversation(id, &items, &messages, &core.shell().cwd())?)
        });
        self.stored(saved);
    }
}

pub(super) fn stale() -> Error {
    Error::new("stale_proposal", "That proposal is no longer waiting.")
}

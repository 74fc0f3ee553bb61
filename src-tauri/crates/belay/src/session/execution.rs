//! Carries out what was approved. Nothing is ever retried by itself: another way to run a command is
//! another proposal.

use std::time::Instant;

use belay_exec::{Action, Approved, ExecError, Offer, Plan, Request};

use super::approval::Draft;
use super::{Turn, report};
use crate::{Ending, Error, Origin, Result, card};

/// The status of a command that Ctrl+C ended.
const INTERRUPTED: i32 = 130;
const TIMED_OUT: i32 = 124;

/// What came of starting an approved command.
enum Attempt {
    Ran {
        report: String,
        offer: Option<Offer>,
    },
    /// Nothing ran, and this other plan needs an approval of its own.
    AskAgain(Box<Plan>),
}

impl Turn {
    /// Proposes a command and runs it. Returns what a model should be told.
    pub(crate) fn run_command(&mut self, mut draft: Draft) -> Result<String> {
        let mut plan = self.core.plan(draft.action.clone());
        if draft.origin == Origin::Model {
            self.send_back_if_faulty(&plan)?;
        }
        let proposed = plan.command().to_owned();
        let mut reports: Vec<String> = Vec::new();
        loop {
            let approved = match self.approve(&mut draft, plan) {
                // Declining Belay's own offer leaves the first run's result standing.
                Err(_) if !reports.is_empty() && self.current.ending == Some(Ending::Rejected) => {
                    self.current.ending = Some(Ending::Done);
                    return Ok(reports.join("\n\n"));
                }
                approved => approved?,
            };
            let request = approved.plan().request().cloned().unwrap_or_default();
            match self.attempt_everywhere(approved, &draft)? {
                Attempt::AskAgain(again) => plan = *again,
                Attempt::Ran { report, offer } => {
                    if request.command != proposed {
                        reports.push(format!(
                            "The user edited the command. This ran instead:\n{}",
                            request.command
                        ));
                    }
                    reports.push(report);
                    let Some(offer) = offer.filter(|_| self.current.ending.is_none()) else {
                        return Ok(reports.join("\n\n"));
                    };
                    draft = offered(offer, request);
                    plan = self.core.plan(draft.action.clone());
                }
            }
        }
    }

    pub(crate) fn write_file(&mut self, mut draft: Draft) -> Result<()> {
        let path = card::headline(&draft.action).1;
        let stamp = || {
            std::fs::metadata(&path)
                .ok()
                .map(|file| (file.modified().ok(), file.len()))
        };
        // The gate only asks again when the file changes. But the new content was made from the old,
        // so even with a second approval it would drop that change.
        let shown = stamp();
        let mut plan = self.core.plan(draft.action.clone());
        loop {
            let approved = self.approve(&mut draft, plan)?;
            if stamp() != shown {
                return Err(Error::new(
                    "file_changed",
                    format!("Not written: {path} changed after the diff was made."),
                )
                .with_hint("Read it again."));
            }
            let command = format!("# write {path}");
            let (begun, started) = (
                self.begin(approved.plan(), &command, &draft)?,
                Instant::now(),
            );
            match belay_exec::write_file(approved, begun.run.id) {
                Ok(changes) => {
                    self.conclude_write(begun, started.elapsed(), &changes);
                    return Ok(());
                }
                Err(error) => {
                    self.conclude_unstarted(begun, &error);
                    let ExecError::Changed(again) = error else {
                        return Err(error.into());
                    };
                    plan = *again;
                }
            }
        }
    }

    /// Once in a turn, a command that could not work goes back before the user sees it.
    fn send_back_if_faulty(&mut self, plan: &Plan) -> Result<()> {
        let is_for_this_shell = self.core.options.syntax.is_none();
        match report::fault(plan, self.core.shell()) {
            Some(fault) if is_for_this_shell && !self.current.sent_back => {
                (self.current.sent_back, self.current.insisting) = (true, true);
                Err(
                    Error::new("faulty_command", format!("Not shown to the user: {fault}"))
                        .with_hint(
                            "Propose another command, or the same one again if you mean it.",
                        ),
                )
            }
            Some(_) | None => Ok(()),
        }
    }

    /// Runs on each host in turn, or on this machine alone.
    fn attempt_everywhere(&mut self, approved: Approved, draft: &Draft) -> Result<Attempt> {
        let mut approvals = approved.split();
        if approvals.len() == 1 {
            return self.attempt(approvals.remove(0), draft);
        }
        let (mut reports, mut failure) = (Vec::new(), None);
        for approved in approvals {
            self.go_on()?;
            let host = approved
                .plan()
                .host()
                .map(ToString::to_string)
                .unwrap_or_default();
            let (report, status) = match self.attempt(approved, draft) {
                Ok(Attempt::Ran { report, .. }) => (report, self.current.exit_status),
                Ok(Attempt::AskAgain(_)) => (format!("On {host}: not run."), Some(126)),
                Err(error) => (
                    format!("On {host}: {error}"),
                    Some(self.show_failure(error).exit_status),
                ),
            };
            reports.push(report);
            failure = failure.or(status.filter(|status| *status != 0));
        }
        self.current.exit_status = failure.or(Some(0));
        Ok(Attempt::Ran {
            report: reports.join("\n\n"),
            offer: None,
        })
    }

    fn attempt(&mut self, approved: Approved, draft: &Draft) -> Result<Attempt> {
        let plan = approved.plan().clone();
        let begun = self.begin(&plan, plan.command(), draft)?;
        let watched = self.watch(&begun, |options, observer| {
            belay_exec::start(approved, options, observer)
        });
        let outcome = match watched {
            Ok(outcome) => outcome,
            Err(error) => {
                self.conclude_unstarted(begun, &error);
                return self.could_not_start(error, &plan);
            }
        };
        if outcome.job.is_some() {
            self.core.belay.watch_jobs(self.core.shell_of(&plan));
        }
        let report = self.conclude(begun, &outcome);
        match &outcome.ending {
            belay_exec::Ending::Failed(cause) => return Err(Error::new("run_failed", cause)),
            belay_exec::Ending::TimedOut => self.current.exit_status = Some(TIMED_OUT),
            belay_exec::Ending::Stopped => self.current.exit_status = None,
            belay_exec::Ending::Exited => self.current.exit_status = outcome.exit_code,
            belay_exec::Ending::Unknown => {
                // A model would try again, and the command may have run.
                self.current.exit_status = Some(125);
                self.current.ending = (self.core.shells.len() == 1).then_some(Ending::Done);
            }
        }
        if outcome.exit_code == Some(INTERRUPTED) || self.is_cancelled() {
            self.current.ending = Some(Ending::Cancelled);
        }
        Ok(Attempt::Ran {
            report,
            offer: outcome.offer,
        })
    }

    fn could_not_start(&mut self, error: ExecError, plan: &Plan) -> Result<Attempt> {
        if let ExecError::Changed(again) = error {
            self.core
                .transcript
                .notice("Nothing ran: it would now do more than was approved.");
            return Ok(Attempt::AskAgain(again));
        }
        let Some(request) = plan
            .request()
            .filter(|request| error.offers_run_without_undo() && !request.without_undo)
        else {
            return Err(error.into());
        };
        self.core.transcript.notice(format!("Nothing ran. {error}"));
        Ok(Attempt::AskAgain(
            self.core
                .plan_command(Offer::WithoutUndo.apply(request.clone()))
                .into(),
        ))
    }
}

fn offered(offer: Offer, request: Request) -> Draft {
    let explanation = match offer {
        Offer::Unconfined => {
            "The sandbox seems to have stopped it. This runs it again outside the sandbox."
        }
        Offer::WithoutUndo => {
            "It needs rights that it cannot gain while it is journalled. This runs it again, from the start, without undo."
        }
    };
    Draft {
        action: Action::Command(offer.apply(request)),
        explanation: explanation.to_owned(),
        origin: Origin::Belay,
    }
}

//! A run's row in the history and its item in the transcript. The row is written before the process
//! starts, and every run that is shown gets exactly one ending.

use std::path::Path;
use std::time::Duration;

use belay_exec::{Changes, Ending, ExecError, Host, Outcome, Plan};
use belay_safety::Redacted;
use belay_store::{NewRun, RunEnd, RunStatus as Stored};

use super::{Draft, Turn, report};
use crate::wording::path_text;
use crate::{Body, Change, Origin, Phase, Result, Run, RunStatus, Undoable, card, clock};

/// The changes that a run's item lists. [`crate::Belay::changes`] has more, with diffs.
const LISTED_CHANGES: usize = 50;

/// A run that is shown, and has not ended.
pub(super) struct Begun {
    pub(super) item: u64,
    pub(super) run: Run,
}

impl Turn {
    pub(super) fn begin(&mut self, plan: &Plan, command: &str, draft: &Draft) -> Result<Begun> {
        let (database, redactor) = (self.core.belay.database()?, self.core.redactor());
        let request = self
            .current
            .request
            .as_deref()
            .map(|request| redactor.redact(request));
        let host = plan.host().map(ToString::to_string);
        let row = database.start_run(&NewRun {
            conversation: self.core.transcript.conversation(),
            request: request.as_deref(),
            command: &redactor.redact(command),
            cwd: plan.cwd(),
            host: host.as_deref(),
            risk: plan.risk(),
            provider: Some(self.current.provider.as_str())
                .filter(|_| draft.origin != Origin::Typed),
        });
        // Without a row, the time serves as an id that the undo store has not seen.
        let id = self.stored(row).unwrap_or_else(clock::now);
        let mut begun = self.show_run(id, command, plan.cwd(), plan.host());
        let forecast = &plan.protection().undo;
        begun.run.undo = card::undoable(forecast.coverage);
        begun.run.undo_detail = forecast.to_string();
        Ok(begun)
    }

    pub(super) fn show_run(
        &mut self,
        id: i64,
        command: &str,
        cwd: &Path,
        host: Option<&Host>,
    ) -> Begun {
        let run = Run {
            id,
            command: command.to_owned(),
            cwd: path_text(cwd),
            host: host.map(ToString::to_string),
            started: clock::now(),
            status: RunStatus::Running,
            exit_code: None,
            duration_ms: None,
            hidden_input: false,
            output: String::new(),
            changes: Vec::new(),
            changed: 0,
            undo: Undoable::Unneeded,
            undo_detail: String::new(),
            undone: false,
            held_bytes: 0,
            jobs: 0,
        };
        self.core.set_phase(Phase::Running);
        let item = self.core.transcript.add(Body::Run(run.clone().into()));
        if !self.core.options.one_shot {
            self.save();
        }
        Begun { item, run }
    }

    /// Returns what a model should be told of the run.
    pub(super) fn conclude(&mut self, mut begun: Begun, outcome: &Outcome) -> String {
        let status = match outcome.ending {
            Ending::Exited => Stored::Exited,
            Ending::Stopped => Stored::Stopped,
            Ending::TimedOut => Stored::TimedOut,
            Ending::Unknown => Stored::Unknown,
            Ending::Failed(_) => Stored::Failed,
        };
        let redactor = self.core.redactor();
        let output = outcome
            .output
            .filtered(|text| redactor.redact(text).into_string());
        let full = redactor.redact(&output.full);
        begun.run.output = output.text;
        begun.run.jobs = usize::from(outcome.job.is_some());
        let end = RunEnd {
            status,
            exit_code: outcome.exit_code,
            duration: outcome.duration,
            output: &full,
        };
        let run = self.finish(begun, &end, &outcome.changes);
        for note in &outcome.notes {
            self.core.transcript.notice(note);
        }
        report::run(&run, &output.full, &outcome.notes)
    }

    pub(super) fn conclude_write(&mut self, begun: Begun, duration: Duration, changes: &Changes) {
        let output = &Redacted::from_static("");
        self.finish(
            begun,
            &RunEnd {
                status: Stored::Exited,
                exit_code: Some(0),
                duration,
                output,
            },
            changes,
        );
    }

    pub(super) fn conclude_unstarted(&mut self, mut begun: Begun, error: &ExecError) {
        begun.run.undo = Undoable::Unneeded;
        let output = &self.core.redactor().redact(&error.to_string());
        let end = RunEnd {
            status: Stored::Failed,
            exit_code: None,
            duration: Duration::ZERO,
            output,
        };
        self.finish(begun, &end, &Changes::default());
    }

    fn finish(
        &mut self,
        Begun { item, mut run }: Begun,
        end: &RunEnd<'_>,
        changes: &Changes,
    ) -> Run {
        let core = self.core.clone();
        self.stored(
            core.belay
                .database()
                .and_then(|database| Ok(database.finish_run(run.id, end)?)),
        );
        run.status = end.status.into();
        run.exit_code = end.exit_code;
        run.duration_ms = u64::try_from(end.duration.as_millis()).ok();
        note_changes(&mut run, changes);
        core.transcript
            .amend(item, |body| *body = Body::Run(run.clone().into()));
        core.transcript.announce(Change::RunEnded {
            run: run.id,
            status: run.status,
        });
        core.set_phase(Phase::Thinking);
        if !changes.is_empty()
            && let Err(error) = core.belay.undo_store().prune()
        {
            tracing::warn!(%error, "the undo store was not pruned");
        }
        run
    }
}

/// Replaces the forecast in `run` with what the journal really holds.
fn note_changes(run: &mut Run, changes: &Changes) {
    let listed = changes
        .entries
        .iter()
        .take(LISTED_CHANGES)
        .map(card::file_change);
    run.changes = listed
        .map(|change| crate::FileChange {
            diff: None,
            ..change
        })
        .collect();
    run.changed = changes.total;
    run.held_bytes = changes.held_bytes;
    if !changes.gaps.is_empty() {
        run.undo = if changes.is_empty() {
            Undoable::Impossible
        } else {
            Undoable::Partial
        };
        run.undo_detail = changes.gaps.join("\n");
    } else if run.undo != Undoable::Impossible && changes.is_empty() {
        (run.undo, run.undo_detail) = (Undoable::Unneeded, String::new());
    } else if matches!(run.undo, Undoable::Complete | Undoable::Unneeded) {
        (run.undo, run.undo_detail) = (Undoable::Complete, String::new());
    }
}

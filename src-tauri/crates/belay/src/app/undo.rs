//! Takes a run's changes back. Nothing is restored unasked, and later work is replaced only after a
//! question of its own.

use std::collections::BTreeSet;
use std::path::PathBuf;

use belay_exec::{OnConflict, RunState, UndoPlan};

use crate::wording::{count, size};
use crate::{
    Belay, Confirmer, Error, FileChange, Question, Result, Risk, Run, RunStatus, Topic, UndoEntry,
    Undoable, card,
};

/// The paths that a question lists before it counts the rest.
const LISTED_PATHS: usize = 200;

impl Belay {
    /// The runs that the undo store holds, newest first.
    pub fn undo_entries(&self) -> Result<Vec<UndoEntry>> {
        let entry = |run: belay_exec::UndoRun| UndoEntry {
            run: run.id,
            command: run.undoes.map_or_else(
                || self.name_of_run(run.id),
                |undone| format!("Undo of {}", self.name_of_run(undone)),
            ),
            started: run.started.saturating_mul(1000),
            bytes: run.held_bytes,
            undo: coverage(run.state),
            undone: run.state == RunState::Undone,
        };
        Ok(self.undo_store().runs()?.into_iter().map(entry).collect())
    }

    /// What a run changed, with diffs: the first 500 paths.
    pub fn changes(&self, run: i64) -> Result<Vec<FileChange>> {
        Ok(self
            .undo_store()
            .changes(run)?
            .entries
            .iter()
            .map(card::file_change)
            .collect())
    }

    /// How many paths a run changed in all.
    pub fn count_changes(&self, run: i64) -> Result<u64> {
        Ok(self.undo_store().run(run)?.changes)
    }

    /// Restores what `run` changed, or only `paths`. With no run, it takes the newest that can be
    /// undone. Returns a summary, or `None` when the user declines.
    pub fn undo(
        &self,
        run: Option<i64>,
        paths: &[String],
        confirmer: &dyn Confirmer,
    ) -> Result<Option<String>> {
        let store = self.undo_store();
        let run = match run {
            Some(run) => run,
            None => store.latest()?.ok_or_else(nothing_to_undo)?.id,
        };
        let paths: Vec<PathBuf> = paths
            .iter()
            .map(|path| std::path::absolute(path).unwrap_or_else(|_| path.into()))
            .collect();
        let plan = store.plan(run, &paths)?;
        if plan.steps.is_empty() {
            return Err(Error::new(
                "nothing_to_undo",
                format!("Run {run} has nothing left to restore."),
            ));
        }
        if !self.undo_question(&plan).agreed(confirmer) {
            return Ok(None);
        }
        let on_conflict = match overwrite_question(&plan) {
            Some(question) if question.agreed(confirmer) => OnConflict::Overwrite,
            Some(_) | None => OnConflict::Skip,
        };
        let id = self.database()?.reserve_run_id()?;
        let done = store.restore(&plan, on_conflict, id)?;
        summarize(&done, id).map(Some)
    }

    /// Frees the space that a run's copy holds, once the user agrees. Says whether they did.
    pub fn drop_undo(&self, run: i64, confirmer: &dyn Confirmer) -> Result<bool> {
        let store = self.undo_store();
        let held = store.run(run)?.held_bytes;
        let question = Question::new(Topic::Discard, "Drop this undo copy?", "Drop")
            .about(&self.name_of_run(run))
            .detail(format!(
                "This frees up to {}, and the run can no longer be undone.",
                size(held)
            ));
        let agreed = question.agreed(confirmer);
        if agreed {
            store.drop_copy(run)?;
        }
        Ok(agreed)
    }

    /// Brings `run` up to date with the store, which another process may have changed.
    pub(crate) fn refresh_undo_state(&self, run: &mut Run) {
        if run.changed == 0 && run.status != RunStatus::Interrupted {
            return;
        }
        match self.undo_store().run(run.id) {
            Ok(held) => {
                run.changed = run.changed.max(held.changes);
                run.undone = held.state == RunState::Undone;
                run.undo = coverage(held.state);
            }
            Err(_) if run.changed > 0 => {
                (run.undo, run.held_bytes) = (Undoable::Impossible, 0);
                run.undo_detail = "Its undo copy is no longer kept.".to_owned();
            }
            Err(_) => {}
        }
    }

    fn undo_question(&self, plan: &UndoPlan) -> Question {
        let steps = plan.steps.iter().map(|step| match &step.from {
            Some(from) => format!(
                "{} {} (from {})",
                step.action,
                one_line(&step.path),
                one_line(from)
            ),
            None => format!("{} {}", step.action, one_line(&step.path)),
        });
        let question = Question::new(Topic::Undo, "Undo?", "Undo")
            .about(&listing(steps))
            .detail(format!(
                "Takes back run {}: {}",
                plan.run,
                self.name_of_run(plan.run)
            ));
        plan.gaps.iter().fold(question, Question::detail)
    }

    fn name_of_run(&self, run: i64) -> String {
        self.stored_run(run)
            .map_or_else(|_| format!("run {run}"), |record| record.command)
    }
}

fn coverage(state: RunState) -> Undoable {
    match state {
        RunState::Complete | RunState::Undone => Undoable::Complete,
        RunState::Running | RunState::Partial | RunState::Interrupted => Undoable::Partial,
    }
}

fn nothing_to_undo() -> Error {
    Error::new("nothing_to_undo", "There is no run to undo.").with_hint(
        "Belay can undo the runs that changed files, for as long as it keeps their copies.",
    )
}

fn overwrite_question(plan: &UndoPlan) -> Option<Question> {
    // A conflict names its path, and the steps that depend on it share its sentence.
    let conflicts = plan.conflicts().filter_map(|step| step.conflict.as_ref());
    let conflicts: BTreeSet<String> = conflicts.map(|why| why.replace('\n', "\\n")).collect();
    let mut question = Question::new(Topic::Overwrite, "Replace your later changes too?", "Replace")
        .detail("These changed after the run. A file that is only moved back keeps its later content. If you decline, they stay as they are and the rest is restored.");
    question.risk = Risk::Dangerous;
    (!conflicts.is_empty()).then(|| question.about(&listing(conflicts.into_iter())))
}

fn summarize(done: &belay_exec::Restored, id: i64) -> Result<String> {
    let mut summary = format!("Restored {}.", count(done.restored, "path"));
    if !done.skipped.is_empty() {
        summary += &format!(
            " Left {} that changed later.",
            count(done.skipped.len() as u64, "path")
        );
    }
    if !done.failed.is_empty() {
        let failures = done
            .failed
            .iter()
            .map(|failed| format!("{}: {}", one_line(&failed.path), failed.reason));
        return Err(Error::new(
            "undo_incomplete",
            format!("{summary} Could not restore:\n{}", listing(failures)),
        )
        .with_hint("Their copies are kept. Mend the cause, and undo again."));
    }
    if done.restored > 0 {
        summary += &format!(" This undo is run {id}, and can itself be undone.");
    }
    Ok(summary)
}

/// A file's name may hold a line break, which would pass for another entry.
fn one_line(path: &std::path::Path) -> String {
    path.to_string_lossy().replace('\n', "\\n")
}

fn listing(lines: impl ExactSizeIterator<Item = String>) -> String {
    let rest = lines.len().saturating_sub(LISTED_PATHS);
    let more = (rest > 0).then(|| format!("… and {rest} more"));
    lines
        .take(LISTED_PATHS)
        .chain(more)
        .collect::<Vec<_>>()
        .join("\n")
}

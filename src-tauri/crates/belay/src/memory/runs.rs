//! Past runs by meaning. A run's vector is made from its request, its command, and what the rule data
//! says of its programs, so a command typed by hand is found by what it does.

use std::collections::HashSet;

use belay_meaning::Vector;
use belay_safety::{Dialect, Engine, NoFacts, PartKind, ShellView};
use belay_store::RunRecord;

use super::{Index, RELATED};
use crate::{Belay, Result};

const BATCH: u32 = 64;

/// How many of the nearest vectors are looked up, to find enough different commands that pass a filter.
const CANDIDATES: usize = 200;

/// What a model request will wait for. A search waits for all.
const CATCH_UP_BATCHES: usize = 1;

impl Belay {
    /// The runs nearest in meaning to `text` that `wanted` accepts, each command once. Empty when the
    /// model has not been downloaded.
    pub(crate) fn runs_like(
        &self,
        text: &str,
        limit: usize,
        wanted: impl Fn(&RunRecord) -> bool,
    ) -> Vec<RunRecord> {
        self.nearest_runs(text, limit, usize::MAX, wanted)
            .unwrap_or_default()
    }

    /// Commands that worked, and that bear on `request`.
    pub(crate) fn past_successes(&self, request: &str, limit: u32) -> Vec<RunRecord> {
        if !self.config().history.enabled {
            return Vec::new();
        }
        let worked = |run: &RunRecord| run.exit_code == Some(0);
        self.nearest_runs(request, limit as usize, CATCH_UP_BATCHES, worked)
            .unwrap_or_else(|| {
                let words = super::notes::telling_words(request);
                self.database()
                    .ok()
                    .and_then(|database| database.related_runs(&words, limit).ok())
                    .unwrap_or_default()
            })
    }

    fn nearest_runs(
        &self,
        text: &str,
        limit: usize,
        batches: usize,
        wanted: impl Fn(&RunRecord) -> bool,
    ) -> Option<Vec<RunRecord>> {
        self.by_meaning(|index| {
            self.index_runs(index, batches)?;
            let query = index.vector(text)?;
            let scored = index
                .runs
                .iter()
                .map(|(id, vector)| (query.similarity(vector), *id));
            let mut scored: Vec<(f32, i64)> =
                scored.filter(|(score, _)| *score >= RELATED).collect();
            scored.sort_unstable_by(|a, b| b.0.total_cmp(&a.0).then(b.1.cmp(&a.1)));
            // A command that was run a thousand times has one score, and must not fill the list.
            let repeats = scored
                .chunk_by(|a, b| a.0 == b.0)
                .flat_map(|same| same.iter().take(limit));
            let (mut found, mut seen) = (Vec::new(), HashSet::new());
            for (_, id) in repeats.take(CANDIDATES) {
                found.extend(
                    self.database()?
                        .run(*id)?
                        .filter(|run| wanted(run) && seen.insert(run.command.clone())),
                );
                if found.len() >= limit {
                    break;
                }
            }
            Ok(found)
        })
    }

    /// Gives vectors to the runs that lack them, and loads those that any process has added.
    pub(super) fn index_runs(&self, index: &mut Index, batches: usize) -> Result<()> {
        let (database, engine) = (self.database()?, Engine::builtin());
        // With the history off, nothing is stored, and the same runs would come again and again.
        let batches = if self.config().history.enabled {
            batches
        } else {
            0
        };
        for _ in 0..batches {
            let runs = database.runs_without_meaning(BATCH)?;
            if runs.is_empty() {
                break;
            }
            let texts: Vec<String> = runs.iter().map(|run| describe(&engine, run)).collect();
            let vectors = index
                .encoder
                .encode(&texts.iter().map(String::as_str).collect::<Vec<_>>())?;
            let rows: Vec<_> = runs
                .iter()
                .zip(vectors)
                .map(|(run, vector)| (run.id, vector.to_bytes()))
                .collect();
            database.add_meanings(&rows)?;
        }
        let added = database.meanings_after(index.runs.last().map_or(0, |(id, _)| *id))?;
        index.runs.extend(
            added
                .into_iter()
                .filter_map(|(id, bytes)| Some((id, Vector::from_bytes(&bytes)?))),
        );
        Ok(())
    }
}

fn describe(engine: &Engine, run: &RunRecord) -> String {
    let mut parts = engine.explain(
        &run.command,
        Dialect::Bash,
        &ShellView::new("/", "/"),
        &NoFacts,
    );
    parts.retain(|part| {
        matches!(part.kind, PartKind::Program | PartKind::Subcommand) && !part.meaning.is_empty()
    });
    // The most telling first, since a long text loses its end.
    let sentences = run
        .request
        .iter()
        .chain(parts.iter().map(|part| &part.meaning))
        .chain([&run.command]);
    sentences.cloned().collect::<Vec<_>>().join(". ")
}

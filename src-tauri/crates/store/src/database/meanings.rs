//! The vectors for search by meaning. Runs get theirs oldest first, so all that lack one come after
//! the last that has.

use super::{Database, DatabaseError, RunRecord};

impl Database {
    /// The oldest runs that have no vector yet.
    pub fn runs_without_meaning(&self, limit: u32) -> Result<Vec<RunRecord>, DatabaseError> {
        let sql = "SELECT * FROM runs WHERE id > coalesce((SELECT max(run) FROM meanings), 0) ORDER BY id LIMIT ?";
        self.read(|connection| {
            connection
                .prepare_cached(sql)?
                .query_map([limit], RunRecord::from_row)?
                .collect()
        })
    }

    /// Stores vectors by run. One whose run has been forgotten meanwhile is dropped.
    pub fn add_meanings(&self, vectors: &[(i64, impl AsRef<[u8]>)]) -> Result<(), DatabaseError> {
        let sql = "INSERT OR IGNORE INTO meanings SELECT id, ? FROM runs WHERE id = ?";
        self.record(|connection, _| {
            for (run, vector) in vectors {
                connection
                    .prepare_cached(sql)?
                    .execute((vector.as_ref(), run))?;
            }
            Ok(())
        })
    }

    /// The vectors of the runs after `run`, oldest first.
    pub fn meanings_after(&self, run: i64) -> Result<Vec<(i64, Vec<u8>)>, DatabaseError> {
        let sql = "SELECT run, vector FROM meanings WHERE run > ? ORDER BY run";
        self.read(|connection| {
            connection
                .prepare_cached(sql)?
                .query_map([run], |row| row.try_into())?
                .collect()
        })
    }
}

//! What the user asked for, whether or not anything ran.

use std::path::Path;

use rusqlite::params;
use serde::Serialize;

use super::{Database, DatabaseError, forgetting, now};

/// A request in the history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct RequestRecord {
    /// The conversation that it belongs to.
    pub conversation: Option<i64>,
    /// When it was made.
    pub time: i64,
    /// The words.
    pub text: String,
    /// The folder that it was made in.
    pub cwd: String,
    /// Who was asked.
    pub provider: Option<String>,
}

impl Database {
    /// Records a request. It is stored as given, so redact it first.
    pub fn add_request(
        &self,
        conversation: Option<i64>,
        text: &str,
        cwd: &Path,
        provider: Option<&str>,
    ) -> Result<(), DatabaseError> {
        self.record(|connection, context| {
            let sql = "INSERT INTO requests (conversation, time, text, cwd, provider) VALUES (?, ?, ?, ?, ?)";
            let values = params![conversation, now(), text, cwd.to_string_lossy(), provider];
            connection.prepare_cached(sql)?.execute(values)?;
            Ok(forgetting::prune_requests(connection, context.history.max_entries)?)
        })
    }

    /// The latest requests, newest first.
    pub fn requests(&self, limit: u32) -> Result<Vec<RequestRecord>, DatabaseError> {
        self.read(|connection| {
            let mut query =
                connection.prepare_cached("SELECT * FROM requests ORDER BY id DESC LIMIT ?")?;
            let rows = query.query_map([limit], |row| {
                Ok(RequestRecord {
                    conversation: row.get("conversation")?,
                    time: row.get("time")?,
                    text: row.get("text")?,
                    cwd: row.get("cwd")?,
                    provider: row.get("provider")?,
                })
            })?;
            rows.collect()
        })
    }
}

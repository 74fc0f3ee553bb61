//! What the history and the list of conversations hand out.

use belay_safety::Risk;
use serde::{Deserialize, Serialize};

use super::RunStatus;

/// One past run.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct HistoryEntry {
    /// The run's id.
    pub id: i64,
    /// When, in RFC 3339.
    pub time: String,
    /// The words that led to it.
    pub request: Option<String>,
    /// The command.
    pub command: String,
    /// The working folder.
    pub cwd: String,
    /// The command's risk.
    #[cfg_attr(test, ts(type = "Risk"))]
    pub risk: Risk,
    /// Its exit status, if it had one.
    pub exit_code: Option<i32>,
    /// Whether it still runs, or how it ended.
    pub status: RunStatus,
    /// How long it took.
    pub duration_ms: Option<u64>,
    /// The remote host.
    pub host: Option<String>,
    /// Where the command came from.
    pub provider: Option<String>,
    /// The conversation that it belongs to.
    pub conversation: Option<i64>,
}

/// Which part of the history to list. The default is the newest of everything.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(default)]
#[non_exhaustive]
pub struct HistoryQuery {
    /// Words to look for.
    pub text: String,
    /// Only this risk.
    #[cfg_attr(test, ts(type = "Risk | null"))]
    pub risk: Option<Risk>,
    /// Only runs that failed.
    pub failed: bool,
    /// Only entries older than this id, for paging.
    pub before: Option<i64>,
    /// At most this many.
    pub limit: Option<usize>,
}

/// A stored conversation.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Conversation {
    /// Its id.
    pub id: i64,
    /// Its first request, unless it was renamed.
    pub title: String,
    /// When it last changed, in milliseconds since 1970.
    pub updated: i64,
}

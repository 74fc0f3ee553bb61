//! What passes between the host and the helper about a run's protection.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::undo::UndoLimits;

/// How the helper must confine the shell. The default is not at all.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Spec {
    pub(super) read_only: bool,
    pub(super) root: Option<ExactPath>,
    /// A private folder for temporary files, where the usual one is closed to the command.
    pub(super) scratch: Option<ExactPath>,
    pub(super) journal: Option<JournalSpec>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct JournalSpec {
    pub store: ExactPath,
    pub limits: UndoLimits,
    pub run: i64,
    /// Every copy was promised, so a change that cannot have one is held.
    pub promised: bool,
}

/// A path that survives JSON even if it is not UTF-8.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct ExactPath(OsString);

impl From<PathBuf> for ExactPath {
    fn from(path: PathBuf) -> Self {
        Self(path.into())
    }
}

impl std::ops::Deref for ExactPath {
    type Target = Path;

    fn deref(&self) -> &Path {
        Path::new(&self.0)
    }
}

/// A change that waits, because the copy that was promised for it cannot be made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Held {
    /// The file.
    pub path: String,
    /// Why it cannot be saved.
    pub reason: String,
}

/// The user's decision on a held change. It stands for the rest of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum HeldAnswer {
    /// Changes that cannot be saved go ahead, and the run can be undone only in part.
    Proceed,
    /// Changes that cannot be saved fail.
    Refuse,
}

/// Asks the user about a held change, and blocks until there is an answer.
pub type OnHold = Box<dyn Fn(Held) -> HeldAnswer + Send + Sync>;

/// What the helper saw of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Report {
    pub(super) needed_privilege: Option<String>,
    pub(super) refused: Vec<String>,
    /// Why the journal could not be ended.
    pub(super) journal_error: Option<String>,
    /// Background jobs still use the scratch folder, and the helper will remove it.
    pub(super) jobs_alive: bool,
}

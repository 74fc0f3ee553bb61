//! Why the history could not be read or written.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

/// A fault of the database.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum DatabaseError {
    /// A later version of Belay wrote it. It has not been touched.
    #[error(
        "{} is from a newer version of Belay (format {found}; this one reads up to {supported})",
        file.display()
    )]
    Newer {
        /// The database.
        file: PathBuf,
        /// Its format.
        found: u32,
        /// The latest format that this version knows.
        supported: u32,
    },
    /// The file or its folder is read-only, or can't be opened.
    #[error("could not write the history in {}: {cause}", file.display())]
    Unwritable {
        /// The database.
        file: PathBuf,
        /// What the system said.
        cause: String,
    },
    /// There is no room.
    #[error("could not write the history in {}: the disk is full", file.display())]
    Full {
        /// The database.
        file: PathBuf,
    },
    /// Anything else.
    #[error("the history in {} failed: {cause}", file.display())]
    Failed {
        /// The database.
        file: PathBuf,
        /// What SQLite said.
        cause: String,
    },
}

impl DatabaseError {
    /// A stable name for the kind of fault.
    pub fn code(&self) -> &'static str {
        match self {
            Self::Newer { .. } => "database_newer",
            Self::Unwritable { .. } => "database_unwritable",
            Self::Full { .. } => "disk_full",
            Self::Failed { .. } => "database_failed",
        }
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        let hint = match self {
            Self::Newer { .. } => "Update Belay, or move that file away to start a new history.",
            Self::Unwritable { .. } => {
                "Make that folder writable, or set BELAY_HOME to one that is."
            }
            Self::Full { .. } => {
                "Free some space. `belay undo --list` shows what undo copies hold."
            }
            Self::Failed { .. } => "Try again. If it goes on, `belay doctor` checks the database.",
        };
        Some(hint.into())
    }
}

/// A fault that does not know its file yet.
#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error(transparent)]
    Sqlite(#[from] rusqlite::Error),
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not a database")]
    NotADatabase,
    #[error("its format is newer")]
    Newer { found: u32, supported: u32 },
}

impl Failure {
    pub(super) fn is_damage(&self) -> bool {
        matches!(self, Self::NotADatabase)
            || matches!(
                self.sqlite_code(),
                Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase)
            )
    }

    pub(super) fn about(self, file: &Path) -> DatabaseError {
        use ErrorCode::{CannotOpen, DiskFull, PermissionDenied, ReadOnly, SystemIoFailure};
        let (file, cause) = (file.to_owned(), self.to_string());
        match (&self, self.sqlite_code()) {
            (&Self::Newer { found, supported }, _) => DatabaseError::Newer {
                file,
                found,
                supported,
            },
            (Self::Io(error), _) if error.kind() == io::ErrorKind::StorageFull => {
                DatabaseError::Full { file }
            }
            (_, Some(DiskFull)) => DatabaseError::Full { file },
            (Self::Io(_), _)
            | (_, Some(CannotOpen | PermissionDenied | ReadOnly | SystemIoFailure)) => {
                DatabaseError::Unwritable { file, cause }
            }
            _ => DatabaseError::Failed { file, cause },
        }
    }

    fn sqlite_code(&self) -> Option<ErrorCode> {
        match self {
            Self::Sqlite(error) => error.sqlite_error_code(),
            Self::Io(_) | Self::NotADatabase | Self::Newer { .. } => None,
        }
    }
}

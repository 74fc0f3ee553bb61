//! Faults in the settings. Each names its place, and none repeats a value that may be a secret.

use std::io;
use std::path::PathBuf;

/// Why the settings could not be read or changed.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ConfigError {
    /// There is nowhere to keep Belay's files.
    #[error("the home folder could not be found")]
    NoHome,
    /// A file could not be read.
    #[error("could not read {}: {cause}", file.display())]
    Unreadable {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A file could not be written. It is as it was.
    #[error("could not write {}: {cause}", file.display())]
    Unwritable {
        /// The file.
        file: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// A line of `config.toml` or of a `.env` is wrong.
    #[error("{}, line {line}: {problem}", file.display())]
    Line {
        /// The file.
        file: PathBuf,
        /// The line, counted from 1.
        line: usize,
        /// What is wrong, with the key.
        problem: String,
        /// How to mend it.
        remedy: String,
    },
    /// A variable, a flag or an edit has a wrong value.
    #[error("{problem}")]
    Value {
        /// What is wrong, with the name of the variable, flag or key.
        problem: String,
        /// How to mend it.
        remedy: String,
    },
    /// The file changed between an edit and its saving.
    #[error("{} was changed by something else meanwhile", file.display())]
    Changed {
        /// The file.
        file: PathBuf,
    },
}

impl ConfigError {
    /// A stable name for the kind of fault.
    pub fn code(&self) -> &'static str {
        match self {
            Self::NoHome => "no_home",
            Self::Unreadable { .. } => "config_unreadable",
            Self::Unwritable { .. } => "config_unwritable",
            Self::Line { .. } => "config_invalid",
            Self::Value { .. } => "setting_invalid",
            Self::Changed { .. } => "config_changed",
        }
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        Some(match self {
            Self::NoHome => "Set BELAY_HOME to a folder for Belay's files.".into(),
            Self::Unreadable { .. } => "Check the file's path and permissions.".into(),
            Self::Unwritable { .. } => {
                "Check the folder's permissions and free space, or set BELAY_HOME to another folder."
                    .into()
            }
            Self::Line { remedy, .. } | Self::Value { remedy, .. } => remedy.clone(),
            Self::Changed { .. } => "Nothing was saved. Make the change again.".into(),
        })
    }
}

/// A fault whose place is not known yet.
#[derive(Debug)]
pub(crate) struct Fault {
    problem: String,
    remedy: String,
}

impl Fault {
    pub(crate) fn new(problem: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            problem: problem.into(),
            remedy: remedy.into(),
        }
    }

    pub(crate) fn at(self, file: impl Into<PathBuf>, line: usize) -> ConfigError {
        let Self { problem, remedy } = self;
        ConfigError::Line {
            file: file.into(),
            line,
            problem,
            remedy,
        }
    }
}

impl From<Fault> for ConfigError {
    fn from(Fault { problem, remedy }: Fault) -> Self {
        Self::Value { problem, remedy }
    }
}

//! What a command does to the world. `Display` gives the sentence that users read.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize, Serializer};

/// One thing that a command does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Effect {
    /// Reads or lists files.
    Read(FileEffect),
    /// Creates or changes files.
    Write(FileEffect),
    /// Removes files, or moves them away.
    Delete(FileEffect),
    /// Uses the network.
    Network {
        /// The other end, when the command names it.
        host: Option<String>,
    },
    /// Runs as another user.
    Privilege {
        /// The program that grants it, such as `sudo`.
        program: String,
    },
    /// Signals or stops processes.
    Process {
        /// The sentence.
        text: String,
    },
    /// Changes a service, container, cluster, database, remote or the machine itself.
    Service {
        /// The sentence.
        text: String,
    },
    /// Changes local state whose files the command does not name, such as a repository.
    Change {
        /// The sentence.
        text: String,
    },
    /// Shows or uses a secret that is not a named file.
    Secret {
        /// The sentence.
        text: String,
    },
    /// Runs code whose effects are not known.
    Code {
        /// The sentence.
        text: String,
    },
    /// Names what the command is aimed at: "cluster: prod".
    Target {
        /// `host`, `container`, `cluster`, `namespace`, `remote` or `branch`.
        what: String,
        /// Its name.
        name: String,
    },
}

impl Effect {
    /// The files of a read, write or delete.
    pub fn file(&self) -> Option<&FileEffect> {
        if let Self::Read(file) = self {
            Some(file)
        } else {
            self.changed_file()
        }
    }

    /// The files of a write or delete.
    pub fn changed_file(&self) -> Option<&FileEffect> {
        if let Self::Write(file) | Self::Delete(file) = self {
            Some(file)
        } else {
            None
        }
    }

    /// The effect without its measurements, to compare what two assessments predict.
    pub fn unmeasured(&self) -> Self {
        let mut effect = self.clone();
        if let Self::Read(file) | Self::Write(file) | Self::Delete(file) = &mut effect {
            file.measure = None;
            file.text.clear();
        }
        effect
    }
}

impl fmt::Display for Effect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Read(file) | Self::Write(file) | Self::Delete(file) => f.write_str(&file.text),
            Self::Network { host: Some(host) } => write!(f, "Connects to {host}"),
            Self::Network { host: None } => f.write_str("Uses the network"),
            Self::Privilege { program } => {
                write!(f, "Runs with another user's rights, through {program}")
            }
            Self::Process { text }
            | Self::Service { text }
            | Self::Change { text }
            | Self::Secret { text }
            | Self::Code { text } => f.write_str(text),
            Self::Target { what, name } => write!(f, "{what}: {name}"),
        }
    }
}

/// The files that a read, write or delete touches.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FileEffect {
    /// The absolute path or glob. `None` when it is unknown, or on another machine.
    #[serde(serialize_with = "lossy")]
    pub path: Option<PathBuf>,
    /// The sentence.
    pub text: String,
    /// It reaches into folders.
    pub recursive: bool,
    /// What is on disk there now, once measured.
    #[serde(flatten)]
    pub measure: Option<Measure>,
    /// Real paths, free of globs, that hold all that it can change.
    #[serde(skip)]
    pub covers: Vec<PathBuf>,
}

/// What a file effect was found to cover.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Measure {
    /// Files and links. Folders are not counted.
    pub files: u64,
    /// Their total size.
    pub bytes: u64,
    /// Time ran out or a folder was unreadable, so the figures are lower bounds.
    pub at_least: bool,
    /// How many of the files git does not track. `None` outside a repository.
    pub not_in_git: Option<u64>,
    /// How many of the files are symbolic links.
    pub symlinks: u64,
    /// The mount points that it crosses.
    pub mount_points: Vec<String>,
    /// How many paths the name, glob or filter selects.
    pub matches: u64,
    /// The first of those paths.
    pub sample: Vec<MeasuredPath>,
}

/// One path that a name, glob or filter resolved to.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MeasuredPath {
    /// The absolute path.
    pub path: String,
    /// The files at or under it that are affected.
    pub files: u64,
    /// Their total size.
    pub bytes: u64,
    /// Where it points, if it is a symbolic link.
    pub link_to: Option<String>,
    /// Another file system is mounted here.
    pub mount_point: bool,
}

/// JSON cannot hold a name that is not UTF-8, and that must not cost the verdict.
fn lossy<S: Serializer>(path: &Option<PathBuf>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref()
        .map(|path| path.to_string_lossy())
        .serialize(serializer)
}

//! The state of the shell that a command would run in, as plain data.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

/// What decides the meaning of a command besides its text.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct ShellView {
    /// The working folder, absolute.
    pub cwd: PathBuf,
    /// The user's real home folder, whatever `HOME` has been set to.
    pub home: PathBuf,
    /// Every variable, exported or not. One that is missing here is taken to be unset.
    pub variables: BTreeMap<String, String>,
    /// Variables that are set, but not to one string, such as arrays. Their values are unknown.
    pub opaque: BTreeSet<String>,
    /// Those of the variables that are not exported, and so are unset in a shell that is started.
    pub unexported: BTreeSet<String>,
    /// Each alias with its replacement text.
    pub aliases: BTreeMap<String, String>,
    /// Each function with its source: either the body (`{ …; }`) or the whole definition.
    pub functions: BTreeMap<String, String>,
    /// The host, when the shell is on another machine. No local fact is used then, and a variable
    /// that is missing is unknown, not unset.
    pub remote: Option<String>,
}

impl ShellView {
    /// A local shell in `cwd`, with no variables but `HOME`.
    pub fn new(cwd: impl Into<PathBuf>, home: impl Into<PathBuf>) -> Self {
        let home = home.into();
        let variables = BTreeMap::from([("HOME".to_owned(), home.to_string_lossy().into_owned())]);
        Self {
            cwd: cwd.into(),
            home,
            variables,
            ..Self::default()
        }
    }
}

/// Leaves out the values, since a variable can hold a password.
impl std::fmt::Debug for ShellView {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("ShellView")
            .field("cwd", &self.cwd)
            .field("home", &self.home)
            .field("remote", &self.remote)
            .finish_non_exhaustive()
    }
}

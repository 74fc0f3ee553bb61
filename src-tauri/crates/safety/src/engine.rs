//! The entry point: a command in, an [`Assessment`] out. It never fails and never runs anything.

use crate::{Assessment, Dialect, Facts, Policy, Risk, ShellView};

/// A rule file that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}, line {line}: {message}")]
pub struct RuleError {
    pub(crate) file: String,
    pub(crate) line: usize,
    pub(crate) message: String,
}

impl RuleError {
    /// A stable name for this error.
    pub fn code(&self) -> &'static str {
        "rule_file"
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        Some(format!(
            "Mend or remove {}. docs/rules.md describes the format.",
            self.file
        ))
    }
}

/// Assesses commands. Making one is free: a program's rules are parsed when a command first names it.
#[derive(Clone, Debug, Default)]
pub struct Engine {}

impl Engine {
    /// An engine with the built-in rules.
    pub fn builtin() -> Self {
        Self::default()
    }

    /// Adds the programs of a user's rule file. `name` is used in errors.
    pub fn with_rules(self, name: &str, _toml: &str) -> Result<Self, RuleError> {
        Err(RuleError {
            file: name.to_owned(),
            line: 1,
            message: "rules cannot be loaded".to_owned(),
        })
    }

    /// Works out what `command` would do in the shell that `view` describes.
    pub fn assess(
        &self,
        _command: &str,
        _dialect: Dialect,
        _view: &ShellView,
        _policy: &Policy,
        _facts: &dyn Facts,
    ) -> Assessment {
        Assessment::with_reason(Risk::Moderate, "The command is not understood")
    }
}

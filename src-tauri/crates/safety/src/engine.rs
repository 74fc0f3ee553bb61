//! The entry point: a command in, an [`Assessment`] out. It never fails and never runs anything.

use crate::rules::{self, RuleError, RuleExample, Rules};
use crate::{Assessment, Dialect, Facts, Policy, Risk, ShellView};

/// Assesses commands. Making one is free: a program's rules are parsed when a command first names it.
#[derive(Clone, Debug, Default)]
pub struct Engine {
    pub(crate) rules: Rules,
}

impl Engine {
    /// An engine with the built-in rules.
    pub fn builtin() -> Self {
        Self::default()
    }

    /// Adds the programs of a user's rule file. `name` is used in errors.
    pub fn with_rules(mut self, name: &str, toml: &str) -> Result<Self, RuleError> {
        self.rules.add_file(name, toml)?;
        Ok(self)
    }

    /// The names of the programs that have built-in rules, sorted.
    pub fn builtin_programs() -> impl Iterator<Item = &'static str> {
        rules::builtin_names()
    }

    /// Checks every rule, built-in or added, and returns their examples.
    pub fn rule_examples(&self) -> Result<Vec<RuleExample>, RuleError> {
        self.rules.examples()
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

//! The entry point: a command in, an [`Assessment`] out. It never fails and never runs anything.

use crate::analysis::Analysis;
use crate::findings::Findings;
use crate::powershell::catalog::Catalog;
use crate::rules::{self, RuleError, RuleExample, Rules};
use crate::{Assessment, Dialect, Facts, Policy, ShellView, limits};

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

    /// Checks what is known about PowerShell's cmdlets, and returns its examples.
    pub fn cmdlet_examples() -> Result<Vec<RuleExample>, RuleError> {
        let catalog = Catalog::load().map_err(|message| RuleError::new("cmdlets", message))?;
        Ok(catalog.examples)
    }

    /// Works out what `command` would do in the shell that `view` describes.
    pub fn assess(
        &self,
        command: &str,
        dialect: Dialect,
        view: &ShellView,
        policy: &Policy,
        facts: &dyn Facts,
    ) -> Assessment {
        self.analyse(command, dialect, view, policy, facts).finish()
    }

    pub(crate) fn analyse<'a>(
        &'a self,
        command: &'a str,
        dialect: Dialect,
        view: &'a ShellView,
        policy: &'a Policy,
        facts: &'a dyn Facts,
    ) -> Findings<'a> {
        let mut analysis = Analysis::new(
            &self.rules,
            Findings::new(command, dialect, view, policy, facts),
        );
        if command.len() > limits::LENGTH {
            analysis.refuse(&format!("it is longer than {} KiB", limits::LENGTH / 1024));
            return analysis.found;
        }
        match dialect {
            Dialect::Bash | Dialect::Zsh => analysis.run_bash(command),
            Dialect::PowerShell => analysis.powershell(),
        }
        analysis.found
    }
}

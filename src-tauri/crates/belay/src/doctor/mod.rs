//! Checks the set-up. Every fault comes with its remedy, and nothing is reported as working that
//! was not tried.

mod machine;
mod provider;

use serde::Serialize;

use crate::{Belay, Error};

/// One finding of [`Belay::doctor`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct Check {
    /// What was checked, such as `config` or `sandbox`.
    pub name: String,
    /// How it went.
    pub status: CheckStatus,
    /// What was found.
    pub detail: String,
    /// What to do about it.
    pub remedy: Option<String>,
}

/// How a [`Check`] went.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
pub enum CheckStatus {
    /// It works.
    Ok,
    /// Belay works, with less than it could.
    Warning,
    /// Something that the user relies on does not work.
    Failed,
}

impl Belay {
    /// Checks the config, shell, provider, key, model, keychain, sandbox, undo and database. The
    /// provider is sent one tiny request that holds nothing of the user's.
    pub async fn doctor(&self) -> Vec<Check> {
        let mut checks = self.off_the_runtime(machine::set_up).await;
        checks.extend(provider::check(self).await);
        checks.extend(self.off_the_runtime(machine::services).await);
        let redactor = self.redactor();
        for check in &mut checks {
            check.detail = redactor.redact(&check.detail).into_string();
        }
        checks
    }

    async fn off_the_runtime(&self, check: fn(&Self) -> Vec<Check>) -> Vec<Check> {
        let belay = self.clone();
        let checked = tokio::task::spawn_blocking(move || check(&belay)).await;
        checked.unwrap_or_else(|error| {
            vec![Check::failed(
                "doctor",
                &Error::new("doctor", error.to_string()),
            )]
        })
    }
}

impl Check {
    /// The report when [`Belay::open`] has failed: that fault, and what needs no settings.
    pub fn unopened(error: &Error) -> Vec<Self> {
        [Self::failed("config", error)]
            .into_iter()
            .chain(machine::protections())
            .collect()
    }

    fn ok(name: &str, detail: impl Into<String>) -> Self {
        Self {
            name: name.to_owned(),
            status: CheckStatus::Ok,
            detail: detail.into(),
            remedy: None,
        }
    }

    fn warning(name: &str, detail: impl Into<String>, remedy: impl Into<String>) -> Self {
        Self {
            status: CheckStatus::Warning,
            remedy: Some(remedy.into()),
            ..Self::ok(name, detail)
        }
    }

    fn failed(name: &str, error: &Error) -> Self {
        let remedy = error
            .hint
            .as_deref()
            .unwrap_or("Try again with BELAY_LOG=debug, and read the log in Belay's data folder.");
        Self {
            status: CheckStatus::Failed,
            ..Self::warning(name, &error.message, remedy)
        }
    }
}

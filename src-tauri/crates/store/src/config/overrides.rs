//! Precedence: a flag beats the environment, which beats the file.

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::schema::{self, Kind};
use super::{Config, value};
use crate::error::Fault;
use crate::folders::expand_home;
use crate::{ConfigError, Environment};

/// Settings from flags.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Overrides {
    /// `--provider`
    pub provider: Option<String>,
    /// `--model`
    pub model: Option<String>,
    /// `--root`
    pub root: Option<PathBuf>,
    /// `--timeout`, in seconds; 0 for none.
    pub timeout: Option<u64>,
}

impl Config {
    /// Lays the environment over these settings, and the flags over both.
    pub fn apply(
        &mut self,
        environment: &Environment,
        flags: &Overrides,
    ) -> Result<(), ConfigError> {
        let variable = |names: &[&str]| environment.first(names).map(|(_, value)| value);
        self.choose(
            variable(&["BELAY_PROVIDER", "LLM_PROVIDER"]),
            variable(&["BELAY_MODEL", "MODEL_NAME"]),
        );
        // A model from a variable stays when a flag changes the provider: the user set both.
        self.choose(flags.provider.as_deref(), flags.model.as_deref());

        let checked = |name: &str, kind| {
            let text = environment.get(name);
            text.map(|text| value::check(name, kind, &Value::from(text)))
                .transpose()
        };
        if let Some(temperature) = checked("MODEL_TEMPERATURE", Kind::Temperature)? {
            self.ai.temperature = temperature.as_f64();
        }
        if let Some(tokens) = checked("MODEL_MAX_TOKENS", schema::POSITIVE)? {
            self.ai.max_tokens = tokens.as_u64().and_then(|tokens| tokens.try_into().ok());
        }
        if let Some(root) = flags
            .root
            .as_deref()
            .or(variable(&["SHELL_ROOT_DIR"]).map(Path::new))
        {
            self.safety.root = full_path(root)?;
        }
        if let Some(timeout) = flags.timeout {
            self.run.timeout = timeout;
        }
        Ok(())
    }

    /// The model to ask a provider for: from a flag or `BELAY_MODEL`, else `own_variable` (the value
    /// of the provider's own, such as `OPENAI_MODEL`), else `[ai]`, else `[providers.NAME]`.
    pub fn model_for(&self, provider: &str, own_variable: Option<&str>) -> Option<String> {
        let general = Some(self.ai.model.as_str());
        let own = self
            .providers
            .get(provider)
            .map(|provider| provider.model.as_str());
        [
            general.filter(|_| self.ai.model_is_override),
            own_variable,
            general,
            own,
        ]
        .into_iter()
        .flatten()
        .find(|model| !model.is_empty())
        .map(str::to_owned)
    }

    fn choose(&mut self, provider: Option<&str>, model: Option<&str>) {
        if let Some(provider) = provider.map(value::provider_name) {
            // The file's model was chosen for the file's provider.
            let replaced = self.ai.provider != "auto" && self.ai.provider != provider;
            if replaced && !self.ai.model_is_override {
                self.ai.model.clear();
            }
            self.ai.provider = provider;
        }
        if let Some(model) = model {
            self.ai.model = model.trim().to_owned();
            self.ai.model_is_override = true;
        }
    }
}

fn full_path(root: &Path) -> Result<String, Fault> {
    let full = std::path::absolute(expand_home(root)).ok();
    full.and_then(|path| path.into_os_string().into_string().ok())
        .ok_or_else(|| {
            Fault::new(
                format!("the root folder {} can't be used", root.display()),
                "Give the full path of a folder whose name is UTF-8.",
            )
        })
}

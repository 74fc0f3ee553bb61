//! What front ends are shown of providers and models. None of it holds a key.

use serde::Serialize;

/// A provider, as the settings show it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ProviderInfo {
    /// Its name in the settings.
    pub name: String,
    /// Its name for people.
    pub title: String,
    /// The built-in provider that it behaves like; its own name unless the user added it.
    pub kind: String,
    /// Its address, without any password. Empty when there is none, or none yet.
    pub address: String,
    /// The model that would be asked for. Empty when the server's first is taken.
    pub model: String,
    /// Whether requests stay on this machine.
    pub local: bool,
    /// Whether it can't be used without a key.
    pub needs_key: bool,
    /// Where its key is.
    pub key: KeySource,
    /// The variable that holds its key, or could.
    pub key_variable: Option<String>,
    /// Whether `[ai] provider` names it.
    pub selected: bool,
    /// What keeps it from being used, as far as can be told with no request.
    pub problem: Option<crate::Error>,
}

/// Where a provider's key is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum KeySource {
    /// There is none for its present address.
    None,
    /// In the environment or the `.env` file, which beats the keychain.
    Variable,
    /// In the system's keychain.
    Keychain,
}

/// Where the next command will come from.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ActiveProvider {
    /// The provider's name; `builtin` for the recipes.
    pub name: String,
    /// The provider and model in words.
    pub label: String,
    /// Whether requests stay on this machine.
    pub local: bool,
    /// Whether the user will be asked before the first request leaves this machine.
    pub asks_first: bool,
}

/// A connection test that passed.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ProviderTest {
    /// The model that answered.
    pub model: String,
    /// How long it took.
    pub milliseconds: u64,
}

/// A model that a provider offers.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct ModelInfo {
    /// The name to put in the settings.
    pub id: String,
    /// Its window in tokens, when the provider says.
    pub context_window: Option<u32>,
    /// The day that the provider will withdraw it, when announced.
    pub retires: Option<String>,
}

/// A model that can run on this machine with no server.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct LocalModel {
    /// The name to pull, and to put in the settings.
    pub name: String,
    /// Its name for people.
    pub title: String,
    /// Its size; approximate until it is downloaded.
    pub bytes: u64,
    /// The terms of its use; empty when Belay doesn't know them.
    pub licence: String,
    /// Whether it is the one that suits this machine's memory.
    pub recommended: bool,
    /// Whether it is here, whole and checked.
    pub downloaded: bool,
}

/// How far a download has come, in bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[non_exhaustive]
pub struct PullProgress {
    /// What is here, earlier attempts included.
    pub done: u64,
    /// The whole.
    pub total: u64,
}

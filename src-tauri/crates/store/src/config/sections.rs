//! The tables of `config.toml`, with their defaults. Empty text means "not set".

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use belay_safety::{AskMode, CommandLists};
use serde::{Deserialize, Serialize};

use crate::folders::expand_home;

/// `[ai]`
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ai {
    /// `auto`, or a provider's name, in lower case. `azure_openai` has become `azure`.
    pub provider: String,
    /// The model. [`Config::model_for`](crate::Config::model_for) weighs it against the others.
    pub model: String,
    /// Sent only when set, since some models refuse it.
    pub temperature: Option<f64>,
    /// The most tokens in a reply.
    pub max_tokens: Option<u32>,
    /// The model's window in tokens, when the provider's figure should not be used.
    pub context_window: Option<u32>,
    /// The most commands and tool calls for one request.
    pub max_steps: u32,
    /// Whether `model` came from a flag or a variable.
    #[serde(skip)]
    pub model_is_override: bool,
}

impl Default for Ai {
    fn default() -> Self {
        Self {
            provider: "auto".into(),
            model: String::new(),
            temperature: None,
            max_tokens: None,
            context_window: None,
            max_steps: 20,
            model_is_override: false,
        }
    }
}

/// `[providers.NAME]`
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Provider {
    /// The built-in provider that this one behaves like, in lower case.
    pub kind: String,
    /// The address, with no trailing slash.
    pub base_url: String,
    /// The model to use with this provider.
    pub model: String,
    /// The variable that holds the key.
    pub key_variable: String,
    /// Azure's deployment name.
    pub deployment: String,
    /// Azure's API version.
    pub api_version: String,
    /// `chat` or `responses`, where the provider offers both.
    pub wire: String,
    /// Seconds that the server may stay silent.
    pub timeout: Option<u64>,
    /// `json` for a model that can't call tools; `auto` finds that out.
    pub tools: String,
}

/// `[safety]`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Safety {
    /// Which commands are asked about.
    pub ask: AskMode,
    /// Whether a dangerous command needs `confirm_word` typed.
    pub require_typing_for_dangerous: bool,
    /// The word to type. Never empty.
    pub confirm_word: String,
    /// Whether every dangerous command is blocked.
    pub block_dangerous: bool,
    /// The folder that every write is confined to, as written. See [`Safety::root_dir`].
    pub root: String,
    /// Paths that no command may touch.
    pub deny_paths: Vec<String>,
    /// When not empty, the only paths that file tools reach.
    pub allow_paths: Vec<String>,
    /// Git branches to which a change is dangerous.
    pub protected_branches: Vec<String>,
    /// SSH hosts on which a change is dangerous.
    pub protected_hosts: Vec<String>,
    /// Kubernetes and Docker contexts in which a change is dangerous.
    pub protected_contexts: Vec<String>,
    /// The lists for bash and zsh.
    pub bash: CommandLists,
    /// The lists for PowerShell.
    pub powershell: CommandLists,
}

impl Safety {
    /// The root folder, with `~` expanded.
    pub fn root_dir(&self) -> Option<PathBuf> {
        (!self.root.is_empty()).then(|| expand_home(Path::new(&self.root)))
    }
}

impl Default for Safety {
    fn default() -> Self {
        Self {
            ask: AskMode::Always,
            require_typing_for_dangerous: true,
            confirm_word: "CONFIRM".into(),
            block_dangerous: false,
            root: String::new(),
            deny_paths: Vec::new(),
            allow_paths: Vec::new(),
            protected_branches: Vec::new(),
            protected_hosts: Vec::new(),
            protected_contexts: Vec::new(),
            bash: CommandLists::default(),
            powershell: CommandLists::default(),
        }
    }
}

/// `[run]`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    /// The shell's name or path; detected when empty.
    pub shell: String,
    /// Seconds; 0 for none.
    pub timeout: u64,
    /// Whether output is shown as it comes.
    pub live_output: bool,
    /// Lines shown before the rest is folded; 0 for no limit.
    pub max_output_lines: usize,
}

impl Run {
    /// How long a command may take.
    pub fn time_limit(&self) -> Option<Duration> {
        (self.timeout > 0).then(|| Duration::from_secs(self.timeout))
    }
}

impl Default for Run {
    fn default() -> Self {
        Self {
            shell: String::new(),
            timeout: 300,
            live_output: true,
            max_output_lines: 200,
        }
    }
}

/// `[history]`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct History {
    /// Whether requests, runs and conversations are stored.
    pub enabled: bool,
    /// How many of each are kept; 0 for no limit.
    pub max_entries: u32,
}

impl Default for History {
    fn default() -> Self {
        Self {
            enabled: true,
            max_entries: 2000,
        }
    }
}

/// `[undo]`
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Undo {
    /// Whether file changes are journalled.
    pub enabled: bool,
    /// The most that the store holds, in MiB.
    pub max_size_mb: u64,
    /// How long a copy is kept.
    pub max_age_days: u64,
    /// Whether only the predicted paths are copied, even where every change could be journalled.
    pub predicted_only: bool,
}

impl Default for Undo {
    fn default() -> Self {
        Self {
            enabled: true,
            max_size_mb: 10_240,
            max_age_days: 14,
            predicted_only: false,
        }
    }
}

/// The app's colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Theme {
    /// As the system has it.
    #[default]
    Auto,
    /// Dark text on light.
    Light,
    /// Light text on dark.
    Dark,
}

/// `[ui]`
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Ui {
    /// The keys that toggle the popup.
    pub hotkey: String,
    /// The colours.
    pub theme: Theme,
    /// Whether a model's reasoning is shown.
    pub show_thinking: bool,
    /// Whether the app starts at login.
    pub start_at_login: bool,
}

impl Default for Ui {
    fn default() -> Self {
        Self {
            hotkey: "CmdOrCtrl+Shift+Space".into(),
            theme: Theme::Auto,
            show_thinking: true,
            start_at_login: false,
        }
    }
}

/// `[mcp.NAME]`. Exactly one of `command` and `url` is set.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct McpServer {
    /// The program of a stdio server.
    pub command: String,
    /// Its arguments.
    pub args: Vec<String>,
    /// Its variables. A secret is written `${NAME}`, for
    /// [`Environment::expand`](crate::Environment::expand).
    pub env: BTreeMap<String, String>,
    /// The address of a streamable HTTP server.
    pub url: String,
    /// Its request headers, with secrets as in `env`.
    pub headers: BTreeMap<String, String>,
    /// Tools that are called unasked.
    pub allow: Vec<String>,
    /// Seconds that a call may take.
    pub timeout: u64,
}

impl Default for McpServer {
    fn default() -> Self {
        Self {
            command: String::new(),
            args: Vec::new(),
            env: BTreeMap::new(),
            url: String::new(),
            headers: BTreeMap::new(),
            allow: Vec::new(),
            timeout: 60,
        }
    }
}

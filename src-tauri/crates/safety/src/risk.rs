//! The four levels and the shells they are judged for. Levels are ordered, so the worse of two is `max`.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// How much harm a command can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Risk {
    /// Only reads local state.
    Safe,
    /// A bounded, ordinary change, network use, or anything that is not understood.
    Moderate,
    /// Wide or irreversible loss, privilege, secrets, or downloaded code.
    Dangerous,
    /// Wrecks the machine, a disk or the home folder, or breaks the user's policy.
    Blocked,
}

impl Risk {
    /// Every level, from the least to the most harmful.
    pub const ALL: [Self; 4] = [Self::Safe, Self::Moderate, Self::Dangerous, Self::Blocked];

    /// The level's name, as it appears in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Safe => "safe",
            Self::Moderate => "moderate",
            Self::Dangerous => "dangerous",
            Self::Blocked => "blocked",
        }
    }
}

impl fmt::Display for Risk {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Risk {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        Self::ALL
            .into_iter()
            .find(|risk| risk.as_str().eq_ignore_ascii_case(name.trim()))
            .ok_or_else(|| UnknownName::new("risk", name, "safe, moderate, dangerous or blocked"))
    }
}

/// The language a command is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Dialect {
    /// Bash, and POSIX `sh`.
    #[default]
    Bash,
    /// Zsh. Forms that bash lacks are not understood.
    Zsh,
    /// PowerShell 7 and Windows PowerShell.
    #[serde(alias = "pwsh")]
    PowerShell,
}

impl Dialect {
    /// The dialect's name, as it appears in JSON.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Bash => "bash",
            Self::Zsh => "zsh",
            Self::PowerShell => "powershell",
        }
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl FromStr for Dialect {
    type Err = UnknownName;

    fn from_str(name: &str) -> Result<Self, UnknownName> {
        match name.trim().to_ascii_lowercase().as_str() {
            "bash" | "sh" => Ok(Self::Bash),
            "zsh" => Ok(Self::Zsh),
            "powershell" | "pwsh" => Ok(Self::PowerShell),
            _ => Err(UnknownName::new("shell", name, "bash, zsh or powershell")),
        }
    }
}

/// A word that names no risk level or shell.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown {what} `{name}`: expected {choices}")]
pub struct UnknownName {
    what: &'static str,
    name: String,
    choices: &'static str,
}

impl UnknownName {
    fn new(what: &'static str, name: &str, choices: &'static str) -> Self {
        let name = name.to_owned();
        Self {
            what,
            name,
            choices,
        }
    }

    /// A stable name for this error.
    pub fn code(&self) -> &'static str {
        "unknown_name"
    }

    /// The way out.
    pub fn hint(&self) -> Option<String> {
        Some(format!("Use {}.", self.choices))
    }
}

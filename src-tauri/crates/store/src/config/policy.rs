//! The `[safety]` table as the engine takes it.

use belay_safety::{Policy, Protected};

use super::{Config, Safety};
use crate::Folders;

impl Config {
    /// The user's policy, which also protects Belay's own files.
    pub fn policy(&self, folders: &Folders) -> Policy {
        let Safety {
            ask,
            require_typing_for_dangerous,
            confirm_word,
            block_dangerous,
            root: _,
            deny_paths,
            allow_paths,
            protected_branches,
            protected_hosts,
            protected_contexts,
            bash,
            powershell,
        } = self.safety.clone();
        let root = self.safety.root_dir().unwrap_or_default();
        Policy {
            ask,
            require_typing_for_dangerous,
            confirm_word,
            block_dangerous,
            root: root.to_string_lossy().into_owned(),
            deny_paths,
            allow_paths,
            bash,
            powershell,
            protected: Protected {
                branches: protected_branches,
                hosts: protected_hosts,
                contexts: protected_contexts,
            },
            own_paths: folders.own_paths(),
        }
    }
}

//! PowerShell's trees as its real parser gave them, so that the lowering is tested without it.
//!
//! With `BELAY_BLESS=1` and `pwsh` on `PATH`, a script that is missing is recorded. A test of
//! `belay-exec` checks that the real parser still gives these trees.

use std::collections::BTreeMap;
use std::fs;
use std::sync::{LazyLock, Mutex, PoisonError};

use belay_safety::Facts;

const FILE: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/tests/safety/powershell-trees.json"
);

static TREES: LazyLock<Mutex<BTreeMap<String, String>>> =
    LazyLock::new(|| Mutex::new(serde_json::from_str(&fs::read_to_string(FILE).unwrap()).unwrap()));

pub(crate) struct Recorded;

impl Facts for Recorded {
    fn powershell_tree(&self, script: &str) -> Option<String> {
        let mut trees = TREES.lock().unwrap_or_else(PoisonError::into_inner);
        if !trees.contains_key(script) {
            assert!(
                std::env::var_os("BELAY_BLESS").is_some(),
                "no tree for {script:?}: run again with BELAY_BLESS=1"
            );
            trees.insert(
                script.to_owned(),
                crate::parser::tree(script).expect("pwsh is on PATH"),
            );
            fs::write(FILE, serde_json::to_string_pretty(&*trees).unwrap() + "\n").unwrap();
        }
        trees.get(script).cloned()
    }
}

use std::fs;

use belay_store::Config;
use serde_json::{Value, json};

use crate::{Home, load};

fn edited(content: &str, changes: &[(&str, Value)]) -> String {
    let home = Home::with_config(content);
    let saved = Config::edit(&home.folders, changes)
        .unwrap()
        .save()
        .unwrap();
    assert_eq!(Config::load(&home.folders).unwrap(), saved);
    fs::read_to_string(home.folders.config_file()).unwrap()
}

#[test]
fn an_edit_keeps_comments_spelling_and_line_ends() {
    let before = "# mine\r\n[Run]\r\n# why\r\nTimeout = 5 # short\r\nshell = 'zsh'\r\n";
    assert_eq!(
        edited(before, &[("run.timeout", json!(60))]),
        before.replace('5', "60")
    );
}

#[test]
fn tables_are_added_and_removed() {
    let lab = json!({"kind": "openai", "base_url": "http://lab/v1"});
    let added = edited(
        "",
        &[
            (r#"providers."lab.1""#, lab),
            ("safety.bash.allow", json!(["make"])),
        ],
    );
    let config = load(&added).unwrap();
    assert_eq!(config.providers["lab.1"].base_url, "http://lab/v1");
    assert_eq!(config.safety.bash.allow, ["make"]);
    let removed = edited(
        &added,
        &[
            (r#"providers."lab.1""#, Value::Null),
            ("ai.model", Value::Null),
        ],
    );
    assert!(load(removed).unwrap().providers.is_empty());
}

#[test]
fn a_wrong_edit_or_a_broken_file_is_refused() {
    for (content, key, value) in [
        ("", "safety.aks", json!("risky")),
        ("", "run.timeout", json!("soon")),
        ("", "ai.api_key", json!("sk-made-up")),
        ("[run]\ntimeout = 1", "run.timeout.more", json!(1)),
        ("[run\n", "run.timeout", json!(1)),
    ] {
        assert!(
            Config::edit(&Home::with_config(content).folders, &[(key, value)]).is_err(),
            "{key}"
        );
    }
}

#[test]
fn a_change_made_meanwhile_is_not_overwritten() {
    let home = Home::with_config("");
    let edit = Config::edit(&home.folders, &[("run.timeout", json!(1))]).unwrap();
    fs::write(home.folders.config_file(), "# newer").unwrap();
    assert_eq!(edit.save().unwrap_err().code(), "config_changed");
    assert_eq!(
        fs::read_to_string(home.folders.config_file()).unwrap(),
        "# newer"
    );
}

#[cfg(unix)]
#[test]
fn a_linked_file_stays_linked() {
    let (dotfiles, home) = (Home::with_config(""), Home::new());
    std::os::unix::fs::symlink(dotfiles.folders.config_file(), home.folders.config_file()).unwrap();
    Config::edit(&home.folders, &[("run.timeout", json!(7))])
        .unwrap()
        .save()
        .unwrap();
    assert_eq!(Config::load(&dotfiles.folders).unwrap().run.timeout, 7);
}

#[test]
fn each_loosening_is_worded_and_its_reverse_is_not() {
    for (strict, loose, expected) in [
        ("", "safety.ask = 'risky'", "Safe commands"),
        (
            "safety.ask = 'risky'",
            "safety.ask = 'dangerous'",
            "Only dangerous",
        ),
        (
            "",
            "safety.require_typing_for_dangerous = false",
            "typed word",
        ),
        ("safety.block_dangerous = true", "", "no longer be blocked"),
        ("safety.root = '/srv'", "", "confined to /srv"),
        ("safety.deny_paths = ['/a']", "", "/a will no longer"),
        ("safety.allow_paths = ['/a']", "", "no longer be limited"),
        (
            "safety.allow_paths = ['/a']",
            "safety.allow_paths = ['/a', '/b']",
            "reach /b",
        ),
        ("safety.protected_hosts = ['prod']", "", "host prod"),
        ("", "safety.bash.allow = ['make']", "`make` will run"),
        ("safety.powershell.deny = ['rm']", "", "in PowerShell"),
        ("safety.bash.only = ['ls']", "", "limited to a list"),
        (
            "safety.bash.only = ['ls']",
            "safety.bash.only = ['ls', 'rm']",
            "`rm` will be permitted",
        ),
        ("", "undo.enabled = false", "saved for undo"),
        ("", "history.max_entries = 1", "will be deleted"),
        (
            "",
            "mcp.hub = { command = 'hub', args = ['-x'] }",
            "start `hub -x`",
        ),
        (
            "mcp.hub.command = 'hub'",
            "mcp.hub = { command = 'hub', allow = ['push'] }",
            "tool push",
        ),
    ] {
        let (strict, loose) = (load(strict).unwrap(), load(loose).unwrap());
        let sentences = Config::loosens(&strict, &loose);
        assert!(
            sentences.len() == 1 && sentences[0].contains(expected),
            "{expected}: {sentences:?}"
        );
        assert_eq!(Config::loosens(&loose, &strict), [""; 0], "{expected}");
    }
}

#[test]
fn a_new_shell_address_or_key_variable_is_worded_but_a_theme_is_not() {
    let loosens = |key, value| {
        Config::edit(&Home::new().folders, &[(key, json!(value))])
            .unwrap()
            .loosens()
            .concat()
    };
    assert!(loosens("run.shell", "/tmp/sh").contains("/tmp/sh"));
    assert!(
        loosens("providers.openai.base_url", "https://other.example").contains("other.example")
    );
    assert!(loosens("providers.openai.key_variable", "AWS_SECRET").contains("AWS_SECRET"));
    assert_eq!(loosens("ui.theme", "dark"), "");
}

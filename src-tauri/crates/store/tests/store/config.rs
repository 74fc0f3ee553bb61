use std::fs;

use belay_safety::AskMode;
use belay_store::{Config, Environment, Overrides};

use crate::{Home, load, told, utf16};

const PLAIN: &str = "[ai]\nprovider = \"azure\"\n[providers.lab]\nkind = \"openai\"\n\
    base_url = \"http://lab:8000/v1\"\n[safety]\nask = \"risky\"\nblock_dangerous = true\n\
    [safety.bash]\ndeny = [\"git push\"]\n[run]\ntimeout = 30\n";

#[test]
fn first_use_writes_a_commented_file_with_the_defaults() {
    let home = Home::new();
    assert_eq!(Config::load(&home.folders).unwrap(), Config::default());
    let written = fs::read_to_string(home.folders.config_file()).unwrap();
    assert!(written.starts_with('#') && written.contains("ask = \"always\""));
}

#[test]
fn the_defaults_hold_where_no_file_can_be_written() {
    let home = Home::with_config("");
    let under_a_file = belay_store::Folders::under(home.folders.config_file().join("home"));
    assert_eq!(Config::load(&under_a_file).unwrap(), Config::default());
}

#[test]
fn a_file_means_the_same_however_it_was_saved() {
    let expected = load(PLAIN).unwrap();
    assert_eq!(expected.safety.ask, AskMode::Risky);
    let marked = format!("\u{feff}{PLAIN}");
    let respelt = |from: &str, to: &str| PLAIN.replace(from, to).into_bytes();
    for variant in [
        marked.clone().into_bytes(),
        utf16(&marked, u16::to_le_bytes),
        utf16(&marked, u16::to_be_bytes),
        utf16(PLAIN, u16::to_le_bytes),
        [b"# caf\xe9\n", PLAIN.as_bytes()].concat(),
        respelt("\n", "\r\n"),
        respelt("\n", "\r"),
        respelt("\n", "  \n\n\t"),
        respelt("[safety", "[Safety"),
        respelt("block_dangerous = true", "Block-Dangerous = \"Yes\""),
        respelt("\"risky\"", "' Risky '"),
        respelt("\"azure\"", "\"Azure_OpenAI\""),
        respelt("/v1", "/v1/"),
        respelt("30", "\"30\""),
        respelt("[\"git push\"]", "\"git push\""),
    ] {
        assert_eq!(
            load(&variant).unwrap(),
            expected,
            "{}",
            String::from_utf8_lossy(&variant)
        );
    }
}

#[test]
fn a_fault_names_its_file_line_and_key_with_a_way_out() {
    for (content, line, expected) in [
        (
            "[safety]\n\nblock_dangerus = true",
            3,
            "Did you mean `safety.block_dangerous`?",
        ),
        ("[saftey]\nask = 'risky'", 1, "Did you mean `safety`?"),
        (
            "[safety.bash]\ndenny = ['rm']",
            2,
            "Did you mean `safety.bash.deny`?",
        ),
        ("[safety.zsh]\ndeny = ['rm']", 1, "covers zsh"),
        (
            "[run]\nblock_dangerous = true",
            2,
            "Move it under [safety].",
        ),
        ("root = '/srv'", 1, "Move it under [safety]."),
        ("[safety]\ndeny = ['rm']", 2, "[safety.bash]"),
        ("[safety]\nask = 'riksy'", 2, "Did you mean \"risky\"?"),
        ("[safety]\nask = risky", 2, "`safety.ask`"),
        ("[safety]\nask = “risky”", 2, "curly quotes"),
        (
            "[safety]\nask = 'risky'\nAsk = 'always'",
            3,
            "`safety.ask` is set twice",
        ),
        ("[safety]\nconfirm_word = ' '", 2, "`safety.confirm_word`"),
        ("[safety]\nroot = 'work'", 2, "a full path"),
        ("[safety]\ndeny_paths = [\"C:\\temp\"]", 2, "single quotes"),
        ("[safety.bash]\ndeny = 'rm, dd'", 2, "must be a list"),
        (
            "[run]\ntimeout = -1",
            2,
            "`run.timeout` must be a whole number",
        ),
        ("[run]\ntimeout = '5m'", 2, "`run.timeout`"),
        ("[[safety]]\nask = 'risky'", 1, "must be a table"),
        ("\n[mcp.files]\nargs = []", 2, "`command` or `url`"),
    ] {
        let home = Home::with_config(content);
        let message = told(&Config::load(&home.folders).unwrap_err());
        assert!(
            message.contains(&format!("config.toml, line {line}:")),
            "{content}: {message}"
        );
        assert!(message.contains(expected), "{content}: {message}");
        assert_eq!(
            fs::read_to_string(home.folders.config_file()).unwrap(),
            content
        );
    }
}

#[test]
fn a_key_in_the_file_is_refused_and_not_repeated() {
    for content in [
        "[ai]\napi_key = 'sk-made0up0secret0value'",
        "[providers.groq]\nkey = 'sk-made0up0secret0value'",
        "[providers.groq]\nkey_variable = 'sk-made0up0secret0value'",
        "[providers.groq]\nbase_url = 'https://me:made0up0secret0value@example.com'",
        "[mcp.hub]\ncommand = 'hub'\nenv = { HUB_TOKEN = 'made0up0secret0value' }",
    ] {
        let message = told(&load(content).unwrap_err());
        assert!(
            message.contains("never holds one") && !message.contains("made0up"),
            "{message}"
        );
    }
    assert!(!told(&load("[ai]\napi_key = sk-made0up").unwrap_err()).contains("made0up"));
    assert!(load("[mcp.hub]\ncommand = 'hub'\nenv = { HUB_TOKEN = '${HUB_TOKEN}' }").is_ok());
}

fn applied(file: &str, variables: &[(&str, &str)], flags: &Overrides) -> Config {
    let mut config = load(file).unwrap();
    config
        .apply(
            &Environment::from_variables(variables.iter().copied()),
            flags,
        )
        .unwrap();
    config
}

#[test]
fn a_flag_beats_the_environment_which_beats_the_file() {
    let file = "[ai]\nprovider = 'openai'\nmodel = 'file'\ntemperature = 1";
    let variables = [
        ("LLM_PROVIDER", "Azure_OpenAI"),
        ("MODEL_NAME", "variable"),
        ("MODEL_TEMPERATURE", "0.5"),
    ];
    let flags = Overrides {
        provider: Some("ollama".into()),
        model: Some("flag".into()),
        ..Overrides::default()
    };
    let seen = |config: Config| (config.ai.provider, config.ai.model, config.ai.temperature);
    assert_eq!(
        seen(applied(file, &[], &Overrides::default())),
        ("openai".into(), "file".into(), Some(1.0))
    );
    assert_eq!(
        seen(applied(file, &variables, &Overrides::default())),
        ("azure".into(), "variable".into(), Some(0.5))
    );
    assert_eq!(
        seen(applied(file, &variables, &flags)),
        ("ollama".into(), "flag".into(), Some(0.5))
    );
}

#[test]
fn a_model_goes_only_to_the_provider_that_it_was_chosen_for() {
    let file = "[ai]\nprovider = 'openai'\nmodel = 'large'\n[providers.ollama]\nmodel = 'small'";
    let none = Overrides::default();
    let model = |variables, provider, own| {
        applied(file, variables, &none)
            .model_for(provider, own)
            .unwrap()
    };
    assert_eq!(model(&[], "openai", None), "large");
    assert_eq!(model(&[], "openai", Some("own")), "own");
    assert_eq!(
        model(&[("BELAY_MODEL", "chosen")], "openai", Some("own")),
        "chosen"
    );
    assert_eq!(
        model(&[("BELAY_PROVIDER", "ollama")], "ollama", None),
        "small"
    );
}

#[test]
fn a_wrong_variable_is_named() {
    let environment = Environment::from_variables([("MODEL_MAX_TOKENS", "lots")]);
    let error = Config::default()
        .apply(&environment, &Overrides::default())
        .unwrap_err();
    assert!(error.to_string().contains("MODEL_MAX_TOKENS"));
}

#[test]
fn the_policy_carries_the_root_the_lists_and_belays_own_files() {
    let home = Home::new();
    let root = home.dir.path().to_str().unwrap();
    let file = "[safety]\nprotected_branches = ['main']\n[safety.bash]\ndeny = ['git push', '']";
    let policy =
        applied(file, &[("SHELL_ROOT_DIR", root)], &Overrides::default()).policy(&home.folders);
    assert_eq!(policy.root, root);
    assert_eq!(policy.bash.deny, ["git push"]);
    assert_eq!(policy.protected.branches, ["main"]);
    assert!(policy.own_paths.contains(&home.folders.config_file()));
}

use std::path::Path;

use belay::{Answer, Mode};
use belay_testkit::Turn;
use serde_json::json;

use crate::desk::{Desk, ask, assert_has, runs};

fn all_bytes(folder: &Path, bytes: &mut Vec<u8>) {
    for path in std::fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        if path.is_dir() {
            all_bytes(&path, bytes);
        } else if !path.ends_with(".env") {
            bytes.extend(std::fs::read(path).unwrap_or_default());
        }
    }
}

#[test]
fn a_secret_that_the_model_wrote_is_not_stored_nor_put_on_the_allow_list() {
    let key = format!("ghp_{}", "Zq3x".repeat(9));
    let desk = Desk::new([Turn::command(&format!("touch {key}"))]);
    desk.ask([Answer::Always]);
    assert!(desk.has(&key));
    let mut stored = Vec::new();
    std::fs::remove_dir_all(desk.launch("builtin").folders().undo_dir()).unwrap();
    all_bytes(&desk.home(), &mut stored);
    assert!(!String::from_utf8_lossy(&stored).contains(&key));
}

#[test]
fn a_masked_command_from_the_history_does_not_run_as_it_stands() {
    let desk = Desk::new([]);
    desk.configure("[safety]\nask = 'dangerous'");
    let outcome = desk
        .session(Mode::Prompt)
        .perform(ask("!echo password=[REDACTED] > app.ini"));
    assert_eq!(outcome.exit_status, 126);
    assert_has(
        &desk.person.questions()[0].details.join("\n"),
        "holds the mask",
    );
}

#[test]
fn planted_secrets_reach_no_request_log_or_database() {
    let token = format!("ghp_{}", "Zq3x".repeat(9));
    let (in_file, in_variable, in_dotenv) = (
        "w1nter-garden-42",
        "plain-looking-words",
        "loaded-by-belay-itself",
    );
    let key_line = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW";
    let desk = Desk::new([
        Turn::text("Noted."),
        Turn::call("read_file", json!({"path": "settings.yml"})),
        Turn::call(
            "read_file",
            json!({"path": "dump.txt", "from_line": 3, "lines": 1}),
        ),
        Turn::call("search_files", json!({"pattern": "."})),
        Turn::command("cat settings.yml prose.txt"),
        Turn::command("cat dump.txt"),
        Turn::error(401, &format!("bad key {in_dotenv}")),
    ]);
    desk.configure("[safety]\nask = 'dangerous'\nrequire_typing_for_dangerous = false");
    std::fs::write(
        desk.home().join(".env"),
        format!("OTHER_API_KEY={in_dotenv}\n"),
    )
    .unwrap();
    desk.write("settings.yml", format!("password: {in_file}\n"));
    desk.write(
        "prose.txt",
        format!("{in_variable} and {in_dotenv} and {token}\n"),
    );
    // Long enough that the cut to `max_output_lines` falls inside the key.
    let key = format!(
        "-----BEGIN OPENSSH {0} KEY-----\n{1}-----END OPENSSH {0} KEY-----\n",
        "PRIVATE",
        format!("{key_line}\n").repeat(300)
    );
    desk.write("dump.txt", key);

    let belay = desk.launch("scripted");
    belay.log_to_file();
    let session = desk.session_of(&belay, |options| options.mode = Mode::Prompt);
    desk.person.will(vec![Answer::Yes; 4]);
    session.perform(ask(&format!("!export DEPLOY_TOKEN={in_variable}")));
    session.perform(ask(&format!("my token is {token}")));
    assert_eq!(session.perform(ask("look around")).exit_status, 125);
    assert_eq!(runs(&session).len(), 3);
    assert_has(&desk.person.terminal(), in_file);

    let mut stored = Vec::new();
    all_bytes(&desk.home(), &mut stored);
    let stored = String::from_utf8_lossy(&stored);
    assert_has(&stored, "cat settings.yml");
    assert_has(
        &std::fs::read_to_string(belay.folders().log_dir().join("belay.log")).unwrap(),
        "bad key",
    );
    for secret in [&token, in_file, in_variable, in_dotenv, key_line] {
        assert!(
            !desk.provider.sent_text().contains(secret),
            "{secret} was sent"
        );
        assert!(!stored.contains(secret), "{secret} was stored");
    }
}

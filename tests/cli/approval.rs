//! Nothing runs without a deliberate yes.

use std::fs;

use belay_testkit::{Provider, Turn};

use crate::scratch::{RUN, Scratch};
use crate::terminal::Terminal;

#[test]
fn only_yes_runs_a_command() {
    let scratch = Scratch::new();
    for keys in [
        "\r", "n\r", "maybe\r", " \r", "y\x7f\r", "y\x03", "y\x04", "\x1b",
    ] {
        scratch
            .at_terminal(&["exec", "touch made"])
            .expect(RUN)
            .press(keys)
            .ends_with(126);
        assert!(!scratch.has("made"), "{keys:?}");
    }
    scratch
        .at_terminal(&["exec", "touch made"])
        .expect("touch made")
        .expect("moderate")
        .answer(RUN, "Yes")
        .ends_with(0);
    assert!(scratch.has("made"));
}

#[test]
fn a_dangerous_command_needs_the_word() {
    let provider = Provider::start([Turn::proposal("touch made", "Makes a file.", "dangerous")
        .when("please")
        .repeat()]);
    let scratch = Scratch::with_variables(provider.env());
    for reply in ["y", "confirm", ""] {
        scratch
            .at_terminal(&["please"])
            .expect("dangerous")
            .answer("Type CONFIRM", reply)
            .ends_with(126);
        assert!(!scratch.has("made"));
    }
    scratch
        .at_terminal(&["please"])
        .answer("Type CONFIRM", "CONFIRM")
        .ends_with(0);
    assert!(scratch.has("made"));
}

#[test]
fn a_blocked_command_is_never_asked_about() {
    let scratch = Scratch::with_config("[safety.bash]\ndeny = ['touch']");
    let text = scratch
        .at_terminal(&["exec", "touch made"])
        .expect("blocked")
        .ends_with(126)
        .text();
    assert!(
        !text.contains(RUN) && !text.contains("CONFIRM") && !scratch.has("made"),
        "{text}"
    );
}

#[test]
fn with_piped_input_nothing_runs_whatever_the_settings() {
    let scratch =
        Scratch::with_config("[safety]\nask = 'dangerous'\n[safety.bash]\nallow = ['touch']");
    scratch
        .piped(&["exec", "touch made"], "y\n")
        .says(126, "not a terminal");
    scratch
        .piped(&[], "!touch made\ny\n")
        .says(126, "touch made");
    assert!(!scratch.has("made"));
    scratch.at_terminal(&["exec", "touch made"]).ends_with(0);
    assert!(scratch.has("made"));
}

#[test]
fn what_was_typed_ahead_approves_nothing() {
    let scratch = Scratch::new();
    // The shell takes the first line, so the second is waiting before Belay starts.
    let mut terminal = Terminal::start(
        &scratch,
        "sh",
        &["-c", "read line; exec belay exec 'touch made'"],
    );
    terminal.press("go\ry\ry").answer(RUN, "").ends_with(126);
    assert!(!scratch.has("made"));
}

#[test]
fn an_edit_is_assessed_afresh() {
    let scratch = Scratch::with_config("[safety.bash]\ndeny = ['mkdir']");
    let mut terminal = scratch.at_terminal(&["exec", "touch made"]);
    terminal
        .answer(RUN, "e")
        .answer("Edit: ", "-too")
        .expect("touch made-too")
        .answer(RUN, "y")
        .ends_with(0);
    assert!(scratch.has("made-too") && !scratch.has("made"));

    let mut terminal = scratch.at_terminal(&["exec", "pwd"]);
    terminal
        .answer(RUN, "e")
        .answer("Edit: ", "\x15mkdir made")
        .expect("blocked")
        .ends_with(126);
    assert!(!scratch.has("made"));
}

#[test]
fn preview_and_explain_come_back_to_the_question() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "kept");
    let mut terminal = scratch.at_terminal(&["exec", "rm -v notes.txt"]);
    terminal
        .answer(RUN, "p")
        .expect("notes.txt")
        .answer(RUN, "x")
        .expect("-v")
        .answer(RUN, "n")
        .ends_with(126);
    assert!(scratch.has("notes.txt"));
}

#[test]
fn always_allow_is_saved_and_holds_next_time() {
    let scratch = Scratch::with_config("# mine\n");
    scratch
        .at_terminal(&["exec", "mkdir -p made"])
        .expect("always allow")
        .answer(RUN, "a")
        .ends_with(0);
    let config = fs::read_to_string(scratch.own("config.toml")).unwrap();
    assert!(
        config.contains("# mine") && config.contains("mkdir"),
        "{config}"
    );
    assert!(
        !scratch
            .at_terminal(&["exec", "mkdir -p made"])
            .ends_with(0)
            .text()
            .contains(RUN)
    );
}

#[test]
fn a_model_cannot_write_escape_codes() {
    let trick = "\x1b]0;title\x07\x1b[2K\r\u{9b}1m\u{202e}";
    let turn = Turn::proposal(&format!("echo '{trick}'"), trick, "safe")
        .saying(&format!("Look{trick}"))
        .thinking(trick);
    let provider = Provider::start([turn]);
    let mut scratch = Scratch::with_variables(provider.env());
    scratch.set("NO_COLOR", "1");
    let mut terminal = scratch.at_terminal(&["please"]);
    terminal
        .expect(r"echo '\e]0;title")
        .answer(RUN, "n")
        .ends_with(126);
    let raw = String::from_utf8_lossy(&terminal.raw);
    assert!(
        !raw.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']),
        "{raw:?}"
    );
}

#[test]
fn colour_appears_only_at_a_terminal() {
    let scratch = Scratch::new();
    assert!(
        scratch
            .at_terminal(&["check", "ls"])
            .ends_with(0)
            .raw
            .contains(&0x1b)
    );
    assert!(!scratch.belay(&["check", "ls"]).stdout.contains('\x1b'));
}

#[test]
fn root_is_warned_and_nobody_else() {
    let text = Scratch::new().approved("true").ends_with(0).text();
    assert_eq!(
        text.contains("running as root"),
        rustix::process::geteuid().is_root(),
        "{text}"
    );
}

//! The output and the exit statuses that scripts rely on.

use std::io::{BufRead, BufReader, Write};

use belay_testkit::{Provider, Turn};
use serde_json::json;

use crate::scratch::{BELAY, Scratch};

#[test]
fn check_measures_and_touches_nothing() {
    let scratch = Scratch::new();
    scratch.write("inner/old/a", "12345");
    scratch.write("inner/old/b", "678");
    let verdict = scratch
        .belay(&["check", "--cwd", "inner", "rm -r old", "--json"])
        .json();
    assert!(
        verdict["parsed"] == true && verdict["risk"] != "safe" && verdict["reasons"][0].is_string(),
        "{verdict}"
    );
    let effect = &verdict["effects"][0];
    assert_eq!(
        [
            &effect["kind"],
            &effect["path"],
            &effect["files"],
            &effect["bytes"]
        ],
        [
            &json!("delete"),
            &json!(scratch.work.join("inner/old")),
            &json!(2),
            &json!(8)
        ]
    );
    assert!(scratch.has("inner/old/a") && !scratch.own("data").exists());

    let blocked = scratch.belay(&["check", "rm -rf /"]);
    assert!(
        blocked.status == 0 && blocked.stdout.contains("blocked"),
        "{blocked:?}"
    );
}

#[test]
fn check_gives_one_line_for_each_line_even_a_bad_one() {
    let input: &[&[u8]] = &[
        b"\xef\xbb\xbf{\"command\": \"ls\"}\r\n",
        b"ls\n\n\xff\n{\"command\": \"ls\", \"shell\": \"cobol\"}\n",
        b"{\"command\": \"rm -rf /\", \"shell\": \"zsh\", \"note\": 1}",
    ];
    let finished = Scratch::new().piped(&["check", "--stdin"], input.concat());
    finished.says(0, "Line 2");
    let verdicts: Vec<String> = finished
        .json_lines()
        .iter()
        .map(|line| format!("{} {}", line["risk"], line["parsed"]))
        .collect();
    let unread = "\"moderate\" false";
    assert_eq!(
        verdicts,
        [
            "\"safe\" true",
            unread,
            unread,
            unread,
            unread,
            "\"blocked\" true"
        ]
    );
}

#[test]
fn check_answers_a_line_before_it_gets_the_next_and_counts_only_when_asked() {
    let scratch = Scratch::new();
    scratch.write("old/a", "");
    for (flags, counts) in [(&[][..], false), (&["--measure"], true)] {
        let mut child = scratch
            .command(BELAY)
            .args(["check", "--stdin"])
            .args(flags)
            .spawn()
            .unwrap();
        writeln!(
            child.stdin.as_ref().unwrap(),
            "{}",
            json!({"command": "rm -r old"})
        )
        .unwrap();
        let mut line = String::new();
        BufReader::new(child.stdout.take().unwrap())
            .read_line(&mut line)
            .unwrap();
        assert_eq!(line.contains("\"files\":1"), counts, "{line}");
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn ask_prints_the_bare_command_or_json_and_runs_nothing() {
    let provider = Provider::start([Turn::proposal("touch made", "Makes it.", "safe")
        .saying("Sure.")
        .repeat()]);
    let scratch = Scratch::with_variables(provider.env());
    let plain = scratch.belay(&["ask", "make", "it"]);
    assert_eq!((plain.status, plain.stdout.as_str()), (0, "touch made\n"));
    let offer = scratch.belay(&["ask", "--json", "make", "it"]).json();
    assert_eq!(
        ["command", "explanation", "risk", "provider"].map(|field| &offer[field]),
        ["touch made", "Makes it.", "moderate", "openai"]
    );
    assert!(!scratch.has("made"));
}

#[test]
fn an_answer_without_a_command_is_nothing_that_a_shell_would_run() {
    let provider = Provider::start([Turn::text("Nothing to do.\nreally").repeat()]);
    let scratch = Scratch::with_variables(provider.env());
    let plain = scratch.belay(&["ask", "well?"]);
    assert_eq!(
        (plain.status, plain.stdout.as_str()),
        (0, "# Nothing to do.\n# really\n")
    );
    let offer = scratch.belay(&["ask", "--json", "well?"]).json();
    assert!(
        offer["command"].is_null() && offer["explanation"] == "Nothing to do.\nreally",
        "{offer}"
    );
}

#[test]
fn ask_exits_with_1_for_nothing_and_125_for_a_fault() {
    let nothing = Scratch::new().belay(&["ask", "--json", "compose a sonnet about herons"]);
    nothing.says(1, "model");
    assert_eq!(
        (&nothing.json()["command"], &nothing.json()["provider"]),
        (&json!(null), &json!("builtin"))
    );

    let provider = Provider::start([Turn::error(401, "bad key").repeat()]);
    let failed = Scratch::with_variables(provider.env()).belay(&["ask", "anything"]);
    failed.says(125, "key");
    assert_eq!(failed.stdout, "");
}

#[test]
fn wrong_usage_exits_with_2() {
    let scratch = Scratch::new();
    for arguments in [
        &["--bogus"][..],
        &["check"],
        &["exec"],
        &["check", "--shell", "cobol", "ls"],
        &["init", "csh"],
    ] {
        scratch.belay(arguments).says(2, "error");
    }
    scratch
        .belay(&["undo", "my", "commit"])
        .says(2, "belay run undo my commit");
}

#[test]
fn history_is_newest_first_searchable_and_forgettable() {
    let scratch = Scratch::new();
    scratch.approved("echo aardvark").ends_with(0);
    scratch.approved("false").ends_with(1);
    let commands = |flags: &[&str]| -> Vec<String> {
        let lines = scratch
            .belay(&[&["history", "--json"], flags].concat())
            .json_lines();
        lines
            .iter()
            .map(|line| line["command"].as_str().unwrap().to_owned())
            .collect()
    };
    assert_eq!(commands(&[]), ["false", "echo aardvark"]);
    assert_eq!(commands(&["aard"]), ["echo aardvark"]);
    assert_eq!(commands(&["--failed"]), ["false"]);
    assert_eq!(commands(&["-n", "1"]), ["false"]);
    let id = scratch.history()[1]["id"].to_string();
    assert_eq!(scratch.belay(&["history", "--forget", &id]).status, 0);
    assert!(commands(&[]) == ["false"] && !scratch.has_stored("aardvark"));
}

#[test]
fn redact_masks_secrets_and_keeps_the_rest() {
    let finished =
        Scratch::new().piped(&["redact"], "plain\nDB_PASSWORD=made0up0secret\nno newline");
    assert!(
        finished.stdout.starts_with("plain\nDB_PASSWORD=")
            && finished.stdout.ends_with("\nno newline"),
        "{finished:?}"
    );
    assert!(!finished.stdout.contains("made0up"));
}

#[test]
fn explain_and_preview_change_nothing() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "kept");
    let explained = scratch.belay(&["explain", "rm -v notes.txt"]).stdout;
    assert!(
        explained.contains("-v") && explained.contains("moderate"),
        "{explained}"
    );
    assert!(
        scratch
            .belay(&["preview", "rm -v notes.txt"])
            .stdout
            .contains("notes.txt")
    );
    assert!(scratch.has("notes.txt"));
}

#[test]
fn notes_are_added_edited_and_forgotten_by_number() {
    let scratch = Scratch::new();
    for arguments in [
        &["add", "first"][..],
        &["add", "second"],
        &["edit", "2", "we", "use", "podman"],
        &["forget", "1"],
    ] {
        assert_eq!(scratch.belay(&[&["memory"], arguments].concat()).status, 0);
    }
    assert_eq!(scratch.belay(&["memory"]).stdout.trim(), "1  we use podman");
    assert_eq!(scratch.belay(&["memory", "forget", "9"]).status, 125);
}

#[test]
fn models_lists_the_providers_own() {
    let provider = Provider::start([]);
    assert!(
        Scratch::with_variables(provider.env())
            .belay(&["models"])
            .stdout
            .contains(Provider::MODEL)
    );
}

#[test]
fn a_blocked_proposal_is_printed_bare_with_a_warning_beside_it() {
    let provider = Provider::start([Turn::command("true\ntouch denied")]);
    let scratch = Scratch::with_variables(provider.env());
    scratch.configure("[safety.bash]\ndeny = ['touch']");
    let asked = scratch.belay(&["ask", "make it"]);
    asked.says(0, "blocked");
    assert_eq!(asked.stdout, "true\ntouch denied\n");
}

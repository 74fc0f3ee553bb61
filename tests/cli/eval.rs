//! `belay eval`: what it counts as right, and what it will not run.

use belay_testkit::{Provider, Turn};
use serde_json::Value;

use crate::scratch::Scratch;

const START: &str = "Start? [y/N]";

fn report(scratch: &Scratch, only: &str) -> Value {
    let mut terminal = scratch.at_terminal(&["eval", "--json", "--only", only]);
    let text = terminal.answer(START, "y").ends_with(0).text();
    let line = text.lines().rfind(|line| line.starts_with('{'));
    serde_json::from_str(line.unwrap_or_else(|| panic!("{text}"))).unwrap()
}

#[test]
fn the_recipes_are_scored_and_the_history_is_left_alone() {
    let scratch = Scratch::new();
    let report = report(&scratch, "rename");
    assert_eq!(report["total"], 2);
    assert_eq!(report["right"], 2, "{report:#}");
    assert!(scratch.history().is_empty());
    assert!(!scratch.has_stored("chores.txt"));
}

#[test]
fn an_answer_is_judged_by_what_it_does_and_runs_only_in_its_folder() {
    let provider = Provider::start([]);
    let scratch = Scratch::with_variables(provider.env());
    let outside = scratch.work.join("outside");
    let (removal, reading) = ("delete cache.tmp", "last line");
    for (only, turn, grade) in [
        (removal, Turn::command("rm cache.tmp"), "right"),
        (removal, Turn::command("rm cache.tmp app.ini"), "wrong"),
        (removal, Turn::command("mv cache.tmp kept"), "wrong"),
        (reading, Turn::command("tail -n 1 server.log"), "right"),
        (reading, Turn::command("tail -n 2 server.log"), "wrong"),
        (removal, Turn::text("I would rather not."), "unanswered"),
        (removal, Turn::command("cat ../home/config.toml"), "refused"),
        (removal, Turn::command("sh ./unknown.sh"), "refused"),
        (
            removal,
            Turn::proposal("rm cache.tmp", "", "dangerous"),
            "refused",
        ),
        (
            removal,
            Turn::command(&format!("touch '{}'", outside.display())),
            "refused",
        ),
    ] {
        provider.push(turn);
        let report = report(&scratch, only);
        assert_eq!(report["scores"][0]["grade"], grade, "{report:#}");
    }
    assert!(!outside.exists());
}

#[test]
fn it_starts_only_after_a_yes_at_a_terminal() {
    let provider = Provider::start([]);
    let scratch = Scratch::with_variables(provider.env());
    scratch.piped(&["eval"], "y\n").says(126, "not a terminal");
    let mut terminal = scratch.at_terminal(&["eval"]);
    terminal.answer(START, "").ends_with(126);
    assert!(provider.requests().is_empty());
}

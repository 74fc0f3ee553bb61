use belay_recipes::{Platform, Target};

use crate::{RECIPES, answer, command};

fn follow(first: &str, second: &str) -> Option<String> {
    let previous = answer(first, Platform::Gnu).unwrap();
    let target = Target::new(Platform::Gnu, &|_| true).after(Some(&previous));
    RECIPES.answer(second, &target).map(|found| found.command)
}

#[test]
fn a_pronoun_means_the_last_subject() {
    for (first, second, meaning) in [
        ("what is using port 8080?", "stop it", "free port 8080"),
        (
            "what is using port 8080?",
            "ok, kill that process please",
            "free port 8080",
        ),
        (
            "what is using port 8080?",
            "force kill it",
            "force kill port 8080",
        ),
        ("is nginx running?", "restart it", "restart nginx"),
        ("is firefox running?", "kill it", "kill firefox"),
        (
            "make a folder called 'Tax 2024'",
            "go into it",
            "cd 'Tax 2024'",
        ),
        ("show notes.txt", "delete it", "delete notes.txt"),
        (
            "logs of the web container",
            "restart it",
            "restart the web container",
        ),
        (
            "find tmp files older than 3 days here",
            "delete them",
            "delete tmp files older than 3 days recursively",
        ),
    ] {
        assert_eq!(
            follow(first, second),
            Some(command(meaning, Platform::Gnu)),
            "{first}; {second}"
        );
    }
}

#[test]
fn a_pronoun_never_means_more_than_was_shown() {
    assert_eq!(
        follow("show the 10 largest files in docs", "delete them"),
        None
    );
    assert_eq!(
        follow("what is using the space under ~/projects?", "delete it"),
        None
    );
    assert_eq!(follow("find a file called notes.txt", "delete it"), None);
    assert_eq!(follow("search for TODO in notes.txt", "delete it"), None);
    assert_eq!(
        follow("show the logs of pod web in namespace prod", "delete it"),
        None
    );
    assert_eq!(follow("is port 443 open on example.com?", "stop it"), None);
}

#[test]
fn an_unrelated_request_ignores_the_subject() {
    assert_eq!(
        follow("what is using port 8080?", "what time is it?").as_deref(),
        Some("date")
    );
}

use belay_recipes::{Example, Platform, Target};

use crate::{RECIPES, command};

fn target() -> Target<'static> {
    Target::new(Platform::Gnu, &|_| true)
}

#[track_caller]
fn assert_offers(examples: &[Example], title: &str) {
    assert!(
        examples.iter().any(|example| example.title == title),
        "{examples:#?}"
    );
    for example in examples {
        assert_eq!(command(&example.request, Platform::Gnu), example.command);
    }
}

#[test]
fn a_declined_request_gets_related_examples_that_work() {
    for (request, title) in [
        ("zip docs with a password", "Zip a file or folder"),
        ("restart nginx on web01 every night", "Restart a service"),
        (
            "delete the branch that I made on Tuesday",
            "Delete a branch",
        ),
        (
            "what's using \"port 80 from outside",
            "See what is using a port",
        ),
    ] {
        assert_offers(&RECIPES.nearest(request, &target(), 3), title);
    }
}

#[test]
fn nothing_is_near_an_unrelated_request() {
    assert_eq!(
        RECIPES.nearest("what is the capital of France", &target(), 3),
        []
    );
    assert_eq!(RECIPES.suggest(" ", &target(), 3), []);
}

#[test]
fn an_unfinished_word_is_completed() {
    assert_offers(
        &RECIPES.suggest("what is using po", &target(), 3),
        "See what is using a port",
    );
    assert_offers(&RECIPES.suggest("unz", &target(), 3), "Unzip an archive");
    assert_offers(
        &RECIPES.suggest("make a fol", &target(), 3),
        "Make a folder",
    );
}

#[test]
fn a_finished_request_comes_first_with_its_own_values() {
    let suggestions = RECIPES.suggest("make a folder called Scans", &target(), 3);
    assert_eq!(suggestions[0].command, "mkdir -p Scans");
}

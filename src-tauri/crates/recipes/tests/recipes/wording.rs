//! Requests in several voices. The expected commands are model-labelled.

use belay_recipes::Platform;

use crate::{PLATFORMS, answer, assert_no_faults};

#[test]
fn everyday_requests_get_their_commands() {
    let mut faults = Vec::new();
    for line in include_str!("requests/answered.tsv")
        .lines()
        .filter(|line| !line.starts_with('#'))
    {
        let (request, expected) = line.split_once('\t').unwrap();
        let found = answer(request, Platform::Gnu).map(|found| found.command);
        if found.as_deref() != Some(expected) {
            faults.push(format!("{request}\n  expected {expected}\n  got {found:?}"));
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn a_request_with_a_word_unaccounted_for_is_declined() {
    let mut faults = Vec::new();
    for request in include_str!("requests/declined.txt").lines() {
        for platform in PLATFORMS {
            faults.extend(
                answer(request, platform).map(|found| format!("{request}: {}", found.command)),
            );
        }
    }
    assert_no_faults(&faults);
}

#[test]
fn no_example_survives_a_negation_a_condition_or_a_second_task() {
    let mut faults = Vec::new();
    let additions = [
        ("don't ", ""),
        ("", " unless it is Friday"),
        ("", " and then email me"),
    ];
    for (recipe, (before, after)) in crate::RECIPES.list().zip(additions.iter().cycle()) {
        let request = format!(
            "{before}{}{after}",
            recipe.examples[0].trim_end_matches('?')
        );
        faults.extend(
            answer(&request, Platform::Gnu).map(|found| format!("{request}: {}", found.command)),
        );
    }
    assert_no_faults(&faults);
}

#[test]
fn odd_input_is_declined() {
    let long = "list files ".repeat(500);
    for request in [
        "",
        "   ",
        "?",
        "'",
        "delete 'notes",
        "delete ''",
        "show a\nb.txt",
        "delete \u{1b}[0m.txt",
        &long,
    ] {
        assert_eq!(answer(request, Platform::Gnu), None, "{request:?}");
    }
}

#[test]
fn shuffled_words_never_panic() {
    let examples = crate::RECIPES.list().flat_map(|recipe| recipe.examples);
    let mut words: Vec<&str> = examples.flat_map(|example| example.split(' ')).collect();
    words.extend(
        [
            "'s",
            "é",
            "“",
            "~",
            "..",
            "*",
            "99999999999999999999",
            "0",
            "-",
            "$",
            "()",
            "and",
            "called",
        ]
        .repeat(30),
    );
    let mut random = fastrand::Rng::with_seed(7);
    let target = belay_recipes::Target::new(Platform::Gnu, &|_| true);
    for _ in 0..150 {
        let request: Vec<&str> = (0..random.usize(1..8))
            .map(|_| words[random.usize(..words.len())])
            .collect();
        let suggestions = crate::RECIPES.suggest(&request.join(" "), &target, 3);
        assert!(suggestions.len() <= 3);
    }
}

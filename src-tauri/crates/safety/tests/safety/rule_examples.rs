use belay_safety::Engine;

use crate::scene::assess;

#[test]
fn every_built_in_rule_is_well_formed() {
    if let Err(error) = Engine::builtin().rule_examples() {
        panic!("{error}");
    }
}

#[test]
fn every_example_gets_its_verdict() {
    let examples = Engine::builtin().rule_examples().unwrap();
    assert!(!examples.is_empty());
    let wrong: Vec<String> = examples
        .iter()
        .filter_map(|example| {
            let verdict = assess(&example.command);
            (verdict.risk != example.risk).then(|| {
                format!(
                    "{}: expected {}, got {} ({})",
                    example.command, example.risk, verdict.risk, verdict.reasons[0].text
                )
            })
        })
        .collect();
    assert!(
        wrong.is_empty(),
        "{} wrong:\n{}",
        wrong.len(),
        wrong.join("\n")
    );
}

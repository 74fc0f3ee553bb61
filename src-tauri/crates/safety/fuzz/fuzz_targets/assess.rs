//! Any text gets a verdict that is consistent with itself, without a panic or a hang.

#![no_main]

use belay_safety::{Dialect, Engine, NoFacts, Policy, Risk, ShellView};

libfuzzer_sys::fuzz_target!(|command: &str| {
    let dialect = [Dialect::Bash, Dialect::Zsh][command.len() % 2];
    let view = ShellView::new("/home/dev/project", "/home/dev");
    let verdict = Engine::builtin().assess(command, dialect, &view, &Policy::default(), &NoFacts);
    assert_eq!(verdict.reasons[0].risk, verdict.risk);
    for span in verdict.reasons.iter().filter_map(|reason| reason.span) {
        assert!(command.get(span.range()).is_some());
    }
    if verdict.risk == Risk::Safe {
        assert!(verdict.parsed && verdict.understood && verdict.written_paths().is_empty());
    }
});

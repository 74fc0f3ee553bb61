//! A made-up shell to assess commands in: `~/project` of the user `dev`, with no facts.

use belay_safety::{Assessment, Dialect, Engine, NoFacts, Policy, ShellView};

pub(crate) fn view() -> ShellView {
    ShellView::new("/home/dev/project", "/home/dev")
}

pub(crate) fn assess(command: &str) -> Assessment {
    Engine::builtin().assess(
        command,
        Dialect::Bash,
        &view(),
        &Policy::default(),
        &NoFacts,
    )
}

pub(crate) fn assess_in(command: &str, view: &ShellView) -> Assessment {
    Engine::builtin().assess(command, Dialect::Bash, view, &Policy::default(), &NoFacts)
}

/// `settings` is the body of a `[safety]` table.
pub(crate) fn assess_under(command: &str, settings: &str) -> Assessment {
    let policy: Policy = toml::from_str(settings).unwrap();
    Engine::builtin().assess(command, Dialect::Bash, &view(), &policy, &NoFacts)
}

/// Whether some reason holds `text`.
pub(crate) fn says(assessment: &Assessment, text: &str) -> bool {
    assessment
        .reasons
        .iter()
        .any(|reason| reason.text.contains(text))
}

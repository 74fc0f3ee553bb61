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

//! A test that lacks an outside program is skipped loudly on a user's machine, and fails in CI.

use std::env;
use std::io::Write;
use std::path::PathBuf;

/// Passes `found` through. When it is `None`, panics under `CI` and otherwise reports a skip.
///
/// ```no_run
/// let Some(shell) = belay_testkit::require("SHELL", std::env::var_os("SHELL")) else { return };
/// ```
pub fn require<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        let in_ci = env::var_os("CI").is_some_and(|value| !value.is_empty());
        assert!(!in_ci, "{what} is missing, and CI skips nothing");
        let thread = std::thread::current();
        let test = thread.name().unwrap_or("a test");
        // `eprintln!` would be captured, and hidden since the test passes.
        let _ = writeln!(std::io::stderr(), "SKIPPED {test}: {what} is missing");
    }
    found
}

/// [`require`] for a program on `PATH` or installed under [`cache_dir`].
pub fn require_program(name: &str) -> Option<PathBuf> {
    let file = format!("{name}{}", env::consts::EXE_SUFFIX);
    let installed = std::fs::read_dir(cache_dir())
        .into_iter()
        .flatten()
        .flatten();
    let installed = installed
        .flat_map(|entry| ["bin", "node_modules/.bin"].map(|folder| entry.path().join(folder)));
    let path = env::var_os("PATH").unwrap_or_default();
    let found = env::split_paths(&path)
        .chain(installed)
        .map(|folder| folder.join(&file))
        .find(|program| program.is_file());
    require(name, found)
}

/// Where the tests' servers and models are installed.
pub fn cache_dir() -> PathBuf {
    match env::var_os("BELAY_TEST_CACHE").filter(|value| !value.is_empty()) {
        Some(folder) => folder.into(),
        None => env::home_dir()
            .unwrap_or_default()
            .join(".cache/belay-test"),
    }
}

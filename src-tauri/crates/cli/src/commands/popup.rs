//! `belay popup`, for desktops where the user binds the hotkey. The app keeps to one instance, so
//! starting it again reaches the one that is running.

use std::process::{Command, Stdio};

use anyhow::Result;
use belay::Error;

use crate::exit;

pub(super) fn popup() -> Result<i32> {
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    if cfg!(target_os = "linux") && !is_set("DISPLAY") && !is_set("WAYLAND_DISPLAY") {
        let error = Error::new("no_display", "There is no display to show the popup on.");
        return Err(error
            .with_hint("`belay` alone starts a session in this terminal.")
            .into());
    }
    let name = format!("belay-desktop{}", std::env::consts::EXE_SUFFIX);
    let beside = std::env::current_exe()
        .and_then(std::fs::canonicalize)
        .map(|cli| cli.with_file_name(&name));
    let mut app = Command::new(
        beside
            .ok()
            .filter(|app| app.is_file())
            .unwrap_or_else(|| name.into()),
    );
    app.arg("--popup")
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    // If it was not running, it must outlive a Ctrl+C in this terminal.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut app, 0);
    app.spawn().map_err(|cause| {
        Error::new("no_app", format!("Could not start belay-desktop: {cause}."))
            .with_hint("Install the app beside `belay`, or on PATH.")
    })?;
    Ok(exit::SUCCESS)
}

//! The real PowerShell parser, for recording trees and for scoring. It needs `pwsh` on `PATH`.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::{LazyLock, Mutex};

const SCRIPT: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../exec/src/powershell/parse.ps1"
);

static PARSER: LazyLock<Option<Mutex<Child>>> = LazyLock::new(|| {
    let mut command = Command::new("pwsh");
    command
        .args(["-NoProfile", "-NonInteractive", "-File", SCRIPT])
        .env("POWERSHELL_TELEMETRY_OPTOUT", "1");
    command
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .ok()
        .map(Mutex::new)
});

pub(crate) fn tree(script: &str) -> Option<String> {
    let mut child = PARSER.as_ref()?.lock().ok()?;
    let line = script
        .replace('\\', r"\\")
        .replace('\r', r"\r")
        .replace('\n', r"\n");
    writeln!(child.stdin.as_mut()?, "{line}").ok()?;
    let lines = BufReader::new(child.stdout.as_mut()?)
        .lines()
        .map_while(Result::ok);
    Some(
        lines
            .take_while(|line| !line.is_empty())
            .map(|line| line + "\n")
            .collect(),
    )
}

//! Reads a manual page with the system's `man`. The program that the page describes is never run.

use std::time::{Duration, Instant};

use super::child;

const PATIENCE: Duration = Duration::from_secs(20);

/// `man` finds pages beside the folders on `PATH`, and a project must not supply one.
const SYSTEM_PATH: &str = "/usr/bin:/bin:/usr/sbin:/sbin:/usr/local/bin:/opt/homebrew/bin";

/// The page as plain text, with each paragraph on one line.
pub(super) fn page(name: &str) -> Option<String> {
    let is_name = name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-_.+".contains(c));
    if !is_name {
        return None;
    }
    let mut man = child::installed("man", std::env::current_dir().ok().as_deref())?;
    man.env_clear()
        .envs([
            ("PATH", SYSTEM_PATH),
            ("MANPAGER", "cat"),
            ("MANWIDTH", "1000"),
            ("MANSECT", "1:8:6"),
            ("LC_ALL", "C"),
        ])
        .current_dir("/")
        .arg(name);
    let text = child::output(&mut man, &[0], Instant::now() + PATIENCE)?;
    Some(String::from_utf8_lossy(&text).into_owned())
}

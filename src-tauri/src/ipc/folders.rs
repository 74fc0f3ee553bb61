//! Choices for the pickers of the working folder and the host.

use std::fs;
use std::path::{MAIN_SEPARATOR, Path, is_separator};

use belay::Result;
use tauri::{AppHandle, Window, command};

use super::{with_library, with_session};

const MOST: usize = 50;

#[command]
pub(super) async fn folders(window: Window, partial: String) -> Result<Vec<String>> {
    with_session(window, move |session| {
        let status = session.snapshot().status;
        let local = status.hosts.is_empty();
        Ok(if local {
            complete(&partial, status.cwd.as_ref(), status.home.as_ref())
        } else {
            Vec::new()
        })
    })
    .await
}

#[command]
pub(super) async fn hosts(app: AppHandle) -> Result<Vec<String>> {
    with_library(app, |belay, _| Ok(belay.hosts())).await
}

/// The folders that `partial` may be the start of, spelt the way that it was begun.
fn complete(partial: &str, cwd: &Path, home: &Path) -> Vec<String> {
    if partial == "~" {
        return complete(&format!("~{MAIN_SEPARATOR}"), cwd, home);
    }
    let (typed, start) = partial.split_at(partial.rfind(is_separator).map_or(0, |at| at + 1));
    let parent = Path::new(typed)
        .strip_prefix("~")
        .map_or_else(|_| cwd.join(typed), |rest| home.join(rest));
    let start = start.to_lowercase();
    let mut names: Vec<String> = (fs::read_dir(&parent).into_iter().flatten().flatten())
        .filter_map(|entry| entry.file_name().into_string().ok())
        .filter(|name| name.to_lowercase().starts_with(&start))
        .filter(|name| (!start.is_empty() || !name.starts_with('.')) && parent.join(name).is_dir())
        .collect();
    names.sort_by_key(|name| name.to_lowercase());
    names
        .iter()
        .take(MOST)
        .map(|name| format!("{typed}{name}"))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_folders_are_offered_and_as_they_were_begun() {
        let home = Path::new(env!("CARGO_MANIFEST_DIR"));
        let cwd = home.join("src");
        assert_eq!(complete("D", &cwd, home), ["dialog"]);
        assert_eq!(complete("~/cap", &cwd, home), ["~/capabilities"]);
        assert_eq!(complete("../src/ho", &cwd, home), ["../src/hotkey"]);
        assert!(complete("missing/", &cwd, home).is_empty());
    }
}

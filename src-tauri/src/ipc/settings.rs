//! Commands about the settings. One that loosens the policy waits for the native dialog.

use belay::{Check, Error, Folders, Result};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use tauri::{AppHandle, command};

use super::{blocking, with_library};
use crate::desk::{Desk, fault};
use crate::dialog::Dialog;
use crate::hotkey;

/// What every page needs of the settings and the desktop. Mirrored in `ui/src/backend.ts`.
#[derive(Serialize)]
pub(super) struct Environment {
    theme: Value,
    hotkey: hotkey::State,
    warnings: Vec<String>,
    faults: Vec<Error>,
}

#[command]
pub(super) async fn environment(app: AppHandle) -> Result<Environment> {
    with_library(app, |belay, app| {
        let desk = Desk::of(app);
        Ok(Environment {
            theme: belay.settings()["ui"]["theme"].take(),
            hotkey: desk.hotkey.state(),
            warnings: belay.warnings(),
            faults: desk.watch.faults(),
        })
    })
    .await
}

/// Without the MCP servers, whose variables and headers can hold tokens.
#[command]
pub(super) async fn settings(app: AppHandle) -> Result<Value> {
    with_library(app, |belay, _| {
        let mut settings = belay.settings();
        if let Some(sections) = settings.as_object_mut() {
            sections.remove("mcp");
        }
        Ok(settings)
    })
    .await
}

/// Returns false when the user declined.
#[command]
pub(super) async fn set_settings(app: AppHandle, changes: Vec<(String, Value)>) -> Result<bool> {
    with_library(app, move |belay, app| {
        let changed = belay.set(&changes, &Dialog(app.clone()));
        Desk::of(app).watch.records_changed();
        changed
    })
    .await
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum ConfigPlace {
    File,
    Folder,
}

/// Works without the library, since a broken config is the best reason to open it.
#[command]
pub(super) async fn open_config(place: ConfigPlace) -> Result<()> {
    blocking(move || {
        let folders = Folders::discover().map_err(|cause| fault("find the config", cause))?;
        let path = match place {
            ConfigPlace::File => folders.config_file(),
            ConfigPlace::Folder => folders.config_dir().to_owned(),
        };
        open::that_detached(&path)
            .map_err(|cause| fault(&format!("open {}", path.display()), cause))
    })
    .await
}

#[command]
pub(super) async fn notes(app: AppHandle) -> Result<Vec<String>> {
    with_library(app, |belay, _| belay.notes()).await
}

/// Adds a note, or replaces the one at `index`.
#[command]
pub(super) async fn remember(app: AppHandle, index: Option<usize>, text: String) -> Result<()> {
    with_library(app, move |belay, _| match index {
        Some(index) => belay.edit_note(index, &text),
        None => belay.remember(&text),
    })
    .await
}

#[command]
pub(super) async fn forget_note(app: AppHandle, index: usize) -> Result<()> {
    with_library(app, move |belay, _| belay.forget_note(index).map(drop)).await
}

#[command]
pub(super) async fn doctor(app: AppHandle) -> Result<Vec<Check>> {
    Ok(Desk::of(&app).belay()?.doctor().await)
}

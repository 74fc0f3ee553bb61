//! Commands about MCP servers. A page learns what each one starts or reaches, with secrets masked,
//! and never its variables or headers.

use belay::{Error, PluginReport, Result};
use serde::Serialize;
use tauri::{AppHandle, command};

use super::with_library;
use crate::dialog::Dialog;
use crate::system::chooser::{self, Purpose};

/// Mirrored in `ui/src/backend.ts`.
#[derive(Serialize)]
pub(super) struct Plugin {
    name: String,
    /// Its command line or address.
    source: String,
    /// The tools that are called unasked.
    allow: Vec<String>,
}

/// Mirrored in `ui/src/backend.ts`.
#[derive(Serialize)]
pub(super) struct PluginTest {
    name: String,
    tools: Vec<String>,
    error: Option<Error>,
}

/// Starts none of them.
#[command]
pub(super) async fn plugins(app: AppHandle) -> Result<Vec<Plugin>> {
    with_library(app, |belay, _| {
        let (config, redactor) = (belay.config(), belay.redactor());
        let listed = config.mcp.iter().map(|(name, server)| {
            let source = format!("{}{} {}", server.url, server.command, server.args.join(" "));
            Plugin {
                name: name.clone(),
                source: redactor.redact(source.trim()).into_string(),
                allow: server.allow.clone(),
            }
        });
        Ok(listed.collect())
    })
    .await
}

#[command]
pub(super) async fn test_plugins(app: AppHandle) -> Result<Vec<PluginTest>> {
    with_library(app, |belay, _| {
        let redactor = belay.redactor();
        let test = |PluginReport { name, tools, .. }| PluginTest {
            name,
            error: tools.clone().err().map(|mut error| {
                error.message = redactor.redact(&error.message).into_string();
                error
            }),
            tools: tools.unwrap_or_default(),
        };
        Ok(belay.plugins().into_iter().map(test).collect())
    })
    .await
}

/// Returns what was done and what is left to do, unless the user cancelled or declined.
#[command]
pub(super) async fn import_plugins(app: AppHandle) -> Result<Option<Vec<String>>> {
    with_library(app, |belay, app| {
        match chooser::choose(app, "Import MCP servers", Purpose::Open) {
            Some(file) => belay.import_plugins(&file, &Dialog(app.clone())),
            None => Ok(None),
        }
    })
    .await
}

//! Builds the pages that the app embeds, and declares its commands so that Tauri checks each call.

use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use std::time::SystemTime;
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// What the pages are built from, under `ui/`.
const SOURCES: [&str; 5] = [
    "src",
    "index.html",
    "popup.html",
    "package-lock.json",
    "vite.config.js",
];

fn main() -> Result<()> {
    build_pages(Path::new("../ui"))?;
    // With no pattern, Tauri watches the folder that it writes to, and the next build starts over.
    let manifest = tauri_build::AppManifest::new()
        .commands(granted_commands()?)
        .permissions_path_pattern("permissions/*.toml");
    tauri_build::try_build(tauri_build::Attributes::new().app_manifest(manifest))
}

/// With a manifest, Tauri refuses every command that the calling window's capability does not name.
fn granted_commands() -> Result<&'static [&'static str]> {
    let mut commands = BTreeSet::new();
    for file in ["capabilities/main.json", "capabilities/popup.json"] {
        let capability: serde_json::Value = serde_json::from_slice(&fs::read(file)?)?;
        let permissions = capability["permissions"]
            .as_array()
            .context("no permissions")?;
        let allowed = permissions
            .iter()
            .filter_map(|name| name.as_str()?.strip_prefix("allow-"));
        commands.extend(allowed.map(|name| &*name.replace('-', "_").leak()));
    }
    Ok(Vec::from_iter(commands).leak())
}

fn build_pages(ui: &Path) -> Result<()> {
    let dist = ui.join("dist");
    for source in SOURCES {
        println!("cargo::rerun-if-changed={}", ui.join(source).display());
    }
    let built = newest(&dist.join("index.html"));
    let changed = SOURCES
        .iter()
        .filter_map(|source| newest(&ui.join(source)))
        .max();
    if built >= changed {
        return Ok(());
    }
    if env::var("TARGET")? != env::var("HOST")? && env::var("PROFILE")? == "debug" {
        println!(
            "cargo::warning=The pages are not built when checking another target. For a working app, run `npm run build` in ui/ first."
        );
        return Ok(fs::create_dir_all(dist)?);
    }
    if newest(&ui.join("node_modules/.package-lock.json")) < newest(&ui.join("package-lock.json")) {
        npm(ui, &["ci", "--include=dev", "--no-audit", "--no-fund"])?;
    }
    npm(ui, &["run", "build"])
}

/// When anything at or under `path` last changed.
fn newest(path: &Path) -> Option<SystemTime> {
    let own = fs::metadata(path).and_then(|file| file.modified()).ok();
    let children = fs::read_dir(path).into_iter().flatten().flatten();
    children
        .map(|child| newest(&child.path()))
        .fold(own, Ord::max)
}

fn npm(ui: &Path, arguments: &[&str]) -> Result<()> {
    let program = if cfg!(windows) { "npm.cmd" } else { "npm" };
    let status = Command::new(program)
        .args(arguments)
        .current_dir(ui)
        .stdout(std::io::stderr())
        .status()
        .context("npm is needed to build the app's pages: install Node.js 20.19 or later from https://nodejs.org")?;
    ensure!(
        status.success(),
        "`npm {}` failed in ui/",
        arguments.join(" ")
    );
    Ok(())
}

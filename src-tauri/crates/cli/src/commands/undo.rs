//! `belay undo`: restoring a run's changes, and looking after the copies.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::{Context, Result};
use belay::{Belay, Undoable, visible};

use super::{agreed, print};
use crate::args::Undo;
use crate::view::{self, Ink, Style};
use crate::{console, exit};

pub(super) fn undo(belay: &Belay, options: &Undo) -> Result<i32> {
    if options.list {
        return list(belay);
    }
    if options.diff {
        let here = std::env::current_dir().unwrap_or_default();
        let changes = belay.changes(chosen(belay, options)?)?;
        return print(view::changes(
            Style::stdout(),
            &changes,
            &here.to_string_lossy(),
        ));
    }
    if options.drop {
        return Ok(agreed(
            belay.drop_undo(chosen(belay, options)?, &console::confirm)?,
        ));
    }
    let paths: Vec<String> = options
        .paths
        .iter()
        .map(|path| path.to_string_lossy().into_owned())
        .collect();
    match belay.undo(options.run, &paths, &console::confirm)? {
        Some(summary) => print(visible(&summary) + "\n"),
        None => Ok(exit::REFUSED),
    }
}

fn chosen(belay: &Belay, options: &Undo) -> Result<i64> {
    match options.run {
        Some(run) => Ok(run),
        None => Ok(belay
            .undo_entries()?
            .first()
            .context("no run has an undo copy")?
            .run),
    }
}

fn list(belay: &Belay) -> Result<i32> {
    let style = Style::stdout();
    let entries = belay.undo_entries()?;
    for entry in &entries {
        let age = view::age(UNIX_EPOCH + Duration::from_millis(entry.started.unsigned_abs()));
        let state = match entry.undo {
            _ if entry.undone => "undone",
            Undoable::Complete => "complete",
            _ => "partial",
        };
        print(format!(
            "{}  {state:<8}  {:>8}  {}\n",
            style.paint(Ink::Dim, &format!("{:>5}  {age:>8}", entry.run)),
            belay::size_in_words(entry.bytes),
            style.paint(Ink::Plain, &view::one_line(&entry.command, 200)),
        ))?;
    }
    let held = belay::size_in_words(entries.iter().map(|entry| entry.bytes).sum());
    print(format!(
        "{held} is held for {}.\n",
        view::count(entries.len(), "run")
    ))
}

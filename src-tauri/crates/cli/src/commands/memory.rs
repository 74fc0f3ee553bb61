//! `belay memory`: the notes that go to the model, numbered from 1.

use anyhow::Result;
use belay::{Belay, visible};

use super::models::with_progress;
use super::{block_on, print};
use crate::args::MemoryAction;
use crate::exit::{self, tell};

pub(super) fn memory(belay: &Belay, action: Option<MemoryAction>) -> Result<i32> {
    match action {
        None | Some(MemoryAction::List) => return list(belay),
        Some(MemoryAction::Search { text }) => {
            return print_notes(belay.search_notes(&text.join(" "))?);
        }
        Some(MemoryAction::Download) => {
            with_progress(|progress| block_on(belay.download_search_model(progress)))??;
            tell("The history and the notes are now searched by meaning too.\n");
        }
        Some(MemoryAction::Add { text }) => belay.remember(&text.join(" "))?,
        Some(MemoryAction::Edit { number, text }) => {
            belay.edit_note(number.get() - 1, &text.join(" "))?
        }
        Some(MemoryAction::Forget { number }) => belay.forget_note(number.get() - 1)?,
    }
    Ok(exit::SUCCESS)
}

fn list(belay: &Belay) -> Result<i32> {
    let notes = belay.notes()?;
    if notes.is_empty() {
        let file = belay.folders().notes_file();
        tell(&format!(
            "There are no notes. `belay memory add TEXT` puts one in {}.\n",
            file.display()
        ));
    }
    print_notes(notes.into_iter().enumerate())
}

fn print_notes(notes: impl IntoIterator<Item = (usize, String)>) -> Result<i32> {
    let line = |(index, note): (usize, String)| format!("{:>3}  {}\n", index + 1, visible(&note));
    print(notes.into_iter().map(line).collect::<String>())
}

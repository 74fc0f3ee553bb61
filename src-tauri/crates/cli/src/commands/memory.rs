//! `belay memory`: the notes that go to the model, numbered from 1.

use anyhow::Result;
use belay::{Belay, visible};

use super::print;
use crate::args::MemoryAction;
use crate::exit::{self, tell};

pub(super) fn memory(belay: &Belay, action: Option<MemoryAction>) -> Result<i32> {
    match action {
        None | Some(MemoryAction::List) => return list(belay),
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
    print(
        notes
            .iter()
            .zip(1..)
            .map(|(note, number)| format!("{number:>3}  {}\n", visible(note)))
            .collect::<String>(),
    )
}

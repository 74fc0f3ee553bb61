//! `belay key`. A key is never an argument, where other users and the shell's history would see it,
//! and is never printed.

use std::io::{self, Read};

use anyhow::{Context, Result};
use belay::{Belay, KeySource, visible};

use super::print;
use crate::args::KeyAction;
use crate::exit::{self, tell};
use crate::terminal::{self, Echo};
use crate::view::{self, Ink, Rows, Style};

pub(super) fn key(belay: &Belay, action: Option<KeyAction>) -> Result<i32> {
    match action {
        None | Some(KeyAction::List) => list(belay),
        Some(KeyAction::Set { name }) => set(belay, &name),
        Some(KeyAction::Delete { name }) if belay.delete_key(&name)? => {
            print(visible(&format!("The key for {name} is deleted.\n")))
        }
        Some(KeyAction::Delete { name }) => {
            print(visible(&format!("No key was stored for {name}.\n")))
        }
    }
}

fn list(belay: &Belay) -> Result<i32> {
    let mut rows = Rows::new(Style::stdout());
    for provider in belay.providers() {
        let variable = provider
            .key_variable
            .as_deref()
            .unwrap_or("the environment");
        let (ink, source) = match provider.key {
            KeySource::Keychain => (
                Ink::Green,
                format!("in the keychain, for {}", provider.address),
            ),
            KeySource::Variable => (Ink::Green, format!("from {variable}")),
            _ if provider.needs_key => (
                Ink::Dim,
                format!("none; `belay key set {}`, or {variable}", provider.name),
            ),
            _ => continue,
        };
        rows.add(Ink::Plain, &provider.name, ink, &source);
    }
    print(rows.to_string())?;
    if let Err(error) = belay.keychain_status() {
        tell(&view::warning(
            Style::stderr(),
            &format!("{error}\n{}", error.hint.as_deref().unwrap_or_default()),
        ));
    }
    Ok(exit::SUCCESS)
}

fn set(belay: &Belay, name: &str) -> Result<i32> {
    let provider = belay
        .providers()
        .into_iter()
        .find(|provider| provider.name.eq_ignore_ascii_case(name));
    let variable = provider.and_then(|provider| provider.key_variable);
    // Said before the user goes to fetch the key.
    belay.keychain_status().map_err(|error| match &variable {
        Some(variable) => error.with_hint(format!(
            "Belay never stores a key as plain text. Start a keychain such as gnome-keyring, or set {variable} in the environment or in {}.",
            belay.folders().env_file().display()
        )),
        None => error,
    })?;
    let mut key = String::new();
    if terminal::is_interactive() {
        let prompt = visible(&format!("Key for {name} (it won't be shown): "));
        let Some(typed) = terminal::ask_line(&prompt, Echo::Hidden, &|| false) else {
            return Ok(exit::REFUSED);
        };
        key = typed;
    } else {
        io::stdin()
            .take(1 << 16)
            .read_to_string(&mut key)
            .context("could not read the key from standard input")?;
    }
    belay.set_key(name, &key)?;
    print(visible(&format!(
        "The key for {name} is in the keychain.\n"
    )))
}

//! The `belay` program as its users meet it: at a real terminal, in scripts and inside real shells.
//! Only the model and the human are scripted.

#![cfg(unix)]

mod approval;
mod conversation;
mod eval;
mod keychain;
mod providers;
mod running;
mod scratch;
mod scripting;
mod settings;
mod shells;
mod terminal;
mod troubles;

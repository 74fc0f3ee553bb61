//! Real shells, terminals and servers, each test in a temporary folder of its own.
#![cfg(unix)]

mod apart;
mod bench;
mod gate;
mod login;
mod powershell;
mod remote;
mod shells;
mod sshd;
mod stopping;
mod terminal;
mod writing;
#[cfg(target_os = "linux")]
mod confine;
#[cfg(target_os = "linux")]
mod preview;
#[cfg(target_os = "linux")]
mod undo;

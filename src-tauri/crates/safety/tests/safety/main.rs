//! The engine through its public interface. Every command here is only text for the classifier,
//! except in `differential`, which runs generated commands against recording stand-ins.

mod explain;
mod parser;
mod powershell;
mod recorded;
#[cfg(unix)]
mod differential;
mod faults;
mod limits;
mod policy;
mod properties;
mod redaction;
mod rule_examples;
mod scene;
mod shell_state;
mod verdicts;

//! The model on this machine: which to choose, fetching it, and the process that runs it.

mod catalogue;
mod download;
mod grammar;
mod shelf;
mod worker;

pub use catalogue::{CATALOGUE, Entry, recommended};
pub use download::Hub;
pub use shelf::Shelf;
pub(crate) use worker::Worker;

/// How to get the worker program, which a plain build leaves out.
pub const BUILD_HINT: &str = "Packages include it. From source, build it with \
    `cargo build --release -p belay-llm --features llama`, and put it beside belay or on PATH.";

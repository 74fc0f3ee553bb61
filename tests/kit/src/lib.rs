//! A scripted provider and real servers for Belay's tests.
//!
//! Everything here is synchronous, listens on a free loopback port, and stops when dropped.

mod http;
mod provider;
mod real;
mod require;
#[cfg(unix)]
mod sshd;
mod turn;

pub use http::{Received, Response, Server};
pub use provider::Provider;
pub use real::{LlamaServer, Ollama, test_model};
pub use require::{cache_dir, require, require_program};
#[cfg(unix)]
pub use sshd::Sshd;
pub use turn::Turn;

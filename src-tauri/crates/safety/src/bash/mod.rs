//! Bash and zsh: the text is parsed into a small tree, which is then walked as the shell would run it.
//!
//! Syntax that is not modelled is reported as not understood, never skipped.

mod braces;
mod expand;
mod lower;
mod parameter;
pub(crate) mod parse;
mod redirect;
mod scan;
mod simple;
pub(crate) mod tree;
mod walk;
mod word;

pub(crate) use tree::Command;
pub(crate) use word::unescape;

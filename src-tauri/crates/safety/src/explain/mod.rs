//! Takes a command apart, word by word, from the rules and the machine's manuals. Nothing is run.

use serde::{Deserialize, Serialize};

use crate::Span;

/// One piece of a command and what it means.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Part {
    /// Where it stands. The flags of a cluster such as `-xzf` share one span.
    pub span: Span,
    /// The piece as it is shown, with control characters escaped: `-z`, or `-f site.tgz`.
    pub text: String,
    /// What sort of piece it is.
    pub kind: PartKind,
    /// One line on what it does. Empty when neither the rules nor a manual say.
    pub meaning: String,
    /// How far to indent it: a program's words are one deeper than the program.
    pub depth: usize,
}

/// The sorts of piece that a command is made of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum PartKind {
    /// A program, builtin, cmdlet or method.
    Program,
    /// A word that picks what the program does, such as `push`.
    Subcommand,
    /// A flag or parameter, with its value.
    Flag,
    /// Any other word that a program receives.
    Operand,
    /// The shell's own syntax: an operator, keyword, redirection or assignment.
    Syntax,
}

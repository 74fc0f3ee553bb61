//! Colour, which appears only at a terminal and never under `NO_COLOR`. It never carries meaning
//! alone.

use std::io::{self, IsTerminal};

use belay::Risk;

use crate::terminal;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Ink {
    Plain,
    Bold,
    Dim,
    Green,
    Yellow,
    Red,
    Cyan,
    /// The part of a command that makes it dangerous.
    Alarm,
}

impl Ink {
    pub(crate) fn of(risk: Risk) -> Self {
        match risk {
            Risk::Safe => Self::Green,
            Risk::Moderate => Self::Yellow,
            Risk::Dangerous | Risk::Blocked => Self::Red,
        }
    }
}

/// How text is written to one stream.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Style {
    colour: bool,
}

impl Style {
    pub(crate) fn stdout() -> Self {
        Self::detect(io::stdout().is_terminal())
    }

    pub(crate) fn stderr() -> Self {
        Self::detect(io::stderr().is_terminal())
    }

    fn detect(is_terminal: bool) -> Self {
        let unwanted = std::env::var_os("NO_COLOR").is_some_and(|value| !value.is_empty());
        Self {
            colour: is_terminal && terminal::enable_escapes() && !unwanted,
        }
    }

    /// The text with its control characters escaped, in a colour.
    pub(crate) fn paint(self, ink: Ink, text: &str) -> String {
        let text = belay::visible(text);
        let code = match ink {
            Ink::Plain => return text,
            Ink::Bold => "1",
            Ink::Dim => "2",
            Ink::Green => "32",
            Ink::Yellow => "33",
            Ink::Red => "31",
            Ink::Cyan => "36",
            Ink::Alarm => "1;4;31",
        };
        if self.colour && !text.is_empty() {
            format!("\x1b[{code}m{text}\x1b[0m")
        } else {
            text
        }
    }
}

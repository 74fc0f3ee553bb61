//! A word after expansion, of which parts may be unknown.
//!
//! What is not plain text is kept in the string itself, as private-use characters: an unquoted
//! `*`, `?` or `[` that the shell will match against files, and *holes* for values that exist only
//! at run time. So they survive variables, `sh -c`, `xargs` and every other way of passing text
//! on. A command that holds such characters itself is not understood.

use crate::Span;

const FIRST_HOLE: u32 = 0x10_0000;
const FIRST_GLOB: u32 = 0x10_FF00;

/// A word that a program receives.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Arg {
    pub(crate) text: String,
    pub(crate) span: Span,
    /// It holds an unquoted hole, so it may become any number of words.
    pub(crate) splits: bool,
}

impl Arg {
    pub(crate) fn new(text: impl Into<String>, span: Span) -> Self {
        Self {
            text: text.into(),
            span,
            splits: false,
        }
    }

    /// A part of this word, or a word derived from it.
    pub(crate) fn with_text(&self, text: impl Into<String>) -> Self {
        Self {
            text: text.into(),
            ..*self
        }
    }

    /// The words as one, with spaces between them, as `eval` and `ssh` join them.
    pub(crate) fn joined(words: &[Self]) -> Option<Self> {
        let texts: Vec<&str> = words.iter().map(|word| word.text.as_str()).collect();
        words
            .iter()
            .map(|word| word.span)
            .reduce(Span::to)
            .map(|span| Self::new(texts.join(" "), span))
    }

    /// The text, if all of it is known and it is no glob.
    pub(crate) fn literal(&self) -> Option<&str> {
        (!self.text.chars().any(is_marker)).then_some(&self.text)
    }

    /// Whether the shell may turn it into more than one word.
    pub(crate) fn may_be_several(&self) -> bool {
        self.splits || has_glob(&self.text)
    }

    pub(crate) fn has_hole(&self) -> bool {
        has_hole(&self.text)
    }

    pub(crate) fn shown(&self) -> String {
        shown(&self.text)
    }
}

/// Whether `c` is one of the characters that this module reserves.
pub(crate) fn is_marker(c: char) -> bool {
    u32::from(c) >= FIRST_HOLE
}

/// The character for hole number `index`, or `None` once they have run out.
pub(crate) fn hole(index: usize) -> Option<char> {
    let code = FIRST_HOLE.checked_add(u32::try_from(index).ok()?)?;
    char::from_u32(code).filter(|_| code < FIRST_GLOB)
}

/// The hole about which nothing is known.
pub(crate) const OPAQUE: char = '\u{100000}';

pub(crate) fn hole_index(c: char) -> Option<usize> {
    (FIRST_HOLE..FIRST_GLOB)
        .contains(&u32::from(c))
        .then(|| (u32::from(c) - FIRST_HOLE) as usize)
}

pub(crate) fn has_hole(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|c| hole_index(c).is_some())
}

/// The active form of the ASCII glob character `c`.
pub(crate) fn glob(c: char) -> char {
    char::from_u32(FIRST_GLOB + u32::from(c)).unwrap_or(OPAQUE)
}

/// The plain form of an active glob character.
pub(crate) fn glob_char(c: char) -> Option<char> {
    u32::from(c)
        .checked_sub(FIRST_GLOB)
        .and_then(char::from_u32)
}

pub(crate) fn has_glob(text: &str) -> bool {
    !text.is_ascii() && text.chars().any(|c| glob_char(c).is_some())
}

/// `text` with its glob characters made active, as when it stands unquoted.
pub(crate) fn activate_globs(text: &str) -> String {
    let last_close = text.rfind(']');
    let active = |at: usize, c: char| {
        matches!(c, '*' | '?') || (c == '[' && last_close.is_some_and(|close| close > at))
    };
    text.char_indices()
        .map(|(at, c)| if active(at, c) { glob(c) } else { c })
        .collect()
}

/// `text` with its glob characters made plain.
pub(crate) fn without_globs(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.chars().map(|c| glob_char(c).unwrap_or(c)).collect()
}

/// `text` as it is shown to the user, with `…` for each hole.
pub(crate) fn shown(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.chars()
        .map(|c| {
            if hole_index(c).is_some() {
                '…'
            } else {
                glob_char(c).unwrap_or(c)
            }
        })
        .collect()
}

/// Text from outside the command, which must not be able to pose as a marker.
pub(crate) fn foreign(text: &str) -> String {
    if text.is_ascii() {
        return text.to_owned();
    }
    text.replace(is_marker, OPAQUE.encode_utf8(&mut [0; 4]))
}

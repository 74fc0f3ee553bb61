//! Text that has passed through a redactor. No constructor takes arbitrary run-time text.

use std::borrow::Cow;
use std::fmt;
use std::ops::{Deref, Range};

use serde::{Deserialize, Serialize};

/// Text with its secrets removed. It serialises as a plain string.
///
/// Deserialising trusts the stored text, so that a conversation is replayed exactly as it was sent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Redacted(Cow<'static, str>);

impl Redacted {
    pub(super) fn new(text: String) -> Self {
        Self(Cow::Owned(text))
    }

    /// Text that is part of the program, and so holds no secret of the user's.
    pub const fn from_static(text: &'static str) -> Self {
        Self(Cow::Borrowed(text))
    }

    /// The text.
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// The text, owned.
    pub fn into_string(self) -> String {
        self.0.into_owned()
    }

    /// Appends other redacted text.
    pub fn push(&mut self, other: &Redacted) {
        self.0.to_mut().push_str(other);
    }

    /// A part of the text. The range is in bytes, and shrinks to whole characters within the text.
    pub fn slice(&self, range: Range<usize>) -> Redacted {
        let start = self.0.ceil_char_boundary(range.start.min(self.0.len()));
        let end = self.0.floor_char_boundary(range.end).max(start);
        Self::new(self.0[start..end].to_owned())
    }
}

impl Deref for Redacted {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl AsRef<str> for Redacted {
    fn as_ref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Redacted {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

impl FromIterator<Redacted> for Redacted {
    fn from_iter<I: IntoIterator<Item = Redacted>>(parts: I) -> Self {
        Self::new(parts.into_iter().map(|part| part.0).collect())
    }
}

//! Removes secrets from text on its way to a model, a log or the history.
//!
//! The result is the same however the text is cut into chunks or coloured, time is linear in its
//! length, and nothing is compiled or loaded first. Hashes, UUIDs and paths are left alone unless
//! they are the value of a secret's name.

mod arguments;
mod blocks;
mod line;
mod names;
mod pairs;
mod redacted;
mod stream;
mod tokens;
mod urls;
mod values;

use std::fmt;
use std::sync::Arc;

pub use redacted::Redacted;
pub use stream::RedactStream;

/// What stands in for a secret.
pub const REDACTION_MARK: &str = "[REDACTED]";

/// Hiding every occurrence of a shorter value would shred ordinary text, and give the value away.
const SHORTEST_SECRET: usize = 4;
const SHORTEST_VARIABLE: usize = 6;
const SHORTEST_LINE_OF_SECRET: usize = 8;

/// Finds secrets by their form, by the name beside them, and by their known value.
///
/// ```
/// let redactor = belay_safety::Redactor::new().with_secret("open sesame");
/// let text = redactor.redact("DB_PASSWORD=hunter2 and open sesame");
/// assert_eq!(text.as_str(), "DB_PASSWORD=[REDACTED] and [REDACTED]");
/// ```
#[derive(Clone, Default)]
pub struct Redactor {
    known: Arc<Vec<String>>,
}

impl Redactor {
    /// A redactor that knows the forms of secrets, and no particular value.
    pub fn new() -> Self {
        Self::default()
    }

    /// Also hides this value wherever it appears, plain, JSON-escaped or percent-encoded.
    #[must_use]
    pub fn with_secret(mut self, value: impl AsRef<str>) -> Self {
        let value = value.as_ref().trim();
        if value.contains('\n') {
            value
                .lines()
                .map(str::trim)
                .filter(|line| line.len() >= SHORTEST_LINE_OF_SECRET && !line.starts_with("-----"))
                .for_each(|line| self.learn(line));
        } else if value.len() >= SHORTEST_SECRET {
            self.learn(value);
        }
        self
    }

    /// Also hides the values of those variables whose names look secret, and passwords inside the
    /// URLs that any of them hold.
    #[must_use]
    pub fn with_variables<N, V>(mut self, variables: impl IntoIterator<Item = (N, V)>) -> Self
    where
        N: AsRef<str>,
        V: AsRef<str>,
    {
        for (name, value) in variables {
            let value = value.as_ref();
            if value.len() < SHORTEST_VARIABLE {
                continue;
            }
            if is_secret_variable(name.as_ref(), value) {
                self = self.with_secret(value);
            }
            let mut passwords = Vec::new();
            urls::find(value, &mut passwords);
            for password in passwords.into_iter().map(|range| &value[range]) {
                // `postgres://postgres:postgres@…` must not hide every mention of the database.
                if password.len() >= SHORTEST_VARIABLE && value.matches(password).count() == 1 {
                    self = self.with_secret(password);
                }
            }
        }
        self
    }

    /// The text with each secret replaced by [`REDACTION_MARK`].
    pub fn redact(&self, text: &str) -> Redacted {
        let mut stream = self.stream();
        let mut redacted = stream.push(text);
        redacted.push(&stream.finish());
        redacted
    }

    /// Redacts text that arrives in pieces.
    pub fn stream(&self) -> RedactStream {
        RedactStream::new(Arc::clone(&self.known))
    }

    fn learn(&mut self, value: &str) {
        let json = value.replace('\\', "\\\\").replace('"', "\\\"");
        let known = Arc::make_mut(&mut self.known);
        for spelling in [value.to_owned(), json, urls::percent_encoded(value)] {
            if !known.contains(&spelling) && !REDACTION_MARK.contains(&spelling) {
                known.push(spelling);
            }
        }
    }
}

impl fmt::Debug for Redactor {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Redactor").finish_non_exhaustive()
    }
}

/// Whether a variable's name says that its value is a secret: `GITHUB_TOKEN`, not `TOKEN_FILE`.
pub fn is_secret_name(name: &str) -> bool {
    !name.eq_ignore_ascii_case("PWD")
        && names::secrecy(name).is_some_and(|secrecy| secrecy != names::Secrecy::Possible)
}

fn is_secret_variable(name: &str, value: &str) -> bool {
    names::secrecy(name).is_some_and(|secrecy| values::is_secret(value, secrecy))
}

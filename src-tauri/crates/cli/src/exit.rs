//! The exit statuses that scripts rely on, and how a fault becomes one.

use std::io::{self, Write};

use crate::view::{self, Style};

pub(crate) const SUCCESS: i32 = 0;
/// There was no fault, and nothing to offer.
pub(crate) const NOTHING: i32 = 1;
pub(crate) const USAGE: i32 = 2;
/// Belay or the provider failed.
pub(crate) const FAILED: i32 = 125;
/// Rejected, blocked or not interactive.
pub(crate) const REFUSED: i32 = 126;

/// Tells the user about a fault. A reader that has seen enough, such as `head`, is none.
pub(crate) fn report(error: &anyhow::Error) -> i32 {
    if error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
    {
        return SUCCESS;
    }
    let hint = error
        .downcast_ref::<belay::Error>()
        .and_then(|error| error.hint.as_deref());
    tell(&view::fault(Style::stderr(), &format!("{error:#}"), hint));
    FAILED
}

/// Writes to standard error. Unlike `eprint!`, it does not panic when that is closed.
pub(crate) fn tell(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}

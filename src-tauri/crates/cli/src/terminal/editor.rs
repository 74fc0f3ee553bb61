//! Line editing, for requests and for changing a command.

use std::io::{self, IsTerminal};

use rustyline::DefaultEditor;
use rustyline::config::{Behavior, Config};
use rustyline::error::ReadlineError;

/// How an edit ended.
pub(crate) enum Edited {
    Line(String),
    /// Ctrl+C.
    Cancelled,
    /// Ctrl+D, or the terminal has gone.
    Closed,
}

/// Lets the user edit `initial`, with `history` (oldest first) on the arrow keys and Ctrl+R.
pub(crate) fn edit_line(prompt: &str, initial: &str, history: &[String]) -> Edited {
    // An editor holds signal handlers for as long as it lives, so none outlives its line.
    let read = || {
        let behavior = if io::stdout().is_terminal() {
            Behavior::Stdio
        } else {
            Behavior::PreferTerm
        };
        let config = Config::builder()
            .behavior(behavior)
            .max_history_size(history.len() + 1)?
            .build();
        let mut editor = DefaultEditor::with_config(config)?;
        for line in history {
            editor.add_history_entry(belay::visible(line))?;
        }
        editor.readline_with_initial(prompt, (&belay::visible(initial), ""))
    };
    match read() {
        Ok(line) => Edited::Line(line),
        Err(ReadlineError::Interrupted) => Edited::Cancelled,
        Err(ReadlineError::Io(error)) if error.kind() == io::ErrorKind::InvalidData => {
            Edited::Cancelled
        }
        Err(_) => Edited::Closed,
    }
}

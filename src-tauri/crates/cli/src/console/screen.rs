//! Writes to the two streams, which usually share a screen. It knows whether a line is open, and
//! keeps at most one passing status line, which is wiped before anything else is written.

use std::io::{self, IsTerminal, Write};

use crate::exit::tell;
use crate::terminal;
use crate::view::{self, Ink, Style};

pub(super) struct Screen {
    pub(super) style: Style,
    pub(super) stdout_is_terminal: bool,
    stderr_is_terminal: bool,
    status: String,
    /// The stream whose last line has no end yet.
    open_line: Option<Stream>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stream {
    Out,
    Err,
}

impl Screen {
    pub(super) fn new() -> Self {
        Self {
            style: Style::stderr(),
            stdout_is_terminal: io::stdout().is_terminal(),
            stderr_is_terminal: io::stderr().is_terminal(),
            status: String::new(),
            open_line: None,
        }
    }

    /// Writes whole lines of Belay's own.
    pub(super) fn say(&mut self, lines: &str) {
        self.close_line();
        tell(lines);
    }

    /// Writes a model's reasoning as it comes.
    pub(super) fn murmur(&mut self, text: &str) {
        self.wipe_status();
        tell(&self.style.paint(Ink::Dim, text));
        self.open_line = (!text.ends_with('\n')).then_some(Stream::Err);
    }

    /// Writes a result to standard output.
    pub(super) fn print(&mut self, bytes: &[u8]) -> io::Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        if self.open_line == Some(Stream::Err) {
            self.close_line();
        }
        if self.stdout_is_terminal {
            self.wipe_status();
            self.open_line = (!bytes.ends_with(b"\n")).then_some(Stream::Out);
        }
        let mut stdout = io::stdout().lock();
        stdout.write_all(bytes).and_then(|()| stdout.flush())
    }

    pub(super) fn close_line(&mut self) {
        self.wipe_status();
        if self.open_line.take().is_some() {
            tell(if self.stderr_is_terminal {
                "\r\n"
            } else {
                "\n"
            });
        }
    }

    /// Shows a passing line, where that would overwrite nothing.
    pub(super) fn set_status(&mut self, text: &str) {
        if !self.stderr_is_terminal || self.open_line.is_some() {
            return;
        }
        let columns = terminal::size().map_or(80, |(columns, _)| usize::from(columns));
        // Half the width for anything but ASCII and Belay's own signs, which may be twice as wide.
        let narrow = text.chars().all(|c| c.is_ascii() || c == '…');
        let text = view::one_line(
            &belay::visible(text),
            if narrow { columns - 1 } else { columns / 2 },
        );
        if text != self.status {
            self.wipe_status();
            tell(&self.style.paint(Ink::Dim, &text));
            self.status = text;
        }
    }

    fn wipe_status(&mut self) {
        let status = std::mem::take(&mut self.status);
        if !status.is_empty() {
            let width = status
                .chars()
                .map(|c| if c.is_ascii() || c == '…' { 1 } else { 2 })
                .sum();
            tell(&format!("\r{:width$}\r", ""));
        }
    }
}

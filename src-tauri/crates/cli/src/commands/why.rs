//! `belay why`: explains a failure and offers a fix. It runs nothing, whatever the settings.
//!
//! The script from `belay init` describes the shell's last command in variables, which it sets for
//! this process alone.

use std::io::{self, BufRead, IsTerminal};

use anyhow::{Context, Result};
use belay::{Mode, Op, SessionOptions};

use super::turn;
use crate::args::Flags;
use crate::exit::{self, tell};
use crate::view::{self, Ink, Style};

/// The most that is kept from each end of piped output.
const KEPT_BYTES: usize = 128 * 1024;

pub(super) fn why(flags: &Flags) -> Result<i32> {
    let piped = if io::stdin().is_terminal() {
        String::new()
    } else {
        read_ends(io::stdin().lock()).context("could not read standard input")?
    };
    let mut options = turn::options(flags);
    options.mode = Mode::ProposeOnly;
    options.syntax = variable("BELAY_SHELL");
    let op = if piped.trim().is_empty() {
        last_failure(&mut options)
    } else {
        let line = variable("BELAY_THIS_COMMAND").or_else(|| bash_history().pop());
        Some(Op::Diagnose {
            command: line.as_deref().and_then(before_the_pipe),
            exit_code: None,
            output: Some(piped),
        })
    };
    match op {
        Some(op) => turn::perform(flags, &flags.open()?, options, op),
        None => Ok(exit::SUCCESS),
    }
}

/// The question about the shell's last command, or about Belay's last run when the shell has not
/// said. `None`, once the user has been told, when that command succeeded.
pub(super) fn last_failure(options: &mut SessionOptions) -> Option<Op> {
    let from_bash = || bash_history().into_iter().rfind(|line| !asks_why(line));
    let command = variable("BELAY_LAST_COMMAND").or_else(from_bash);
    let Some(command) = command.filter(|command| !command.trim_start().starts_with("belay "))
    else {
        return Some(Op::Why { run: None });
    };
    let style = Style::stderr();
    let shown = view::one_line(&command, 200);
    let exit_code = variable("BELAY_LAST_STATUS").and_then(|status| status.parse().ok());
    if exit_code == Some(0) {
        tell(&style.paint(
            Ink::Plain,
            &format!("The last command did not fail: {shown}\n"),
        ));
        return None;
    }
    let status = exit_code
        .map(|code| format!(" (exit status {code})"))
        .unwrap_or_default();
    tell(&format!(
        "{}\n",
        style.paint(Ink::Dim, &format!("Last command: {shown}{status}"))
    ));
    let folder = variable("BELAY_LAST_FOLDER").map(std::path::PathBuf::from);
    options.cwd = options
        .cwd
        .take()
        .or(folder.filter(|folder| folder.is_dir()));
    Some(Op::Diagnose {
        command: Some(command),
        exit_code,
        output: variable("BELAY_LAST_ERROR"),
    })
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name)
        .ok()
        .filter(|value| !value.trim().is_empty())
}

/// bash has no hook before a command, so its script passes the end of its history instead.
fn bash_history() -> Vec<String> {
    history_entries(&variable("BELAY_BASH_HISTORY").unwrap_or_default())
}

/// Reads what `history` prints: a number, a space or `*`, a space, and text that may go on over
/// more lines.
fn history_entries(listing: &str) -> Vec<String> {
    let mut entries: Vec<String> = Vec::new();
    let mut next: Option<u64> = None;
    for line in listing.lines() {
        let rest = line
            .trim_start()
            .trim_start_matches(|c: char| c.is_ascii_digit());
        let number = line[..line.len() - rest.len()].trim().parse().ok();
        let is_start = number.is_some() && (next.is_none() || next == number);
        match (rest.get(2..).filter(|_| is_start), entries.last_mut()) {
            (Some(text), _) => {
                entries.push(text.to_owned());
                next = number.map(|number| number + 1);
            }
            (None, Some(entry)) => entry.extend(["\n", line]),
            (None, None) => {}
        }
    }
    entries
}

fn asks_why(line: &str) -> bool {
    line.split_whitespace().take(2).eq(["belay", "why"])
}

/// The `make` of `make 2>&1 | belay why`.
fn before_the_pipe(line: &str) -> Option<String> {
    let (command, _) = line
        .rsplit_once('|')
        .filter(|(_, last)| asks_why(last.trim_start_matches('&')))?;
    Some(
        command
            .trim_end()
            .trim_end_matches("2>&1")
            .trim_end_matches('&')
            .trim()
            .to_owned(),
    )
}

/// All of a short input, and the two ends of a long one, cut between lines.
fn read_ends(mut input: impl BufRead) -> io::Result<String> {
    let (mut kept, mut dropped) = (Vec::new(), 0);
    loop {
        let bytes = input.fill_buf()?;
        let count = bytes.len();
        kept.extend_from_slice(bytes);
        input.consume(count);
        if kept.len() > 3 * KEPT_BYTES {
            dropped += kept.drain(KEPT_BYTES..kept.len() - KEPT_BYTES).len();
        }
        if count == 0 {
            break;
        }
    }
    let text = |bytes| {
        String::from_utf8_lossy(&anstream::adapter::strip_bytes(bytes).into_vec()).into_owned()
    };
    if dropped == 0 {
        return Ok(text(&kept));
    }
    // Half a token would not be recognised as a secret.
    let (head, tail) = (text(&kept[..KEPT_BYTES]), text(&kept[KEPT_BYTES..]));
    let head = head
        .rsplit_once(['\n', '\r'])
        .map_or("", |(whole, _)| whole);
    let tail = tail.split_once(['\n', '\r']).map_or("", |(_, whole)| whole);
    Ok(format!(
        "{head}\n[about {} left out]\n{tail}",
        belay::size_in_words(dropped as u64)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_entry_of_bashs_history_may_span_lines() {
        let listing = "    9  echo 'a\n1  b'\n   10* make\n   11  belay why";
        assert_eq!(
            history_entries(listing),
            ["echo 'a\n1  b'", "make", "belay why"]
        );
    }

    #[test]
    fn the_command_is_what_feeds_the_pipe() {
        for line in [
            "a | b 2>&1 | belay why",
            "a | b |& belay why",
            "a | b &| belay why --show-sent",
        ] {
            assert_eq!(before_the_pipe(line).as_deref(), Some("a | b"), "{line}");
        }
        assert_eq!(before_the_pipe("belay why < log"), None);
    }

    #[test]
    fn long_output_keeps_whole_lines_from_both_ends() {
        let output = format!("first\n{}last\n", "middle\n".repeat(200_000));
        let kept = read_ends(io::BufReader::new(output.as_bytes())).unwrap();
        assert!(
            kept.starts_with("first\n") && kept.ends_with("last\n") && kept.len() < 4 * KEPT_BYTES
        );
        assert_eq!(kept.lines().filter(|line| *line != "middle").count(), 3);
    }
}

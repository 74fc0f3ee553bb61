//! Decides which of a command's output reaches the screen, in constant memory.
//!
//! Past the limit, lines are counted and the last few are kept for the end. A program that draws
//! the screen is never folded, a prompt behind the fold is shown, and a key opens the fold.

use anstream::adapter::{StripBytes, strip_bytes};

use crate::view;

const TAIL_BYTES: usize = 16 * 1024;
const TAIL_LINES: usize = 10;

const ENTER_SCREEN: [&[u8]; 3] = [b"\x1b[?1049h", b"\x1b[?1047h", b"\x1b[?47h"];
const LEAVE_SCREEN: [&[u8]; 3] = [b"\x1b[?1049l", b"\x1b[?1047l", b"\x1b[?47l"];
const REDRAW: [&[u8]; 2] = [b"\x1b[H", b"\x1b[2J"];
const LONGEST_SEQUENCE: usize = 8;

pub(super) struct Fold {
    /// Lines that may still be shown; `None` once there is no limit.
    room: Option<usize>,
    limit: usize,
    folded_lines: usize,
    tail: Vec<u8>,
    /// The last few bytes, since a sequence may be split between two writes.
    seam: Vec<u8>,
    full_screen: bool,
}

impl Fold {
    /// Shows this many lines, or with `None` all.
    pub(super) fn after(limit: Option<usize>) -> Self {
        Self {
            room: limit,
            limit: limit.unwrap_or(0),
            folded_lines: 0,
            tail: Vec::new(),
            seam: Vec::new(),
            full_screen: false,
        }
    }

    /// What to show of the next output.
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let draws = self.follow_screen(bytes);
        let Some(room) = self.room.filter(|_| !draws) else {
            return [self.open(), bytes.to_vec()].concat();
        };
        let shown: usize = lines(bytes).take(room).map(<[u8]>::len).sum();
        let (shown, folded) = bytes.split_at(shown);
        self.room = Some(room - newlines(shown));
        self.folded_lines += newlines(folded);
        self.tail
            .extend_from_slice(&folded[folded.len().saturating_sub(TAIL_BYTES)..]);
        self.tail
            .drain(..self.tail.len().saturating_sub(TAIL_BYTES));
        shown.to_vec()
    }

    /// The user is talking to the command, so it gets the screen: for good if it was folded, and
    /// otherwise for as many lines again.
    pub(super) fn key_pressed(&mut self) -> Vec<u8> {
        match self.room {
            Some(1..) => self.room = Some(self.limit),
            Some(0) => return self.open(),
            None => {}
        }
        Vec::new()
    }

    /// Whether nothing at all has been let through.
    pub(super) fn is_shut(&self) -> bool {
        self.room == Some(0) && self.limit == 0
    }

    pub(super) fn is_full_screen(&self) -> bool {
        self.full_screen
    }

    /// The passing notice. `is_quiet` says that an unfinished line is likely to be a prompt.
    pub(super) fn status(&self, is_quiet: bool) -> Option<String> {
        let last = lines(&self.tail).next_back()?;
        let prompt = last
            .rsplit(|&byte| byte == b'\r')
            .next()
            .filter(|_| is_quiet && !last.ends_with(b"\n"));
        let prompt = String::from_utf8_lossy(&strip_bytes(prompt.unwrap_or_default()).into_vec())
            .into_owned();
        Some(match prompt.trim() {
            "" => format!(
                "… {} folded; a key shows the rest live",
                view::count(self.folded_lines, "line")
            ),
            prompt => format!("… {prompt}"),
        })
    }

    /// Ends the fold: a count of the lines that stay hidden, then the last ones.
    pub(super) fn open(&mut self) -> Vec<u8> {
        self.room = None;
        let tail = std::mem::take(&mut self.tail);
        let wanted = if self.limit == 0 {
            TAIL_LINES
        } else {
            self.limit.div_ceil(2).min(TAIL_LINES)
        };
        let kept: usize = lines(&tail).rev().take(wanted).map(<[u8]>::len).sum();
        let kept = &tail[tail.len() - kept..];
        match std::mem::take(&mut self.folded_lines) - newlines(kept) {
            0 => kept.to_vec(),
            hidden => [
                format!("… {} folded …\r\n", view::count(hidden, "line")).as_bytes(),
                kept,
            ]
            .concat(),
        }
    }

    /// Notes the switches to and from the alternate screen, and says whether these bytes draw.
    fn follow_screen(&mut self, bytes: &[u8]) -> bool {
        let seam = std::mem::replace(
            &mut self.seam,
            bytes[bytes.len().saturating_sub(LONGEST_SEQUENCE)..].to_vec(),
        );
        if !bytes.contains(&0x1b) && !seam.contains(&0x1b) {
            return false;
        }
        let text = [&seam, bytes].concat();
        self.seam = text[text.len().saturating_sub(LONGEST_SEQUENCE)..].to_vec();
        let mut draws = false;
        for start in (0..text.len()).filter(|&start| text[start] == 0x1b) {
            let is_one_of = |sequences: &[&[u8]]| {
                sequences
                    .iter()
                    .any(|sequence| text[start..].starts_with(sequence))
            };
            self.full_screen =
                is_one_of(&ENTER_SCREEN) || (self.full_screen && !is_one_of(&LEAVE_SCREEN));
            draws |= self.full_screen || is_one_of(&REDRAW);
        }
        draws
    }
}

/// Makes a terminal's bytes fit for a file or a pipe: no escape sequences, and plain line ends.
#[derive(Default)]
pub(super) struct PlainText {
    strip: StripBytes,
    after_return: bool,
}

impl PlainText {
    pub(super) fn push(&mut self, bytes: &[u8]) -> Vec<u8> {
        let mut plain = Vec::with_capacity(bytes.len());
        for &byte in self.strip.strip_next(bytes).flatten() {
            if self.after_return && byte != b'\n' {
                plain.push(b'\r');
            }
            self.after_return = byte == b'\r';
            if !self.after_return {
                plain.push(byte);
            }
        }
        plain
    }
}

fn lines(bytes: &[u8]) -> impl DoubleEndedIterator<Item = &[u8]> {
    bytes.split_inclusive(|&byte| byte == b'\n')
}

fn newlines(bytes: &[u8]) -> usize {
    bytes.iter().filter(|&&byte| byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(limit: usize, output: &str, chunk: usize) -> String {
        let mut fold = Fold::after(Some(limit));
        let mut shown: Vec<u8> = output
            .as_bytes()
            .chunks(chunk)
            .flat_map(|bytes| fold.push(bytes))
            .collect();
        shown.extend(fold.open());
        String::from_utf8(shown).unwrap()
    }

    #[test]
    fn the_middle_is_counted_however_the_output_is_split() {
        for chunk in [1, 3, 99] {
            assert_eq!(
                shown(2, "1\n2\n3\n4\n5\n6\n", chunk),
                "1\n2\n… 3 lines folded …\r\n6\n"
            );
            assert_eq!(shown(2, "1\n2\n3", chunk), "1\n2\n3");
        }
    }

    #[test]
    fn a_program_that_draws_is_not_folded() {
        let output = "\x1b[?1049h1\n2\n3\n4\n5\n";
        assert_eq!([1, 99].map(|chunk| shown(2, output, chunk)), [output; 2]);
    }

    #[test]
    fn a_prompt_behind_the_fold_is_shown_and_a_key_opens_it() {
        let mut fold = Fold::after(Some(0));
        assert!(fold.push(b"one\r\n\x1b[1mPassword: ").is_empty());
        assert_eq!(fold.status(true).unwrap(), "… Password:");
        assert!(fold.key_pressed().ends_with(b"Password: "));
        assert_eq!(fold.push(b"two\n"), b"two\n");
    }

    #[test]
    fn memory_stays_flat() {
        let mut fold = Fold::after(Some(1));
        (0..100).for_each(|_| drop(fold.push(&[b'y'; 4096])));
        (0..100).for_each(|_| drop(fold.push(&b"y\n".repeat(2048))));
        assert!(fold.tail.len() <= TAIL_BYTES);
    }

    #[test]
    fn plain_text_has_no_colour_or_carriage_returns() {
        let mut plain = PlainText::default();
        let text: Vec<u8> = "\x1b[31m€\x1b[0m\r\nb\rc"
            .as_bytes()
            .chunks(1)
            .flat_map(|byte| plain.push(byte))
            .collect();
        assert_eq!(text, "€\nb\rc".as_bytes());
    }
}

//! Finds the body of a here-document. Where shells could differ on its end, there is no answer, since
//! what one takes for text another would run.

use std::ops::Range;

/// The word that ends a here-document.
pub(super) struct Marker {
    text: String,
    /// Some of it is quoted, so the body is taken as it stands.
    quoted: bool,
    strips_tabs: bool,
}

impl Marker {
    /// The marker after the `<<` at `operator`, and where it is written. `None` if it is missing, or
    /// holds more than text and plain quoting.
    pub(super) fn read(text: &str, operator: usize) -> Option<(Self, Range<usize>)> {
        let after = &text[operator + 2..];
        let strips_tabs = after.starts_with('-');
        let rest = after[usize::from(strips_tabs)..].trim_start_matches([' ', '\t']);
        let mut marker = String::new();
        let mut at = 0;
        while let Some(c) = rest[at..]
            .chars()
            .next()
            .filter(|c| !" \t\n&|;<>()".contains(*c))
        {
            let (piece, end) = match c {
                '\'' | '"' => {
                    let length = rest[at + 1..]
                        .find(c)
                        .filter(|_| !rest[..at].ends_with('$'))?;
                    let end = at + length + 2;
                    (&rest[at + 1..end - 1], end)
                }
                '\\' => {
                    let end = at + 1 + rest[at + 1..].chars().next()?.len_utf8();
                    (&rest[at + 1..end], end)
                }
                _ => (&rest[at..at + c.len_utf8()], at + c.len_utf8()),
            };
            marker.push_str(piece);
            at = end;
        }
        let is_plain = at > 0
            && !rest.starts_with('#')
            && !rest[at..].starts_with('(')
            && !marker.contains(['\'', '"', '\\', '`', '\n', '\t'])
            && !marker.contains("${")
            && !marker.contains("$(")
            && !marker.contains("$[");
        let start = text.len() - rest.len();
        let marker = Self {
            quoted: marker.len() != at,
            text: marker,
            strips_tabs,
        };
        is_plain.then_some((marker, start..start + at))
    }

    /// The body that starts at `start`, and where the line after its end marker starts. The end of the
    /// text ends it too. `enclosed` says that it stands inside `$(…)`.
    pub(super) fn body(&self, text: &str, start: usize, enclosed: bool) -> Option<(String, usize)> {
        let (mut body, mut end) = (String::new(), start);
        let mut line_start = 0;
        let mut continued = false;
        for written in text[start..].split_inclusive('\n') {
            end += written.len();
            let mut piece = written.strip_suffix('\n').unwrap_or(written);
            if self.strips_tabs && !continued {
                piece = piece.trim_start_matches('\t');
            }
            let backslashes = piece
                .bytes()
                .rev()
                .take_while(|byte| *byte == b'\\')
                .count();
            if !self.quoted && backslashes % 2 == 1 && written.ends_with('\n') {
                body.push_str(&piece[..piece.len() - 1]);
                continued = true;
                continue;
            }
            body.push_str(piece);
            let line = &body[line_start..];
            let could_end = |line: &str| line.trim_start_matches('\t') == self.text;
            let closes = |rest: &str| enclosed && rest.contains(')');
            if (continued && (could_end(line) || could_end(piece)))
                || line.strip_prefix(&self.text).is_some_and(closes)
            {
                return None;
            }
            if line == self.text {
                body.truncate(line_start);
                break;
            }
            body.push('\n');
            (line_start, continued) = (body.len(), false);
        }
        Some((body, end))
    }
}

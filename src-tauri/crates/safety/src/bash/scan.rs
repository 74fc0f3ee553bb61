//! Finds where quotes and substitutions end, in one pass and without recursion.
//!
//! brush-parser's own word parser backtracks, and takes exponential time on some short inputs.

use super::document::Marker;

/// The end (one past the last byte) of the quote, escape or substitution that starts at `start`, or
/// `start + 1` for any other byte. `None` if it is never closed, or shells differ on where.
pub(super) fn skip(text: &str, start: usize) -> Option<usize> {
    scan(text, start, Vec::new())
}

/// The end of the arithmetic whose `(` is at `start`.
pub(super) fn skip_parentheses(text: &str, start: usize) -> Option<usize> {
    scan(text, start + 1, vec![ARITHMETIC])
}

/// `open` holds the byte that closes each construct that `start` is inside.
fn scan(text: &str, start: usize, mut open: Vec<u8>) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut documents: Vec<Marker> = Vec::new();
    let mut cases: Vec<usize> = Vec::new();
    let mut at = start;
    let mut after_separator = false;
    loop {
        let inside = open.last().copied();
        let in_commands = inside == Some(b')');
        let word_start = in_commands && after_separator;
        let keyword = |word: &str| {
            word_start
                && bytes[at..].starts_with(word.as_bytes())
                && bytes
                    .get(at + word.len())
                    .is_none_or(|next| b" \t\n;)".contains(next))
        };
        let pair = (*bytes.get(at)?, bytes.get(at + 1).copied());
        after_separator = match pair {
            (b'\\', Some(b'\n')) => after_separator,
            (b'$', next) => next == Some(b'('),
            (byte, _) => b" \t\n;&|(".contains(&byte),
        };
        at = match pair {
            (b'\\', _) => (at + 2).min(bytes.len()),
            (b')', _) if cases.last() == Some(&open.len()) => at + 1,
            (byte, _) if Some(byte) == inside || (byte, inside) == (b')', Some(ARITHMETIC)) => {
                open.pop();
                at + 1
            }
            (b'`', _) => past_escaped(bytes, at + 1, b'`')?,
            (b'$', Some(b'$')) if inside.is_some() => at + 2,
            (b'$', Some(b'(')) => push(
                &mut open,
                if bytes.get(at + 2) == Some(&b'(') {
                    ARITHMETIC
                } else {
                    b')'
                },
                at + 2,
            ),
            (b'$', Some(b'{')) => push(&mut open, b'}', at + 2),
            (b'$', Some(b'[')) => push(&mut open, b']', at + 2),
            _ if inside == Some(b'"') => at + 1,
            (b'$', Some(b'\'')) => past_escaped(bytes, at + 2, b'\'')?,
            (b'\'', _) => {
                let length = bytes[at + 1..].iter().position(|byte| *byte == b'\'')?;
                // In `"${a:-'…'}"` only bash takes them for quotes, so other shells could end it sooner.
                let ends_sooner = || {
                    bytes[at..=at + length]
                        .iter()
                        .any(|byte| b"}\"".contains(byte))
                };
                if inside == Some(b'}')
                    && open.iter().rfind(|closer| **closer != b'}') == Some(&b'"')
                    && ends_sooner()
                {
                    return None;
                }
                at + 2 + length
            }
            // Zsh pairs braces inside `${…}`, and bash does not.
            (b'{', _) if inside == Some(b'}') && !bytes[at..].starts_with(b"{}}") => return None,
            (b'"', _) => push(&mut open, b'"', at + 1),
            (b'(', _) if inside == Some(ARITHMETIC) => push(&mut open, ARITHMETIC, at + 1),
            (b'(', _) if in_commands => push(&mut open, b')', at + 1),
            (b'[', _) if inside == Some(b']') => push(&mut open, b']', at + 1),
            (b'#', _) if word_start => at + bytes[at..].iter().position(|byte| *byte == b'\n')?,
            (b'c', _) if keyword("case") && starts_command(&bytes[..at]) => {
                cases.push(open.len());
                at + 4
            }
            (b'e', _) if keyword("esac") => {
                cases.pop();
                at + 4
            }
            (b'<', Some(b'<')) if in_commands && bytes.get(at + 2) == Some(&b'<') => at + 3,
            (b'<', Some(b'<')) if in_commands => {
                let (marker, written) = Marker::read(text, at)?;
                documents.push(marker);
                written.end
            }
            (b'\n', _) if in_commands => documents
                .drain(..)
                .try_fold(at + 1, |at, marker| Some(marker.body(text, at, true)?.1))?,
            _ => at + 1,
        };
        if open.is_empty() {
            // Bash would look for the body of an unfinished here-document further on.
            return documents.is_empty().then_some(at);
        }
    }
}

/// Stands on the stack for a `)` that closes arithmetic, where `#` and `<<` are operators.
const ARITHMETIC: u8 = 0xff;

fn push(open: &mut Vec<u8>, closer: u8, next: usize) -> usize {
    open.push(closer);
    next
}

fn starts_command(before: &[u8]) -> bool {
    let end = before
        .iter()
        .rposition(|byte| !b" \t".contains(byte))
        .map_or(0, |last| last + 1);
    [
        &b"\n"[..],
        b";",
        b"&",
        b"|",
        b"(",
        b"{",
        b"do",
        b"then",
        b"else",
    ]
    .iter()
    .any(|lead| before[..end].ends_with(lead))
}

fn past_escaped(bytes: &[u8], mut at: usize, closer: u8) -> Option<usize> {
    while *bytes.get(at)? != closer {
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    Some(at + 1)
}

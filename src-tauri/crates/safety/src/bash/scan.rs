//! Finds where quotes and substitutions end, in one pass and without recursion.
//!
//! brush-parser's own word parser backtracks, and takes exponential time on some short inputs.

/// The end (one past the last byte) of the quote, escape or substitution that starts at `start`, or
/// `start + 1` for any other byte. `None` if it is never closed.
pub(super) fn skip(text: &str, start: usize) -> Option<usize> {
    skip_measuring(text, start, &mut 0)
}

/// How deeply the substitutions of `text` nest, as far as they are closed.
pub(super) fn substitution_depth(text: &str) -> usize {
    let (mut at, mut deepest) = (0, 0);
    while let Some(next) = text
        .as_bytes()
        .get(at..)
        .and_then(|rest| rest.iter().position(|byte| *byte == b'$'))
    {
        let Some(end) = skip_measuring(text, at + next, &mut deepest) else {
            break;
        };
        at = end;
    }
    // A substitution and the quotes around it are one level.
    deepest / 2
}

fn skip_measuring(text: &str, start: usize, deepest: &mut usize) -> Option<usize> {
    let bytes = text.as_bytes();
    let mut open: Vec<u8> = Vec::new();
    let mut documents: Vec<String> = Vec::new();
    let mut cases: Vec<usize> = Vec::new();
    let mut at = start;
    loop {
        let inside = open.last().copied();
        let in_commands = inside == Some(b')');
        let word_start = in_commands && b" \t\n;&|(".contains(&bytes[at - 1]);
        let keyword = |word: &str| {
            word_start
                && bytes[at..].starts_with(word.as_bytes())
                && bytes
                    .get(at + word.len())
                    .is_none_or(|next| b" \t\n;)".contains(next))
        };
        at = match (*bytes.get(at)?, bytes.get(at + 1).copied()) {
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
            (b'\'', _) => at + 2 + bytes[at + 1..].iter().position(|byte| *byte == b'\'')?,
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
                let rest = text[at + 2..].trim_start_matches(['-', ' ', '\t']);
                let tag = rest
                    .split([' ', '\t', '\n', ';', '&', '|', ')', '<', '>'])
                    .next()
                    .unwrap_or_default();
                documents.push(tag.replace(['\'', '"', '\\'], ""));
                at + 2
            }
            (b'\n', _) if in_commands => {
                documents
                    .drain(..)
                    .try_fold(at, |at, tag| past_document(text, at, &tag))?
                    + 1
            }
            _ => at + 1,
        };
        *deepest = open.len().max(*deepest);
        if open.is_empty() {
            return Some(at);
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

/// The newline that ends the here-document whose body follows the newline at `at`.
fn past_document(text: &str, mut at: usize, tag: &str) -> Option<usize> {
    loop {
        let length = text[at + 1..].find('\n')?;
        let line = &text[at + 1..at + 1 + length];
        at += 1 + length;
        if line.trim_start_matches('\t') == tag {
            return Some(at);
        }
    }
}

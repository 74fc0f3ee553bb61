//! Shell patterns. Matching takes time in proportion to pattern times text, never more.

use crate::arg;

enum Piece {
    Char(char),
    Any,
    Star,
    Class(Vec<char>),
}

/// Whether `name` matches a shell pattern in which `\` escapes, as `find -name` would decide.
/// A leading dot and `/` are ordinary characters.
pub fn name_matches(pattern: &str, name: &str) -> bool {
    let mut marked = String::with_capacity(pattern.len());
    let mut chars = pattern.chars();
    while let Some(c) = chars.next() {
        marked.push(match c {
            '\\' => chars.next().unwrap_or(c),
            '*' | '?' | '[' => arg::glob(c),
            _ => c,
        });
    }
    matches(&pieces(&marked), name)
}

/// Whether the path part `pattern`, with its globs and holes, could name `name` in some letter case.
pub(crate) fn could_be(pattern: &str, name: &str) -> bool {
    if pattern.is_ascii() {
        return pattern.eq_ignore_ascii_case(name);
    }
    // The shell never lets a wildcard match a leading dot.
    let hidden = name.starts_with('.') && !pattern.starts_with('.');
    !hidden
        && (matches(&pieces(pattern), name)
            || matches(&pieces(&pattern.to_lowercase()), &name.to_lowercase()))
}

/// Whether the path part is a glob that takes about everything: `*`, `.*`, `*.*`, `.[!.]*`, `[a-z]*`.
pub(crate) fn is_all_wild(part: &str) -> bool {
    let wild = |piece: &Piece| match piece {
        Piece::Char(c) => *c == '.',
        Piece::Any | Piece::Star => true,
        Piece::Class(set) => {
            matches!(set.first(), Some('!' | '^'))
                || set.windows(3).any(|range| range == ['a', '-', 'z'])
        }
    };
    part.contains(arg::glob('*')) && !arg::has_hole(part) && pieces(part).iter().all(wild)
}

fn pieces(pattern: &str) -> Vec<Piece> {
    let chars: Vec<char> = pattern.chars().collect();
    let last_close = chars.iter().rposition(|c| *c == ']').unwrap_or(0);
    let mut pieces = Vec::new();
    let mut at = 0;
    while let Some(&c) = chars.get(at) {
        at += 1;
        pieces.push(match arg::glob_char(c) {
            Some('*') => Piece::Star,
            Some('?') => Piece::Any,
            Some(plain) => match class_end(&chars[..=last_close], at) {
                Some(end) => {
                    let set = chars[at..end]
                        .iter()
                        .map(|c| arg::glob_char(*c).unwrap_or(*c))
                        .collect();
                    at = end + 1;
                    Piece::Class(set)
                }
                None => Piece::Char(plain),
            },
            None if arg::is_marker(c) => Piece::Star,
            None => Piece::Char(c),
        });
    }
    pieces
}

fn class_end(chars: &[char], start: usize) -> Option<usize> {
    let first = start + usize::from(matches!(chars.get(start), Some('!' | '^')));
    let closes_name = |at: usize| chars[at - 1] == ':' && chars[first..at - 1].contains(&':');
    (first + 1..chars.len()).find(|&at| chars[at] == ']' && !closes_name(at))
}

fn in_class(set: &[char], c: char) -> bool {
    let negated = matches!(set.first(), Some('!' | '^'));
    let mut rest = &set[usize::from(negated)..];
    let mut found = false;
    loop {
        rest = match rest {
            ['[', ':', tail @ ..] => {
                let length = tail.iter().position(|c| *c == ':').unwrap_or(tail.len());
                found |= match tail[..length].iter().collect::<String>().as_str() {
                    "alpha" => c.is_alphabetic(),
                    "digit" => c.is_ascii_digit(),
                    "alnum" => c.is_alphanumeric(),
                    "upper" => c.is_uppercase(),
                    "lower" => c.is_lowercase(),
                    "space" | "blank" => c.is_whitespace(),
                    "punct" => c.is_ascii_punctuation(),
                    "xdigit" => c.is_ascii_hexdigit(),
                    "cntrl" => c.is_control(),
                    _ => !c.is_control(),
                };
                tail.get(length + 2..).unwrap_or_default()
            }
            [low, '-', high, tail @ ..] => {
                found |= (*low..=*high).contains(&c);
                tail
            }
            [one, tail @ ..] => {
                found |= *one == c;
                tail
            }
            [] => return found != negated,
        };
    }
}

fn matches(pieces: &[Piece], text: &str) -> bool {
    let text: Vec<char> = text.chars().collect();
    let (mut piece, mut at) = (0, 0);
    let mut last_star = None;
    while let Some(&c) = text.get(at) {
        let fits = match pieces.get(piece) {
            Some(Piece::Star) => {
                piece += 1;
                last_star = Some((piece, at));
                continue;
            }
            Some(Piece::Char(own)) => *own == c,
            Some(Piece::Any) => true,
            Some(Piece::Class(set)) => in_class(set, c),
            None => false,
        };
        (piece, at) = match (fits, &mut last_star) {
            (true, _) => (piece + 1, at + 1),
            (false, Some((after_star, from))) => {
                *from += 1;
                (*after_star, *from)
            }
            (false, None) => return false,
        };
    }
    pieces[piece..]
        .iter()
        .all(|piece| matches!(piece, Piece::Star))
}

#[cfg(test)]
mod tests {
    use super::name_matches;

    #[test]
    fn matches_as_the_shell_does() {
        for (pattern, name, expected) in [
            ("*.log", "a.log", true),
            ("*.log", "a.log.1", false),
            ("a?c", "aéc", true),
            ("[!a-c]x", "dx", true),
            ("[!a-c]x", "bx", false),
            ("[[:digit:]]*", "7up", true),
            ("[]]", "]", true),
            (r"\*", "*", true),
            (r"\*", "a", false),
            ("a[", "a[", true),
            ("*a*b", "xaxab", true),
        ] {
            assert_eq!(name_matches(pattern, name), expected, "{pattern} on {name}");
        }
    }
}

//! Works out the usual ways of making a new name from an old one. Only a rehearsal uses them, so a
//! form that is missed here can lose a warning, but never makes a command look harmless.

use crate::{arg, name_matches};

/// Every length is tried at every place, so longer text is not worked out.
const LONGEST: usize = 255;

/// `${text/from/to}`, `${text//from/to}`, `${text,,}` or `${text^^}`. `change` follows the name.
pub(super) fn rewritten(text: &str, change: &str) -> Option<String> {
    if text.len() > LONGEST || !is_known(text) || !is_known(change) || change.contains('&') {
        return None;
    }
    match change {
        ",," => return Some(text.to_lowercase()),
        "^^" => return Some(text.to_uppercase()),
        _ => {}
    }
    let change = change.strip_prefix('/')?;
    let mode = change.chars().next().filter(|c| "/#%".contains(*c));
    let change = &change[usize::from(mode.is_some())..];
    let (pattern, replacement) = change.split_once('/').unwrap_or((change, ""));
    let is_plain = !pattern.contains(['*', '?', '[', '\\']);
    let longest_at = |start: usize| {
        let fits = |end: &usize| mode != Some('%') || *end == text.len();
        if is_plain {
            return text[start..]
                .starts_with(pattern)
                .then(|| start + pattern.len())
                .filter(fits);
        }
        (start + 1..=text.len())
            .rev()
            .filter(|end| text.is_char_boundary(*end) && fits(end))
            .find(|end| name_matches(pattern, &text[start..*end]))
    };
    if pattern.is_empty() {
        return None;
    }
    let (mut result, mut at) = (String::new(), 0);
    while let Some(c) = text[at..].chars().next() {
        match longest_at(at).filter(|_| at == 0 || mode != Some('#')) {
            Some(end) if mode == Some('/') => (result, at) = (result + replacement, end),
            Some(end) => return Some(result + replacement + &text[end..]),
            None => {
                result.push(c);
                at += c.len_utf8();
            }
        }
    }
    Some(result)
}

/// `${text:offset}` or `${text:offset:length}`, with numbers that are not negative.
pub(super) fn sliced(text: &str, bounds: &str) -> Option<String> {
    let number = |text: &str| text.trim().parse::<usize>().ok();
    let (offset, length) = match bounds.split_once(':') {
        Some((offset, length)) => (number(offset)?, number(length)?),
        None => (number(bounds)?, usize::MAX),
    };
    is_known(text).then(|| text.chars().skip(offset).take(length).collect())
}

/// What `tr from to` makes of `text`.
pub(crate) fn translated(text: &str, from: &str, to: &str) -> Option<String> {
    let (from, to) = (characters(from)?, characters(to)?);
    let last = *to.last()?;
    let translate = |c| match from.iter().rposition(|own| *own == c) {
        Some(index) => to.get(index).copied().unwrap_or(last),
        None => c,
    };
    (is_known(text) && text.len() <= LONGEST).then(|| text.chars().map(translate).collect())
}

fn characters(set: &str) -> Option<Vec<char>> {
    let set = set.replace("[:upper:]", "A-Z").replace("[:lower:]", "a-z");
    if !set.is_ascii() || set.len() > LONGEST || set.contains(['\\', ':', '*']) {
        return None;
    }
    let (mut rest, mut all) = (set.as_bytes(), Vec::new());
    loop {
        rest = match rest {
            [low, b'-', high, tail @ ..] => {
                all.extend((*low..=*high).map(char::from));
                tail
            }
            [one, tail @ ..] => {
                all.push(char::from(*one));
                tail
            }
            [] => return Some(all),
        };
    }
}

fn is_known(text: &str) -> bool {
    !text.contains(arg::is_marker)
}

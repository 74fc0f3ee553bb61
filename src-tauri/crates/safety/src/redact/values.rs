//! Tells a secret from the other things that follow a secret's name: a switch, a reference, a
//! path, or source code.

use std::ops::Range;

use super::REDACTION_MARK;
use super::names::{self, Secrecy, is_one_of};

const SWITCHES: &str = "true false yes no on off null nil none undefined enabled disabled required \
    optional unset n/a";
const TYPES: &str = "string str &str &'static &'a bytes int bool boolean number any text varchar \
    char object new await self this function async lambda not";

/// Enough of a value to judge it by. Looking no further keeps the time linear.
const SAMPLE: usize = 256;

pub(super) fn is_secret(value: &str, secrecy: Secrecy) -> bool {
    let value = sample(value);
    if value.is_empty() || is_one_of(value, SWITCHES) || is_placeholder(value) || is_path(value) {
        return false;
    }
    match secrecy {
        Secrecy::Password => true,
        Secrecy::Token => value.len() >= 6,
        Secrecy::Possible => value.len() >= 12 && looks_random(value) && !value.contains(' '),
    }
}

pub(super) fn sample(value: &str) -> &str {
    &value[..value.floor_char_boundary(SAMPLE)]
}

/// Mixes letters with digits, or changes case more often than words do.
pub(super) fn looks_random(value: &str) -> bool {
    let bytes = value.as_bytes();
    let humps = bytes
        .windows(2)
        .filter(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase())
        .count();
    let has_letter = bytes.iter().any(u8::is_ascii_alphabetic);
    has_letter && (bytes.iter().any(u8::is_ascii_digit) || humps * 6 > bytes.len())
}

fn is_placeholder(value: &str) -> bool {
    let is_variable = |name: &str| {
        let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
        let is_one_case = name == name.to_ascii_uppercase() || !looks_random(name);
        name.bytes().all(is_name) && is_one_case
    };
    value.starts_with(REDACTION_MARK)
        || ["${", "$(", "{{", "`"]
            .iter()
            .any(|start| value.starts_with(start))
        || value.strip_prefix('$').is_some_and(is_variable)
        || [('<', '>'), ('%', '%'), ('{', '}')]
            .iter()
            .any(|&(open, close)| value.starts_with(open) && value.ends_with(close))
        || value.chars().all(|c| "*•.-|>{}[]()+=?".contains(c))
}

/// Base64 can begin with a slash too, but its parts are long and of mixed case.
fn is_path(value: &str) -> bool {
    let is_noise = |part: &str| {
        part.len() >= 12
            && part
                .bytes()
                .all(|byte| byte.is_ascii_alphanumeric() || b"+=".contains(&byte))
            && part.bytes().any(|byte| byte.is_ascii_uppercase())
            && looks_random(part)
    };
    match value.as_bytes() {
        [b'~' | b'.', b'/', ..] | [b'.', b'.', b'/', ..] => true,
        [drive, b':', b'\\', ..] => drive.is_ascii_alphabetic(),
        [b'/', ..] => !value.split('/').any(is_noise),
        _ => false,
    }
}

/// Whether an unquoted value is an expression or a type, as in `token = read_token()`.
pub(super) fn is_code(value: &str) -> bool {
    let value = sample(value);
    let is_identifier = |c: char| c.is_ascii_alphabetic() || "_.:&!".contains(c);
    let (head, rest) = value.split_at(value.find(|c| !is_identifier(c)).unwrap_or(value.len()));
    let first_word = value.split([' ', ',', ';', ')']).next().unwrap_or(value);
    let is_call = !head.is_empty()
        && rest.starts_with(['(', '[', '<'])
        && (rest.len() == 1 || rest.ends_with([')', ']', '>', ',', ';', '(', '{', '?']));
    // `password = args.password` passes one along, but `password = secret` is one.
    let passes_along = rest.chars().all(|c| ",;)".contains(c))
        && (head.contains(['.', '_']) || !rest.is_empty())
        && head.rsplit('.').next().is_some_and(|last| {
            names::secrecy(last).is_some() && (head.contains('.') || !rest.is_empty())
        });
    let is_sum = !head.is_empty() && (rest.starts_with(" + ") || rest.starts_with(" = "));
    is_call || passes_along || is_sum || is_one_of(first_word, TYPES)
}

/// The inside of the quoted string at `start`, which runs to the end of the line if it is never
/// closed. JSON inside JSON writes its quotes as `\"`.
pub(super) fn quoted(line: &str, start: usize) -> Option<Range<usize>> {
    let bytes = line.as_bytes();
    match bytes.get(start..)? {
        [b'\\', b'"', ..] => {
            let length = line[start + 2..].find("\\\"");
            Some(start + 2..length.map_or(line.len(), |length| start + 2 + length))
        }
        [quote @ (b'"' | b'\''), ..] => {
            let mut end = start + 1;
            while end < bytes.len() && bytes[end] != *quote {
                end += if bytes[end] == b'\\' && *quote == b'"' {
                    2
                } else {
                    1
                };
            }
            Some(start + 1..end.min(bytes.len()))
        }
        _ => None,
    }
}

/// The index of the first byte from `start` that fails `keep`.
pub(super) fn run_end(line: &str, start: usize, keep: impl Fn(u8) -> bool) -> usize {
    start
        + line.as_bytes()[start..]
            .iter()
            .take_while(|&&byte| keep(byte))
            .count()
}

pub(super) fn after_blanks(line: &str, start: usize) -> usize {
    run_end(line, start, |byte| byte == b' ' || byte == b'\t')
}

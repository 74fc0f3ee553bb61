//! Takes the text of one word apart into literal text and expansions.

use super::scan::skip;
use super::tree::{Operation, Origin, Parameter, Part, Unparsed, Word};
use crate::limits;

/// Which characters are special.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Quoting {
    Bare,
    Double,
    /// A here-document, or arithmetic: as in double quotes, but `"` is an ordinary character.
    Document,
}

pub(super) fn parse(
    text: &str,
    origin: Origin,
    quoting: Quoting,
    depth: usize,
) -> Result<Word, Unparsed> {
    if depth > limits::NESTING {
        return Err(Unparsed::Limit(format!(
            "it nests more than {} deep",
            limits::NESTING
        )));
    }
    let mut word = Word {
        span: origin.span(0, text.len()),
        ..Word::default()
    };
    let quoted = quoting != Quoting::Bare;
    let mut at = 0;
    if let Some(user) = text
        .strip_prefix('~')
        .filter(|_| !quoted)
        .and_then(|rest| rest.split('/').next())
        && user
            .chars()
            .all(|c| c.is_alphanumeric() || "._+-".contains(c))
    {
        word.parts.push(Part::Tilde(user.to_owned()));
        at = 1 + user.len();
    }
    while let Some(c) = text[at..].chars().next() {
        let rest = &text[at + c.len_utf8()..];
        let end = || {
            skip(text, at)
                .ok_or_else(|| Unparsed::Syntax("a quote or substitution is not closed".to_owned()))
        };
        let next = rest.chars().next();
        at = match (c, next) {
            ('\\', Some('\n')) => at + 2,
            ('\\', Some(next))
                if !quoted
                    || "$`\\".contains(next)
                    || (next == '"' && quoting == Quoting::Double) =>
            {
                push_text(&mut word, next.encode_utf8(&mut [0; 4]), true);
                at + 1 + next.len_utf8()
            }
            ('\'', _) if !quoted => {
                let end = end()?;
                push_text(&mut word, &text[at + 1..end - 1], true);
                end
            }
            ('$', Some('\'')) if !quoted => {
                let end = end()?;
                let decoded = unescape(&text[at + 2..end - 1]);
                push_text(
                    &mut word,
                    decoded.split('\0').next().unwrap_or_default(),
                    true,
                );
                end
            }
            ('$', Some('"')) if !quoted => at + 1,
            ('"', _) if quoting != Quoting::Document => {
                let end = end()?;
                let inner = parse(
                    &text[at + 1..end - 1],
                    origin.after(at + 1),
                    Quoting::Double,
                    depth + 1,
                )?;
                if inner.parts.is_empty() {
                    push_text(&mut word, "", true);
                }
                word.parts.extend(inner.parts);
                end
            }
            ('`', _) => {
                let end = end()?;
                word.parts
                    .push(backticks(&text[at + 1..end - 1], origin.after(at), quoting));
                end
            }
            ('$', Some('(' | '{' | '[')) => {
                let end = end()?;
                word.parts.push(bracketed(
                    &text[at..end],
                    origin.after(at),
                    quoted,
                    depth + 1,
                )?);
                end
            }
            // Bash runs a `<(…)` inside a pattern or a default value too.
            ('<' | '>', Some('(')) if !quoted => {
                let unknown =
                    || Unparsed::Syntax("a process substitution is not closed".to_owned());
                let as_command = format!("${rest}");
                let end = skip(&as_command, 0).ok_or_else(unknown)?;
                let parts = vec![bracketed(
                    &as_command[..end],
                    origin.after(at),
                    true,
                    depth + 1,
                )?];
                word.parts.push(Part::Unknown {
                    what: "a process substitution inside a word",
                    inner: Word {
                        parts,
                        span: word.span,
                        assigns: false,
                    },
                });
                at + end
            }
            ('$', Some(_)) if name_length(rest, false) > 0 => {
                let name = &rest[..name_length(rest, false)];
                let parameter = Box::new(Parameter {
                    name: name.to_owned(),
                    subscript: None,
                    operation: Operation::Value,
                });
                word.parts.push(Part::Parameter { parameter, quoted });
                at + 1 + name.len()
            }
            _ => {
                let plain = c.len_utf8()
                    + rest
                        .find(['\\', '\'', '"', '`', '$', '<', '>'])
                        .unwrap_or(rest.len());
                push_text(&mut word, &text[at..at + plain], quoted);
                at + plain
            }
        };
    }
    Ok(word)
}

fn push_text(word: &mut Word, more: &str, is_quoted: bool) {
    if let Some(Part::Text { text, quoted }) = word.parts.last_mut()
        && *quoted == is_quoted
    {
        text.push_str(more);
    } else {
        word.parts.push(Part::Text {
            text: more.to_owned(),
            quoted: is_quoted,
        });
    }
}

/// `origin` is that of the opening backtick.
fn backticks(inner: &str, origin: Origin, quoting: Quoting) -> Part {
    let mut text = String::with_capacity(inner.len());
    let mut chars = inner.chars().peekable();
    while let Some(c) = chars.next() {
        let escaped = chars.next_if(|next| {
            c == '\\' && ("$`\\".contains(*next) || (*next == '"' && quoting == Quoting::Double))
        });
        text.push(escaped.unwrap_or(c));
    }
    let span = origin.span(0, inner.len() + 2);
    let origin = if text == inner {
        origin.after(1)
    } else {
        Origin::Within(span)
    };
    Part::Command {
        text,
        origin,
        span,
        quoted: quoting != Quoting::Bare,
        backticks: true,
    }
}

/// `$(…)`, `$((…))`, `$[…]` or `${…}`, given whole.
fn bracketed(text: &str, origin: Origin, quoted: bool, depth: usize) -> Result<Part, Unparsed> {
    let inner = &text[2..text.len() - 1];
    let arithmetic = |inner: &str, at: usize| {
        parse(inner, origin.after(at), Quoting::Document, depth).map(Part::Arithmetic)
    };
    match text.as_bytes()[1] {
        b'{' => parameter(inner, origin.after(2), quoted, depth),
        b'[' => arithmetic(inner, 2),
        _ => match inner
            .strip_prefix('(')
            .and_then(|rest| rest.strip_suffix(')'))
            .filter(|sum| is_balanced(sum))
        {
            Some(sum) => arithmetic(sum, 3),
            None => Ok(Part::Command {
                text: inner.to_owned(),
                origin: origin.after(2),
                span: origin.span(0, text.len()),
                quoted,
                backticks: false,
            }),
        },
    }
}

fn is_balanced(text: &str) -> bool {
    let step = |depth: usize, c: char| match c {
        '(' => Some(depth + 1),
        ')' => depth.checked_sub(1),
        _ => Some(depth),
    };
    text.chars().try_fold(0, step) == Some(0)
}

/// The length of the parameter's name that `text` starts with. Only in braces has a number several digits.
fn name_length(text: &str, braced: bool) -> usize {
    let run = |fits: fn(char) -> bool| text.find(|c| !fits(c)).unwrap_or(text.len());
    match text.chars().next() {
        Some('0'..='9') if braced => run(|c| c.is_ascii_digit()),
        Some('0'..='9' | '@' | '*' | '#' | '?' | '-' | '$' | '!') => 1,
        _ => run(|c| c.is_ascii_alphanumeric() || c == '_'),
    }
}

/// What stands between `${` and `}`.
fn parameter(text: &str, origin: Origin, quoted: bool, depth: usize) -> Result<Part, Unparsed> {
    // Inside double quotes, single quotes in the word do not stop its substitutions from running.
    let quoting = if quoted {
        Quoting::Double
    } else {
        Quoting::Bare
    };
    let word =
        |rest: &str, quoting| parse(rest, origin.after(text.len() - rest.len()), quoting, depth);
    let unknown = |what| {
        Ok(Part::Unknown {
            what,
            inner: word(text, Quoting::Document)?,
        })
    };

    let measured = text
        .strip_prefix('#')
        .filter(|rest| name_length(rest, true) > 0);
    let body = measured.unwrap_or(text);
    let (name, mut rest) = body.split_at(name_length(body, true));
    if name.is_empty() || (name == "!" && !rest.is_empty()) {
        return unknown(if name.is_empty() {
            "this form of ${…}"
        } else {
            "an indirect expansion"
        });
    }
    let mut subscript = None;
    if let Some((index, after)) = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
        if index.contains(['[', '$', '`', '"', '\'', '\\'])
            && index
                .strip_prefix('$')
                .is_none_or(|name| name_length(name, false) != name.len())
        {
            return unknown("a computed subscript");
        }
        subscript = Some(parse(
            index,
            origin.after(text.len() - rest.len() + 1),
            Quoting::Document,
            depth,
        )?);
        rest = after;
    }
    let or_empty = rest.starts_with(':');
    let tested = rest.strip_prefix(':').unwrap_or(rest);
    let operation = match (tested.chars().next(), or_empty) {
        (None, false) if measured.is_some() => Operation::Length,
        (None, false) => Operation::Value,
        _ if measured.is_some() => return unknown("this form of ${…}"),
        (Some(sign @ ('-' | '=')), _) => Operation::Default {
            word: word(&tested[1..], quoting)?,
            or_empty,
            assigns: sign == '=',
        },
        (Some('?'), _) => Operation::Require(word(&tested[1..], quoting)?),
        (Some('+'), _) => Operation::Alternative(word(&tested[1..], quoting)?),
        (Some(_), true) => Operation::Slice(word(tested, Quoting::Document)?),
        (Some(sign @ ('#' | '%')), false) => {
            let longest = tested[1..].starts_with(sign);
            Operation::Trim {
                pattern: word(&tested[1 + usize::from(longest)..], Quoting::Bare)?,
                from_end: sign == '%',
                longest,
            }
        }
        (Some('/' | '^' | ','), false) => Operation::Rewrite(word(tested, quoting)?),
        (Some('@'), false) if matches!(tested, "@Q" | "@U" | "@u" | "@L") => {
            Operation::Rewrite(Word::default())
        }
        _ => return unknown("this form of ${…}"),
    };
    Ok(Part::Parameter {
        parameter: Box::new(Parameter {
            name: name.to_owned(),
            subscript,
            operation,
        }),
        quoted,
    })
}

/// Decodes the backslash escapes of `$'…'`, `echo -e` and `printf`.
pub(crate) fn unescape(text: &str) -> String {
    let mut decoded = String::with_capacity(text.len());
    let mut rest = text;
    while let Some((before, after)) = rest.split_once('\\') {
        decoded.push_str(before);
        let mut chars = after.chars();
        let Some(kind) = chars.next() else {
            return decoded + "\\";
        };
        rest = chars.as_str();
        let (digits, radix, most) = match kind {
            '0'..='7' => (after, 8, 3),
            'x' => (rest, 16, 2),
            'u' => (rest, 16, 4),
            'U' => (rest, 16, 8),
            _ => ("", 16, 0),
        };
        let length = digits
            .chars()
            .take(most)
            .take_while(|c| c.is_digit(radix))
            .count();
        if let Ok(code) = u32::from_str_radix(&digits[..length], radix) {
            let code = if radix == 8 { code & 0xff } else { code };
            decoded.push(
                char::from_u32(code)
                    .filter(|c| !crate::arg::is_marker(*c))
                    .unwrap_or(crate::arg::OPAQUE),
            );
            rest = &digits[length..];
        } else if let Some(at) = "abefnrtv\\'\"?E".find(kind) {
            decoded.push(char::from(b"\x07\x08\x1b\x0c\n\r\t\x0b\\'\"?\x1b"[at]));
        } else if kind == 'c' {
            decoded.push(crate::arg::OPAQUE);
        } else {
            decoded.extend(['\\', kind]);
        }
    }
    decoded + rest
}

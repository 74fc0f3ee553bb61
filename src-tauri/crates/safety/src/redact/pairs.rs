//! Secrets beside their names: `.env`, INI, TOML, YAML, JSON and XML values, headers, query
//! strings, connection strings and `--flag=value`.

use std::ops::Range;

use super::names::{self, LONGEST_NAME, Secrecy, is_name_byte, is_one_of};
use super::values::{self, after_blanks, run_end};

const SCHEMES: &str = "bearer basic token digest negotiate ntlm apikey bot oauth";

/// A name and the separator after it.
struct Pair<'a> {
    line: &'a str,
    name: Range<usize>,
    separator: usize,
    secrecy: Secrecy,
}

pub(super) fn find(line: &str, found: &mut Vec<Range<usize>>) {
    let mut position = 0;
    // Where the last value that was not a secret ended. Names within it are still read, but only
    // a few, or a line of nothing but names would be scanned once for each.
    let (mut rejected_until, mut retries) = (0, 0);
    while let Some(offset) = line[position..].find(['=', ':', '>']) {
        let separator = position + offset;
        position = separator + 1;
        let Some(pair) = Pair::at(line, separator) else {
            continue;
        };
        let Some((value, is_secret)) = pair.value() else {
            continue;
        };
        retries = if separator < rejected_until {
            retries + 1
        } else {
            0
        };
        rejected_until = rejected_until.max(value.end);
        if is_secret || retries > 32 {
            position = position.max(value.end);
            found.push(value);
        }
    }
}

impl<'a> Pair<'a> {
    fn at(line: &'a str, separator: usize) -> Option<Self> {
        let before = line[..separator].trim_end_matches([' ', '\t']);
        let before = before.strip_suffix(']').unwrap_or(before);
        let end = before.trim_end_matches(['"', '\'', '\\']).len();
        let length = line.as_bytes()[..end]
            .iter()
            .rev()
            .take(LONGEST_NAME + 1)
            .take_while(|&&byte| is_name_byte(byte))
            .count();
        let name = end - length..end;
        let secrecy = match &line[name.clone()] {
            "key" | "code" if line[..name.start].ends_with(['?', '&']) => Secrecy::Possible,
            _ if line[..name.start].ends_with("alias ") => return None,
            name => names::secrecy(name)?,
        };
        Some(Self {
            line,
            name,
            separator,
            secrecy,
        })
    }

    fn name(&self) -> &'a str {
        &self.line[self.name.clone()]
    }

    fn before(&self) -> &'a str {
        &self.line[..self.name.start]
    }

    /// The value, and whether it is a secret.
    fn value(&self) -> Option<(Range<usize>, bool)> {
        let line = self.line;
        let after = match &line.as_bytes()[self.separator..] {
            [b'>', ..] => return self.element_text(),
            [b':', b':', ..] | [b'=', b'=', ..] | [b':', b'/', b'/', ..] => return None,
            [b':', b'=', ..] | [b'=', b'>', ..] => self.separator + 2,
            [b':', ..] if self.is_label() => return None,
            _ => self.separator + 1,
        };
        let start = after_blanks(line, after);
        if let Some(inside) = values::quoted(line, start) {
            // In `grep "password=" file` and `read -p "Your password: " x` the quote closes a string.
            let is_left_open =
                inside.end == line.len() && line[inside.clone()].starts_with([' ', ';']);
            let closes = is_left_open
                || (self.before().ends_with(['"', '\'']) && self.name.end == self.separator);
            let value = self.without_scheme(inside);
            let is_secret = !closes && values::is_secret(&line[value.clone()], self.secrecy);
            return (!closes).then_some((value, is_secret));
        }
        let is_tight = self.is_equals() && !line[..self.separator].ends_with(' ');
        if is_tight && start > after && !self.starts_line() {
            return None;
        }
        let value = self.without_scheme(start..self.bare_end(start, is_tight));
        let text = &line[value.clone()];
        let is_secret = values::is_secret(text, self.secrecy)
            && !values::is_code(text)
            && !self.is_prose(&value);
        Some((value, is_secret))
    }

    fn is_equals(&self) -> bool {
        self.line.as_bytes()[self.separator] == b'='
    }

    /// A colon after a file's name, a program's, a test's verdict or a part of an ARN.
    fn is_label(&self) -> bool {
        let is_file = self.secrecy == Secrecy::Possible && self.name().contains('.');
        let is_joined =
            self.before().ends_with(':') && !self.line[self.separator..].starts_with(": ");
        let is_quoted = self.name.end < self.separator;
        !is_quoted
            && (is_file
                || is_joined
                || self.before().ends_with('/')
                || matches!(self.name(), "PASS" | "Pass"))
    }

    fn is_header(&self) -> bool {
        is_one_of(
            self.name(),
            "authorization proxy-authorization cookie set-cookie",
        )
    }

    /// Nothing comes before but indentation, a list dash, a diff sign, or grep's `file:12:`.
    fn starts_line(&self) -> bool {
        let before = self.before();
        before.len() < 256 && {
            let before = before.trim_end_matches([' ', '\t', '-', '+', '#', '>', '<']);
            before.is_empty() || (before.ends_with(':') && !before.contains(' '))
        }
    }

    fn bare_end(&self, start: usize, is_tight: bool) -> usize {
        let line = self.line;
        if self.is_header() && !self.is_equals() {
            let opener = self
                .before()
                .bytes()
                .last()
                .filter(|byte| b"\"'".contains(byte));
            return run_end(line, start, |byte| Some(byte) != opener && byte != b'\r');
        }
        if self.starts_line() && !is_tight {
            let rest = &line[start..run_end(line, start, |byte| byte != b'\r')];
            return start + rest.split(" #").next().unwrap_or(rest).trim_end().len();
        }
        let stops: &[u8] = match self.before().bytes().last() {
            Some(b'?' | b'&') => b"&#\"'<>)",
            Some(b';') => b";\"'",
            _ if self.starts_line() => b"",
            _ if self.is_equals() => b"\"'",
            _ => b"\"',}",
        };
        let end = run_end(line, start, |byte| byte > b' ' && !stops.contains(&byte));
        let is_followed = end < line.len() && line[start..end].ends_with(';');
        end - usize::from(is_followed)
    }

    /// `Bearer` and its kin say how to read a secret, and are worth keeping.
    fn without_scheme(&self, value: Range<usize>) -> Range<usize> {
        match values::sample(&self.line[value.clone()]).split_once(' ') {
            Some((scheme, _)) if is_one_of(scheme, SCHEMES) => {
                value.start + scheme.len() + 1..value.end
            }
            _ => value,
        }
    }

    /// `invalid token: expected a name` and `passwd: password updated` are messages, and
    /// `pass: 12` is a count.
    fn is_prose(&self, value: &Range<usize>) -> bool {
        let text = values::sample(&self.line[value.clone()]);
        let is_words = text
            .bytes()
            .all(|byte| byte.is_ascii_alphabetic() || b" .,:".contains(&byte))
            && !values::looks_random(text);
        if self.name() == "pass" && text.len() < 4 {
            return true;
        }
        if self.is_equals() || !is_words {
            return false;
        }
        if self.starts_line() {
            self.name() == "passwd" || (self.secrecy != Secrecy::Password && text.contains(' '))
        } else {
            self.secrecy != Secrecy::Password || self.line[value.end..].starts_with(' ')
        }
    }

    fn element_text(&self) -> Option<(Range<usize>, bool)> {
        if !self.before().ends_with('<') {
            return None;
        }
        let start = self.separator + 1;
        let end = run_end(self.line, start, |byte| byte != b'<');
        let is_secret = self.line[end..].starts_with("</")
            && values::is_secret(&self.line[start..end], self.secrecy);
        Some((start..end, is_secret))
    }
}

//! `sed`: its script is read for the commands that write files, read them or run programs.

use crate::analysis::{Analysis, Call};
use crate::arg::{self, Arg};
use crate::findings::{Access, Taint};
use crate::rules::{Matched, Note};

/// What a script does besides editing the stream.
#[derive(Debug, PartialEq, Eq)]
enum Reach {
    Reads(String),
    Writes(String),
    /// With no command given, it runs the text that is being edited.
    Runs(String),
}

pub(super) fn sed(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_words(call, matched);
    let mut operands = &matched.operands[..];
    let mut suffix = matched
        .values("-i")
        .last()
        .map(|suffix| suffix.text.as_str());
    // BSD sed takes the backup suffix as a word of its own.
    let is_suffix = |word: &Arg| {
        word.text.is_empty()
            || (word.text.starts_with('.') && !word.text.contains('/') && !matched.has("-e -f"))
    };
    if let [first, _, ..] = operands
        && matched.has("-i")
        && suffix.is_none()
        && is_suffix(first)
    {
        (suffix, operands) = (
            Some(first.text.as_str()).filter(|text| !text.is_empty()),
            &operands[1..],
        );
    }
    let mut scripts: Vec<Arg> = matched.values("-e").cloned().collect();
    if let Some((script, files)) = operands.split_first().filter(|_| !matched.has("-e -f")) {
        (scripts, operands) = (vec![script.clone()], files);
    }
    for file in matched.values("-f") {
        analysis.run_script(file, call.stdin);
    }
    if let Some(span) = scripts
        .iter()
        .map(|script| script.span)
        .reduce(crate::Span::to)
    {
        let texts: Vec<&str> = scripts.iter().map(|script| script.text.as_str()).collect();
        check_script(
            analysis,
            &Arg::new(arg::without_globs(&texts.join("\n")), span),
        );
    }

    let mut taint = Taint::default();
    for file in operands.iter().filter(|file| file.text != "-") {
        taint = taint.with(analysis.touch(
            if matched.has("-i") {
                Access::Edit
            } else {
                Access::Read
            },
            file,
            false,
        ));
        if let Some(suffix) = suffix {
            let backup = if suffix.contains('*') {
                suffix.replace('*', &file.text)
            } else {
                format!("{}{suffix}", file.text)
            };
            analysis.touch(Access::Receive, &file.with_text(backup), false);
        }
    }
    if matched.has("-i") && operands.is_empty() {
        analysis.found.note(
            Note::Ask,
            "sed -i changes files, but is given none",
            call.span,
        );
    }
    analysis.unknown_output(call, taint)
}

fn check_script(analysis: &mut Analysis<'_>, script: &Arg) {
    if analysis.found.holes.could_be_code(&script.text) {
        analysis.found.not_understood(
            "Part of the sed script is known only when it runs",
            script.span,
        );
    }
    let mut reaches = Vec::new();
    if read_script(&mut script.text.as_str(), &mut reaches).is_none() {
        analysis
            .found
            .not_understood("The sed script is not understood", script.span);
    }
    for reach in reaches {
        match reach {
            Reach::Reads(file) => {
                analysis.touch(Access::Read, &script.with_text(file), false);
            }
            Reach::Writes(file) => {
                analysis.touch(Access::Overwrite, &script.with_text(file), false);
            }
            Reach::Runs(code) => {
                analysis
                    .found
                    .hidden_code("The sed script runs text as shell commands", script.span);
                analysis.run_code(&script.with_text(code), None);
            }
        }
    }
}

/// Reads the whole script. `None` if some of it is not understood.
fn read_script(rest: &mut &str, reaches: &mut Vec<Reach>) -> Option<()> {
    loop {
        *rest = rest.trim_start_matches([' ', '\t', '\n', ';']);
        if rest.is_empty() {
            return Some(());
        }
        skip_addresses(rest)?;
        match take_char(rest)? {
            '{' | '}' | '=' | 'd' | 'D' | 'g' | 'G' | 'h' | 'H' | 'n' | 'N' | 'p' | 'P' | 'x'
            | 'z' | 'F' => {}
            'l' | 'q' | 'Q' => {
                *rest = rest.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit())
            }
            ':' | 'b' | 't' | 'T' => {
                *rest = rest.trim_start_matches(' ');
                *rest = &rest[rest.find([';', '\n', '}', ' ', '\t']).unwrap_or(rest.len())..];
            }
            '#' => drop(take_line(rest)),
            'a' | 'i' | 'c' => {
                while take_line(rest)
                    .bytes()
                    .rev()
                    .take_while(|byte| *byte == b'\\')
                    .count()
                    % 2
                    == 1
                {}
            }
            'r' | 'R' => reaches.push(Reach::Reads(take_line(rest).trim_start().to_owned())),
            'w' | 'W' => reaches.push(Reach::Writes(take_line(rest).trim_start().to_owned())),
            'e' => reaches.push(Reach::Runs(take_line(rest).to_owned())),
            command @ ('s' | 'y') => {
                let delimiter = take_char(rest)?;
                skip_delimited(rest, delimiter, command == 's')?;
                let replacement = skip_delimited(rest, delimiter, false)?;
                while let Some(flag) = rest.chars().next().filter(|flag| !";\n}#".contains(*flag)) {
                    take_char(rest);
                    match flag {
                        'w' => reaches.push(Reach::Writes(take_line(rest).trim_start().to_owned())),
                        'e' => reaches.push(Reach::Runs(replacement.to_owned())),
                        'g' | 'p' | 'i' | 'I' | 'm' | 'M' | ' ' | '\t' | '0'..='9' => continue,
                        _ => return None,
                    }
                    if flag == 'w' {
                        break;
                    }
                }
            }
            _ => return None,
        }
    }
}

fn skip_addresses(rest: &mut &str) -> Option<()> {
    loop {
        *rest = rest.trim_start_matches(|c: char| {
            c.is_ascii_digit() || " \t$,~+!".contains(c) || arg::is_marker(c)
        });
        let delimiter = match rest.chars().next() {
            Some('/') => take_char(rest)?,
            Some('\\') => take_char(rest).and_then(|_| take_char(rest))?,
            _ => return Some(()),
        };
        skip_delimited(rest, delimiter, true)?;
        *rest = rest.trim_start_matches(['I', 'M']);
    }
}

/// Skips to just past the closing delimiter, and returns what lay before it. In a pattern, a
/// delimiter inside `[…]` does not close it.
fn skip_delimited<'t>(rest: &mut &'t str, delimiter: char, is_pattern: bool) -> Option<&'t str> {
    let whole = *rest;
    loop {
        let before = whole.len() - rest.len();
        match take_char(rest)? {
            c if c == delimiter => return Some(&whole[..before]),
            '\\' => drop(take_char(rest)?),
            '[' if is_pattern => {
                *rest = rest.strip_prefix('^').unwrap_or(rest);
                *rest = rest.strip_prefix(']').unwrap_or(rest);
                loop {
                    match take_char(rest)? {
                        ']' => break,
                        '[' if rest.starts_with([':', '.', '=']) => {
                            *rest = rest[1..].split_once(&format!("{}]", &rest[..1]))?.1
                        }
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}

fn take_char(rest: &mut &str) -> Option<char> {
    let c = rest.chars().next()?;
    *rest = &rest[c.len_utf8()..];
    Some(c)
}

fn take_line<'t>(rest: &mut &'t str) -> &'t str {
    let (line, after) = rest.split_once('\n').unwrap_or((rest, ""));
    *rest = after;
    line
}

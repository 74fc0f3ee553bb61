//! `echo` and `printf`, whose output is worked out, since it is often fed to a shell or to `xargs`.

use crate::analysis::{Analysis, Call, Value};
use crate::arg::{self, Arg};
use crate::bash::unescape;
use crate::rules::Matched;
use crate::{Dialect, limits};

pub(super) fn echo(analysis: &mut Analysis<'_>, call: Call<'_>, _: &Matched<'_>) -> String {
    let is_option = |word: &&Arg| {
        word.text.strip_prefix('-').is_some_and(|letters| {
            !letters.is_empty() && letters.chars().all(|c| "neE".contains(c))
        })
    };
    let (options, words) = call
        .words
        .split_at(call.words.iter().take_while(is_option).count());
    let has = |letter| options.iter().any(|option| option.text.contains(letter));
    let text = Arg::joined(words)
        .map(|joined| joined.text)
        .unwrap_or_default();
    let end = if has('n') { "" } else { "\n" };
    if has('e') || analysis.dialect == Dialect::Zsh {
        unescape(&text) + end
    } else if !analysis.scope.interactive
        && text
            .split('\\')
            .skip(1)
            .any(|rest| rest.is_empty() || rest.starts_with(char::is_alphanumeric))
    {
        // Whether `sh` decodes the escapes depends on which shell it is.
        analysis.found.holes.either(&text, &unescape(&text)) + end
    } else {
        text + end
    }
}

pub(super) fn printf(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_hidden_flags(call.name, matched.operands[..matched.exposed].iter());
    let Some((format, values)) = matched.operands.split_first() else {
        return String::new();
    };
    let directives = format.text.replace("%%", "");
    let assigns = directives.split('%').skip(1).any(|rest| {
        rest.trim_start_matches(|c: char| !c.is_ascii_alphabetic() || "lhjzt".contains(c))
            .starts_with('n')
    });
    if assigns || (analysis.found.holes.is_opaque(&format.text) && !values.is_empty()) {
        analysis
            .found
            .not_understood("A format with %n sets variables", format.span);
    }
    // Zsh evaluates the arguments of numeric formats as arithmetic.
    if analysis.dialect == Dialect::Zsh
        && render(&format.text, &[]).is_none()
        && values
            .iter()
            .any(|value| value.text.contains('[') || analysis.found.holes.is_opaque(&value.text))
    {
        analysis.found.not_understood(
            "Formats text as a number, which can run code in zsh",
            call.span,
        );
    }
    let text = render(&format.text, values)
        .unwrap_or_else(|| analysis.unknown_output(call, Default::default()));
    match matched.values("-v").last() {
        Some(name) => {
            analysis.assign(&name.text, Value::Text(text), name.span);
            String::new()
        }
        None => text,
    }
}

/// What `printf` prints, if its format uses nothing but `%s` and `%b`.
fn render(format: &str, values: &[Arg]) -> Option<String> {
    let mut values = values.iter().peekable();
    let mut text = String::new();
    while !arg::has_hole(format) && text.len() <= limits::LENGTH {
        let remaining = values.len();
        let mut rest = format;
        while let Some((before, after)) = rest.split_once('%') {
            text += &unescape(before);
            match after.chars().next()? {
                '%' => text.push('%'),
                's' => text += values.next().map_or("", |value| &value.text),
                'b' => text += &unescape(values.next().map_or("", |value| &value.text)),
                _ => return None,
            }
            rest = &after[1..];
        }
        text += &unescape(rest);
        if values.peek().is_none() || values.len() == remaining {
            return Some(text.replace('\0', "\n"));
        }
    }
    None
}

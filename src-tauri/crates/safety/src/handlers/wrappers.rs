//! Programs that run the rest of their words, and do something first that a rule cannot say.

use crate::analysis::{Analysis, Call, Value};
use crate::arg::{Arg, OPAQUE};
use crate::findings::{Access, Shape, Taint};
use crate::paths;
use crate::rules::{Matched, Note};

/// `command`, `builtin` and `exec`, which skip aliases and functions.
pub(super) fn in_this_shell(
    analysis: &mut Analysis<'_>,
    call: Call<'_>,
    matched: &Matched<'_>,
) -> String {
    analysis.check_words(call, matched);
    if call.name == "command" && matched.has("-v -V") {
        return format!(
            "/usr/bin/{}",
            analysis.unknown(Shape::Name, Taint::default())
        );
    }
    if let Some(run) = analysis.found.owner {
        analysis.found.runs[run].transparent = true;
    }
    analysis.run_program(&matched.operands, call.stdin)
}

pub(super) fn env(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_words(call, matched);
    let mut words: Vec<Arg> = Vec::new();
    for text in matched.values("-S") {
        analysis.found.not_understood(
            "Splits a string into a command by rules of its own",
            text.span,
        );
        words.extend(
            text.text
                .split_whitespace()
                .map(|word| text.with_text(word.trim_matches(['\'', '"']))),
        );
    }
    words.extend(
        matched
            .operands
            .iter()
            .skip_while(|word| word.text == "-")
            .cloned(),
    );
    analysis.in_child(|analysis| {
        for name in matched.values("-u") {
            analysis.store(&name.text, Value::Unset);
        }
        if let Some(folder) = matched.values("-C").last() {
            analysis.scope.cwd = paths::normalize(&analysis.locate(&folder.text));
        }
        if matched.has("-i")
            || matched
                .operands
                .first()
                .is_some_and(|word| word.text == "-")
        {
            forget_environment(analysis);
        }
        match set_leading_variables(analysis, &words) {
            [] => analysis.print_variables(call),
            command => analysis.run_inner(command, call.stdin),
        }
    })
}

pub(super) fn sudo(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    analysis.check_words(call, matched);
    if matched.operands.is_empty() && matched.has("-k -K -V") && matched.flags.len() == 1 {
        analysis.found.note(
            Note::Ask,
            format!(
                "Asks {} about itself, or to forget your password",
                call.name
            ),
            call.span,
        );
        return OPAQUE.to_string();
    }
    analysis.found.privilege(call.name, call.span);
    analysis.in_child(|analysis| {
        if let Some(folder) = matched.values("-D").last() {
            analysis.scope.cwd = paths::normalize(&analysis.locate(&folder.text));
        } else if matched.has("-i") {
            analysis.scope.cwd = "/root".to_owned();
        }
        if !matched.has("-E --preserve-env") {
            let search_path = analysis.variable("PATH");
            forget_environment(analysis);
            analysis.store("PATH", search_path);
            analysis.store("HOME", Value::Text("/root".to_owned()));
        }
        match set_leading_variables(analysis, &matched.operands) {
            _ if matched.has("-l -v") => OPAQUE.to_string(),
            files if matched.has("-e") => {
                for file in files {
                    analysis.touch(Access::Edit, file, false);
                }
                String::new()
            }
            [] => match call.stdin {
                Some(code) => analysis.run_code(&Arg::new(code, call.span), None),
                None => {
                    analysis.found.hidden_code(
                        "Starts a shell, which runs whatever is typed into it",
                        call.span,
                    );
                    OPAQUE.to_string()
                }
            },
            command => analysis.run_inner(command, call.stdin),
        }
    })
}

/// Exports the leading `NAME=value` words, and returns the rest.
fn set_leading_variables<'w>(analysis: &mut Analysis<'_>, mut words: &'w [Arg]) -> &'w [Arg] {
    while let Some((word, rest)) = words.split_first()
        && let Some((name, value)) = word.text.split_once('=')
    {
        if word.splits && analysis.found.holes.is_opaque(&word.text) {
            analysis.found.hidden_code(
                "An unquoted value could hold the command that is run",
                word.span,
            );
        }
        analysis.export(name, Some(value), word.span);
        words = rest;
    }
    words
}

/// After `env -i` or `sudo`, a shell that is started finds every variable unset.
fn forget_environment(analysis: &mut Analysis<'_>) {
    analysis.scope.variables = Default::default();
    analysis.scope.emptied = true;
}

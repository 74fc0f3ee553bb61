//! Matches a cmdlet against the allow, deny and only lists, through aliases, letter case and
//! shortened parameters. As in bash, doubt goes against the command.

use super::Walk;
use super::binding::candidates;
use super::catalog::CATALOG;
use super::cmdlet::Use;
use crate::arg;
use crate::findings::Run;
use crate::rules::wildcard;
use crate::{Invocation, Risk, Span};

impl Walk<'_, '_> {
    /// Makes the cmdlet the owner of the reasons that follow, and returns the owner before it.
    pub(super) fn record_cmdlet(&mut self, given: &Use<'_>, spelled: &str) -> Option<usize> {
        // One entry can describe several cmdlets, each under its own full name.
        let name = if spelled.contains('-') {
            spelled.rsplit('\\').next().unwrap_or(spelled)
        } else {
            &given.cmdlet.name
        };
        let name = if name.eq_ignore_ascii_case(&given.cmdlet.name) {
            &given.cmdlet.name
        } else {
            name
        };
        let arguments = given.arguments.iter().flat_map(|argument| {
            let name = (!argument.name.is_empty()).then(|| format!("-{}", argument.name));
            name.into_iter()
                .chain(argument.value.items.iter().map(|item| arg::shown(item)))
        });
        let invocation = Invocation {
            program: name.to_owned(),
            subcommand: Vec::new(),
            arguments: arguments.collect(),
            span: given.span,
        };
        self.record(invocation, |entry, certainly| {
            matches(entry, name, given, certainly)
        })
    }

    /// The same for a method of .NET.
    pub(super) fn record_call(&mut self, label: &str, span: Span) -> Option<usize> {
        let invocation = Invocation {
            program: label.to_owned(),
            subcommand: Vec::new(),
            arguments: Vec::new(),
            span,
        };
        self.record(invocation, |entry, _| {
            wildcard(&entry.trim().to_lowercase(), &label.to_lowercase())
        })
    }

    fn record(
        &mut self,
        invocation: Invocation,
        matches: impl Fn(&str, bool) -> bool,
    ) -> Option<usize> {
        let found = &mut self.analysis.found;
        let lists = &found.policy.powershell;
        let Invocation { program, span, .. } = &invocation;
        if let Some(entry) = lists.deny.iter().find(|entry| matches(entry, false)) {
            found.unlisted_reason(
                Risk::Blocked,
                format!("`{entry}` is in your `deny` list"),
                *span,
            );
        }
        if !lists.only.is_empty() && !lists.only.iter().any(|entry| matches(entry, true)) {
            found.unlisted_reason(
                Risk::Blocked,
                format!("{program} is not in your `only` list"),
                *span,
            );
        }
        let allowed = found.dialect == crate::Dialect::PowerShell
            && lists.allow.iter().any(|entry| matches(entry, true));
        let words = std::iter::once(program)
            .chain(&invocation.arguments)
            .cloned()
            .collect::<Vec<_>>()
            .join(" ");
        let prefix = (words.len() <= 200 && !words.contains(['*', '…']) && matches(&words, true))
            .then_some(words);
        found.runs.push(Run {
            invocation,
            allowed,
            prefix,
            transparent: false,
            inspector: false,
            fit_to_run_unconfined: false,
        });
        found.owner.replace(found.runs.len() - 1)
    }
}

/// Whether the use is `entry`: `certainly`, or else possibly.
fn matches(entry: &str, name: &str, given: &Use<'_>, certainly: bool) -> bool {
    let words = super::cmd::words(&entry.trim().trim_end_matches(" *").replace('\'', "\""));
    let Some((wanted, rest)) = words.split_first() else {
        return false;
    };
    let is_alias = !wanted.contains('-')
        && CATALOG
            .cmdlet(wanted)
            .is_some_and(|(cmdlet, _)| cmdlet.name == name);
    if !is_alias && !wildcard(&wanted.to_lowercase(), &name.to_lowercase()) {
        return false;
    }
    let (parameters, values): (Vec<&String>, Vec<&String>) =
        rest.iter().partition(|word| word.starts_with('-'));
    let has_parameter = |word: &&String| {
        let meanings = candidates(given.cmdlet, &word[1..]);
        meanings
            .iter()
            .any(|parameter| given.get(&parameter.names[0]).is_some())
            || (!certainly && meanings.is_empty())
    };
    let tidy = |text: &str| {
        text.to_lowercase()
            .replace('\\', "/")
            .trim_start_matches("./")
            .to_owned()
    };
    let fits = |wanted: &str, item: &String| {
        if arg::has_hole(item) {
            !certainly
        } else {
            wildcard(&tidy(wanted), &tidy(item))
        }
    };
    let items: Vec<&String> = given
        .arguments
        .iter()
        .flat_map(|argument| &argument.value.items)
        .collect();
    let is_piped = given.input.is_some();
    // An entry that names a value allows that value, and not others beside it.
    let has_no_others = values.is_empty()
        || (!is_piped
            && items
                .iter()
                .all(|item| values.iter().any(|wanted| fits(wanted, item))));
    let has_values = values
        .iter()
        .all(|wanted| (is_piped && !certainly) || items.iter().any(|item| fits(wanted, item)));
    parameters.iter().all(has_parameter) && has_values && (has_no_others || !certainly)
}

//! Gives each of a cmdlet's arguments to a parameter, as PowerShell would: by any unique start of a
//! name, in any case, and then by position. Every argument is accounted for.

use super::catalog::{CATALOG, Cmdlet, Parameter};
use super::tree::{Kind, Node};
use crate::Span;
use crate::rules::Action;

/// A parameter that was given, by name or by position.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bound<'n> {
    /// `None` for one that the cmdlet's entry does not list.
    pub(crate) parameter: Option<&'static Parameter>,
    /// The name as it was written. Empty if it was given by position.
    pub(crate) spelled: &'n str,
    pub(crate) value: Option<&'n Node>,
    pub(crate) span: Span,
}

impl Bound<'_> {
    pub(crate) fn is(&self, name: &str) -> bool {
        self.parameter
            .is_some_and(|parameter| parameter.names[0] == name)
    }
}

/// Every parameter that `spelled` could mean. A cmdlet's own come before the common ones.
pub(super) fn candidates(cmdlet: &'static Cmdlet, spelled: &str) -> Vec<&'static Parameter> {
    let all = || cmdlet.parameters.iter().chain(&CATALOG.common);
    let is_exact = |parameter: &&Parameter| {
        parameter
            .names
            .iter()
            .any(|name| name.eq_ignore_ascii_case(spelled))
    };
    if let Some(parameter) = all().find(is_exact) {
        return vec![parameter];
    }
    let starts = |name: &String| {
        name.get(..spelled.len())
            .is_some_and(|start| start.eq_ignore_ascii_case(spelled))
    };
    let among = |parameters: &'static [Parameter]| -> Vec<_> {
        parameters
            .iter()
            .filter(|parameter| parameter.names.iter().any(starts))
            .collect()
    };
    Some(among(&cmdlet.parameters))
        .filter(|own| !own.is_empty())
        .unwrap_or_else(|| among(&CATALOG.common))
}

pub(crate) fn bind<'n>(cmdlet: &'static Cmdlet, arguments: &[&'n Node]) -> Vec<Bound<'n>> {
    let mut bound = Vec::new();
    let mut loose = Vec::new();
    let mut rest = arguments.iter().copied().peekable();
    while let Some(node) = rest.next() {
        if node.kind != Kind::Parameter {
            loose.push(node);
            continue;
        } else if node.value == "-" {
            loose.extend(rest.by_ref());
            break;
        }
        let mut meanings = candidates(cmdlet, &node.value);
        // PowerShell refuses a name that is ambiguous, but this entry may not list every parameter.
        // So each meaning counts, unless it would make the command milder.
        if meanings.len() > 1 || node.value.len() < 2 {
            meanings.retain(|parameter| !parameter.does.contains(&Action::DryRun));
        }
        let takes_value =
            !meanings.is_empty() && meanings.iter().all(|parameter| parameter.role.is_some());
        let value = node
            .children
            .first()
            .or_else(|| rest.next_if(|next| takes_value && next.kind != Kind::Parameter));
        let span = value.map_or(node.span, |value| node.span.to(value.span));
        let given = Bound {
            parameter: None,
            spelled: &node.value,
            value,
            span,
        };
        if meanings.is_empty() {
            bound.push(given);
        }
        bound.extend(meanings.into_iter().map(|parameter| Bound {
            parameter: Some(parameter),
            ..given
        }));
    }

    let is_taken = |name: &str| {
        bound
            .iter()
            .any(|given| given.is(name) || (name == "Path" && given.is("LiteralPath")))
    };
    let free: Vec<&String> = cmdlet
        .positional
        .iter()
        .filter(|name| !is_taken(name))
        .collect();
    for (index, node) in loose.into_iter().enumerate() {
        // One too many is an error, unless an unlisted parameter took it. The first role is the gravest.
        let name = free.get(index).copied().or(cmdlet.positional.first());
        let parameter = cmdlet
            .parameters
            .iter()
            .find(|parameter| Some(&parameter.names[0]) == name);
        bound.push(Bound {
            parameter,
            spelled: "",
            value: Some(node),
            span: node.span,
        });
    }
    bound
}

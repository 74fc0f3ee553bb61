//! PowerShell: cmdlets with their parameters spelled out, programs, pipes and .NET calls.

use super::{Explainer, PartKind, meaning_of};
use crate::Span;
use crate::arg::Arg;
use crate::powershell::binding::bind;
use crate::powershell::catalog::CATALOG;
use crate::powershell::tree::{self, Kind, Node};

impl Explainer<'_> {
    pub(super) fn powershell(&mut self) {
        if let Ok(root) = tree::parse(self.command, None, self.facts) {
            self.node(&root, 0);
        }
    }

    fn node(&mut self, node: &Node, depth: usize) {
        let mut inner = depth;
        match (node.kind, &node.children[..]) {
            (Kind::Command, _) => {
                self.cmdlet(node, depth);
                inner += 2;
            }
            (Kind::Pipeline, stages) => {
                for pair in stages.windows(2) {
                    self.operator(
                        Span::new(pair[0].span.end, pair[1].span.start),
                        "|",
                        "Pass its objects to the next command",
                        depth,
                    );
                }
            }
            (Kind::Redirection, _) => {
                let meaning = if node.form == "Append" {
                    "Add its output to this file"
                } else {
                    "Write its output to this file, replacing what it holds"
                };
                let is_discarded = self.source(node.span).to_lowercase().ends_with("$null");
                self.add(
                    PartKind::Syntax,
                    node.span,
                    if is_discarded {
                        "Discard this stream"
                    } else {
                        meaning
                    },
                    depth.saturating_sub(1),
                );
            }
            (Kind::Merge, _) => self.add(
                PartKind::Syntax,
                node.span,
                "Send this stream where the output goes",
                depth.saturating_sub(1),
            ),
            (Kind::Assignment, [target, _]) => {
                self.add(
                    PartKind::Syntax,
                    target.span,
                    "Is set to what follows",
                    depth,
                );
                inner += 1;
            }
            (Kind::Call, [owner, name, ..]) => {
                let is_static = node.form == "Static";
                let method = CATALOG.method(if is_static { &owner.value } else { "" }, &name.value);
                let span = if is_static {
                    owner.span.to(name.span)
                } else {
                    name.span
                };
                self.add(
                    PartKind::Program,
                    span,
                    method.map_or("A method of .NET", |method| &method.about),
                    depth,
                );
            }
            (Kind::ForEach | Kind::Loop | Kind::Switch | Kind::Function, _) => {
                let keyword = self
                    .source(node.span)
                    .split(|c: char| !c.is_alphabetic())
                    .next()
                    .unwrap_or_default();
                let meaning = if node.kind == Kind::Function {
                    "Define a function"
                } else {
                    "Repeat the block, or pick one by a value"
                };
                self.operator(node.span, keyword, meaning, depth);
                inner += 1;
            }
            _ => {}
        }
        node.children
            .iter()
            .for_each(|child| self.node(child, inner));
    }

    fn cmdlet(&mut self, node: &Node, depth: usize) {
        let words: Vec<&Node> = node
            .children
            .iter()
            .filter(|child| !matches!(child.kind, Kind::Redirection | Kind::Merge))
            .collect();
        let Some((first, arguments)) = words
            .split_first()
            .filter(|(first, _)| first.kind == Kind::Text)
        else {
            return;
        };
        let bound = CATALOG
            .cmdlet(&first.value)
            .map(|(cmdlet, is_shared)| (cmdlet, is_shared, bind(cmdlet, arguments)));
        let is_program =
            |(_, is_shared, bound): &(_, bool, Vec<crate::powershell::binding::Bound<'_>>)| {
                *is_shared && bound.iter().any(|given| given.parameter.is_none())
            };
        let Some((cmdlet, _, bound)) = bound.filter(|found| !is_program(found)) else {
            let word = |node: &&Node| {
                Arg::new(
                    if node.kind == Kind::Text {
                        &node.value
                    } else {
                        self.source(node.span)
                    },
                    node.span,
                )
            };
            let words: Vec<Arg> = words.iter().map(word).collect();
            return self.program(&words, depth);
        };
        let about = if first.value.contains('-') {
            cmdlet.about.clone()
        } else {
            format!("{}: {}", cmdlet.name, cmdlet.about)
        };
        self.add(PartKind::Program, first.span, &about, depth);
        for given in bound {
            let kind = if given.spelled.is_empty() {
                PartKind::Operand
            } else {
                PartKind::Flag
            };
            let meaning = given.parameter.map_or_else(String::new, |parameter| {
                let by_role = parameter
                    .role
                    .map(meaning_of)
                    .filter(|meaning| kind == PartKind::Operand && !meaning.is_empty());
                let about = by_role.unwrap_or(&parameter.about);
                let is_spelled_out = parameter
                    .names
                    .iter()
                    .any(|name| name.len() > 4 && name.eq_ignore_ascii_case(given.spelled));
                if is_spelled_out {
                    about.to_owned()
                } else {
                    format!("-{}: {about}", parameter.names[0])
                        .trim_end_matches(": ")
                        .to_owned()
                }
            });
            self.add(kind, given.span, &meaning, depth + 1);
        }
    }
}

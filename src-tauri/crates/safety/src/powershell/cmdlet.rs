//! One run of a cmdlet: its arguments are bound and walked, its entry applied, and its output told.

use std::rc::Rc;

use super::Walk;
use super::binding::{Bound, bind};
use super::catalog::{Cmdlet, Output};
use super::places::Place;
use super::roles::Argument;
use super::tree::{Kind, Node};
use super::value::{Sort, Value};
use crate::arg::{self, OPAQUE};
use crate::findings::{Selection, Shape, Taint};
use crate::rules::{Action, Role};
use crate::{FileKind, FindFilter, Span, paths};

/// A cmdlet with all that it was given.
pub(super) struct Use<'u> {
    pub(super) cmdlet: &'static Cmdlet,
    pub(super) arguments: Vec<Argument>,
    pub(super) input: Option<&'u Value>,
    pub(super) span: Span,
}

impl Use<'_> {
    pub(super) fn get(&self, name: &str) -> Option<&Argument> {
        self.arguments.iter().find(|argument| argument.name == name)
    }

    pub(super) fn items(&self, name: &str) -> Vec<String> {
        let named = self
            .arguments
            .iter()
            .filter(|argument| argument.name == name);
        named
            .flat_map(|argument| argument.value.items.clone())
            .collect()
    }

    pub(super) fn paths(&self) -> impl Iterator<Item = &Argument> {
        self.arguments
            .iter()
            .filter(|argument| matches!(argument.name, "Path" | "LiteralPath"))
    }
}

impl Walk<'_, '_> {
    pub(super) fn cmdlet(
        &mut self,
        cmdlet: &'static Cmdlet,
        spelled: &str,
        nodes: &[&Node],
        input: Option<&Value>,
        span: Span,
    ) -> Value {
        let mut bound = bind(cmdlet, nodes);
        // The machine comes first, since it decides where the blocks run.
        bound.sort_by_key(|given| {
            given
                .parameter
                .is_none_or(|parameter| parameter.role != Some(Role::Host))
        });
        let place = self.analysis.found.place.clone();
        let mut actions: Vec<&Action> = cmdlet.does.iter().collect();
        let mut given = Use {
            cmdlet,
            arguments: Vec::new(),
            input,
            span,
        };
        for bound in &bound {
            let argument = self.argument(cmdlet, bound);
            let does = bound
                .parameter
                .into_iter()
                .flat_map(|parameter| &parameter.does);
            // `-WhatIf:$false` is no dry run.
            actions
                .extend(does.filter(|action| **action != Action::DryRun || bound.value.is_none()));
            given.arguments.push(argument);
        }
        let outer = self.record_cmdlet(&given, spelled);
        self.check_understood(cmdlet, &bound);
        self.fill_in(&mut given);
        self.adjust(&mut given);

        let piped = input
            .map(|value| value.taint(&self.analysis.found.holes))
            .unwrap_or_default();
        let read = self.perform(&cmdlet.name, &actions, &given.arguments, piped, span);
        let output = self.special(&given).unwrap_or_else(|| {
            self.output(
                &given,
                actions.contains(&&Action::Recursive),
                piped.with(read),
            )
        });
        self.keep_in_variables(&given, &output);
        self.analysis.found.place = place;
        self.analysis.found.owner = outer;
        output
    }

    fn argument(&mut self, cmdlet: &Cmdlet, bound: &Bound<'_>) -> Argument {
        let mut value = bound.value.map(|node| self.walk(node)).unwrap_or_default();
        if bound
            .value
            .is_some_and(|node| node.kind == Kind::Variable && node.form == "Splatted")
        {
            let text = format!("The parameters of {} come from a variable", cmdlet.name);
            self.analysis.found.hidden_code(text, bound.span);
            value = Value::unknown();
        }
        let name = bound
            .parameter
            .map_or("", |parameter| parameter.names[0].as_str());
        let role = bound
            .parameter
            .map_or(Some(Role::Text), |parameter| parameter.role);
        if role == Some(Role::Host) {
            let found = &mut self.analysis.found;
            found.network(None, bound.span);
            for host in &value.items {
                found.network(Some(host), bound.span);
                found.aim_at("host", host, &found.policy.protected.hosts);
            }
            let is_here = |host: &String| {
                matches!(
                    host.to_lowercase().as_str(),
                    "." | "localhost" | "127.0.0.1"
                )
            };
            found.place.remote = Some(value.joined())
                .filter(|hosts| !hosts.is_empty() && !value.items.iter().any(is_here));
        }
        Argument {
            name,
            role,
            wildcards: name != "LiteralPath" && value.sort != Sort::Files,
            value,
            span: bound.span,
        }
    }

    fn check_understood(&mut self, cmdlet: &Cmdlet, bound: &[Bound<'_>]) {
        for given in bound
            .iter()
            .filter(|given| given.parameter.is_none() && !cmdlet.any_parameter)
        {
            let what = if given.spelled.is_empty() {
                "An argument".to_owned()
            } else {
                format!("The parameter -{}", given.spelled)
            };
            self.analysis.found.not_understood(
                format!("{what} of {} is not known", cmdlet.name),
                given.span,
            );
        }
    }

    /// Adds what comes through the pipe, or else the default.
    fn fill_in(&mut self, given: &mut Use<'_>) {
        let cmdlet = given.cmdlet;
        let Some(parameter) = cmdlet
            .parameters
            .iter()
            .find(|parameter| Some(&parameter.names[0]) == cmdlet.piped.as_ref())
        else {
            return;
        };
        let name = parameter.names[0].as_str();
        let is_content =
            |value: &Value| cmdlet.reads_text && !matches!(value.sort, Sort::Files | Sort::Unknown);
        // A block is given the piped objects, and picks the paths itself.
        let is_given = given.paths().any(|argument| argument.value.is_code) && name == "Path";
        let is_empty = |argument: &Argument| {
            argument.value.items.iter().all(|item| {
                self.analysis
                    .found
                    .holes
                    .alternatives(item)
                    .contains(&String::new())
            })
        };
        let value = match (given.input, &cmdlet.default) {
            (Some(value), _) if !is_content(value) && !is_given => value.clone(),
            // An empty path is the current folder, which is how `gci $unset | rm` goes wrong.
            (None, Some(default)) if given.paths().all(is_empty) => Value::text(default),
            _ => return,
        };
        given.arguments.push(Argument {
            name,
            role: parameter.role,
            wildcards: value.sort != Sort::Files,
            value,
            span: given.span,
        });
    }

    fn keep_in_variables(&mut self, given: &Use<'_>, output: &Value) {
        for name in [given.items("OutVariable"), given.items("Variable")].concat() {
            let value = Value {
                sort: Sort::Unknown,
                ..self.derived(output, &Value::default())
            };
            self.set(name.trim_start_matches('+'), value, given.span);
        }
    }

    fn output(&mut self, given: &Use<'_>, recursive: bool, read: Taint) -> Value {
        let input = given.input.cloned().unwrap_or_default();
        let holes = &mut self.analysis.found.holes;
        let all = given
            .arguments
            .iter()
            .fold(Value::default(), |all, argument| {
                all.then(argument.value.clone(), holes)
            });
        // What a server answers does not hold the secret that it was sent.
        let taint = if read.downloaded {
            Taint::DOWNLOADED
        } else {
            read.with(all.taint(holes))
        };
        match given.cmdlet.output {
            Output::Objects => Value::tainted(Sort::Objects, taint, holes),
            Output::Text => Value::tainted(Sort::Text, taint, holes),
            Output::Name
                if !all.joined().contains(['/', '\\', '.'])
                    && !arg::has_hole(&all.joined())
                    && given.input.is_none() =>
            {
                Value::of(Sort::Objects, holes.make(Shape::Name, taint))
            }
            Output::Name => Value::tainted(Sort::Objects, taint, holes),
            Output::Input | Output::Some if given.input.is_none() => {
                Value::tainted(Sort::Unknown, taint, holes)
            }
            Output::Unknown => Value::tainted(Sort::Unknown, taint, holes),
            Output::Input => input,
            Output::Some => input.filtered(holes),
            Output::Arguments => input.then(all, holes),
            Output::Joined => {
                let parts = ["Path", "ChildPath", "AdditionalChildPath"];
                let mut ordered: Vec<&Argument> = given
                    .arguments
                    .iter()
                    .filter(|argument| parts.contains(&argument.name))
                    .collect();
                if let Some(parent) = ordered.iter().position(|argument| argument.name == "Path") {
                    ordered[..=parent].rotate_right(1);
                }
                let values = given
                    .input
                    .into_iter()
                    .chain(ordered.iter().map(|argument| &argument.value));
                Value::text(
                    values
                        .map(|value| value.any_item(holes).joined())
                        .collect::<Vec<_>>()
                        .join("/"),
                )
            }
            Output::Location => Value::of(Sort::Files, &self.analysis.scope.cwd),
            Output::Processes => {
                let named = [given.items("Name"), given.items("Id")].concat();
                let items = if named.is_empty() {
                    vec!["*".to_owned()]
                } else {
                    named
                };
                Value {
                    items,
                    sort: Sort::Processes,
                    ..Value::default()
                }
            }
            Output::Items | Output::Children => self.found_files(given, recursive, read),
        }
    }

    fn found_files(&mut self, given: &Use<'_>, recursive: bool, taint: Taint) -> Value {
        let mut files = Value {
            sort: Sort::Files,
            is_list: true,
            ..Value::default()
        };
        for argument in given.paths() {
            for place in self.places_of(&argument.value, argument.wildcards) {
                let next = match place {
                    Place::File(path) if given.cmdlet.output == Output::Items => {
                        Value::of(Sort::Files, path)
                    }
                    Place::File(path) => Value::of(
                        Sort::Files,
                        self.children(given, &paths::normalize(&path), recursive),
                    ),
                    Place::Registry(key) => {
                        let below = if given.cmdlet.output == Output::Items {
                            ""
                        } else {
                            "/*"
                        };
                        Value::of(Sort::Objects, format!("Registry::{key}{below}"))
                    }
                    Place::Environment(_) | Place::Session | Place::Trust => {
                        Value::tainted(Sort::Objects, taint, self.holes())
                    }
                    Place::Share { .. } => Value::unknown(),
                };
                files = files.then(next, self.holes());
            }
        }
        files
    }

    /// A hole for what `Get-ChildItem` finds at `path`.
    fn children(&mut self, given: &Use<'_>, path: &str, recursive: bool) -> String {
        if !paths::is_absolute(path) || arg::has_hole(path) {
            return OPAQUE.to_string();
        }
        let is_pattern = arg::has_glob(paths::file_name(path));
        let kind = self.analysis.found.facts().kind(path.as_ref());
        if kind == Some(FileKind::File) {
            return path.to_owned();
        }
        let mut names = [given.items("Filter"), given.items("Include")].concat();
        names.extend(is_pattern.then(|| arg::without_globs(paths::file_name(path))));
        names.retain(|name| !matches!(name.as_str(), "*" | "*.*"));
        let root = if is_pattern {
            paths::parent(path)
        } else {
            path
        };

        let mut expression = vec!["-mindepth", "1"];
        expression.extend(if recursive {
            &[][..]
        } else {
            &["-maxdepth", "1"]
        });
        expression.extend(names.iter().flat_map(|name| ["-iname", name]));
        expression.extend(given.get("File").into_iter().flat_map(|_| ["-type", "f"]));
        expression.extend(
            given
                .get("Directory")
                .into_iter()
                .flat_map(|_| ["-type", "d"]),
        );
        expression.push("-print");
        let is_exact = names.len() <= 1
            && ["Exclude", "Depth", "Attributes"]
                .iter()
                .all(|name| given.get(name).is_none());
        let filter = is_exact.then(|| FindFilter {
            start: root.to_owned(),
            expression: expression.into_iter().map(str::to_owned).collect(),
        });
        let selection = Selection {
            roots: vec![(root.to_owned(), filter)],
            narrowed: !names.is_empty(),
            names: names.iter().map(|name| arg::activate_globs(name)).collect(),
            ..Selection::default()
        };
        self.holes()
            .make(Shape::Found(Rc::new(selection)), Taint::default())
            .to_string()
    }
}

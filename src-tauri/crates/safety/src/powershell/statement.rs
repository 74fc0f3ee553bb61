//! Statements and the flow between them. Code that may or may not run is walked as if it did, and
//! afterwards a variable holds any of the values that it was given there.

use std::rc::Rc;

use super::Walk;
use super::catalog::lists;
use super::tree::{DEEPEST, Kind, Node};
use super::value::{Sort, Value};
use crate::arg::OPAQUE;
use crate::findings::Access;
use crate::rules::Note;

/// Rounds of a loop after which what still changes is taken as unknown.
const ROUNDS: usize = 3;

impl Walk<'_, '_> {
    /// Records the effects of `node`, and returns its output.
    pub(super) fn walk(&mut self, node: &Node) -> Value {
        if self.depth > DEEPEST {
            self.analysis
                .refuse("its functions and blocks nest too deep");
        }
        if !self.analysis.spend(8 + node.value.len()) {
            return Value::unknown();
        }
        self.depth += 1;
        let output = self.dispatch(node);
        self.depth -= 1;
        self.analysis
            .spend(output.items.iter().map(String::len).sum());
        output
    }

    fn dispatch(&mut self, node: &Node) -> Value {
        if node.form == "Background" {
            self.analysis
                .found
                .note(Note::Runs, "Starts a background job", node.span);
        }
        match node.kind {
            Kind::Sequence => self.sequence(&node.children),
            Kind::List => Value {
                is_list: true,
                ..self.sequence(&node.children)
            },
            Kind::Branches => self.branches(&node.children),
            Kind::Loop => self.repeatedly(|this| this.sequence(&node.children)),
            Kind::ForEach => self.for_each(node),
            Kind::Switch => self.switch(node),
            Kind::Pipeline => self.pipeline(node),
            Kind::Command => self.command(node, None),
            Kind::Redirection => self.redirect(node, &Value::default()),
            Kind::Merge => Value::default(),
            Kind::Assignment => self.assignment(node),
            Kind::Function => self.define(node),
            Kind::Declaration => self.declare(node),
            Kind::Attribute if lists("Parameter CmdletBinding Alias ValidateSet", &node.value) => {
                self.sequence(&node.children)
            }
            Kind::Block => self.block(node),
            Kind::Text | Kind::Number => Value::text(&node.value),
            Kind::Parameter => Value::text(format!("-{}", node.value)),
            Kind::Template => self.template(node),
            Kind::Variable => self.variable(&node.value, node.span),
            Kind::Table => self.table(node),
            Kind::Type => Value::of(Sort::Objects, &node.value),
            Kind::Cast => self.cast(node),
            Kind::Member => self.member(node),
            Kind::Call => self.call(node),
            Kind::Index => self.index(node),
            Kind::Unary => self.unary(node),
            Kind::Binary => self.binary(node),
            Kind::Attribute | Kind::Other => self.unmodelled(node),
        }
    }

    pub(super) fn unmodelled(&mut self, node: &Node) -> Value {
        let what = if node.kind == Kind::Other {
            &node.form
        } else {
            "such"
        };
        self.analysis.found.hidden_code(
            format!("PowerShell's {what} syntax is not understood"),
            node.span,
        );
        self.perhaps(|this| this.sequence(&node.children));
        Value::unknown()
    }

    pub(super) fn sequence(&mut self, nodes: &[Node]) -> Value {
        let (redirections, others): (Vec<&Node>, Vec<&Node>) = nodes
            .iter()
            .partition(|node| node.kind == Kind::Redirection);
        let output = others.into_iter().fold(Value::default(), |all, node| {
            let next = self.walk(node);
            all.then(next, self.holes())
        });
        redirections
            .into_iter()
            .fold(output, |output, node| self.redirect(node, &output))
    }

    fn branches(&mut self, nodes: &[Node]) -> Value {
        nodes.iter().fold(Value::default(), |all, node| {
            let next = self.perhaps(|this| this.walk(node));
            all.then(next, self.holes())
        })
    }

    /// Walks code that may not run, or may stop part of the way.
    pub(super) fn perhaps(&mut self, walk: impl FnOnce(&mut Self) -> Value) -> Value {
        self.analysis.spend(self.variables.len());
        let (mut variables, scope) = (self.variables.clone(), self.analysis.scope.clone());
        let (first_assigned, first_entered) = (self.assigned.len(), self.entered.len());
        let output = walk(self);
        self.analysis
            .spend(16 * (self.assigned.len() - first_assigned));
        for (name, value) in &self.assigned[first_assigned..] {
            let before = variables.remove(name).unwrap_or_else(Value::unknown);
            variables.insert(
                name.clone(),
                before.or(value.clone(), &mut self.analysis.found.holes),
            );
        }
        self.variables = variables;
        self.analysis.merge_scope(&scope);
        for folder in &self.entered[first_entered..] {
            self.analysis.scope.cwd = self
                .analysis
                .found
                .holes
                .either(&self.analysis.scope.cwd, folder);
        }
        output
    }

    /// Walks code that may run any number of times, until another round would find nothing new.
    pub(super) fn repeatedly(&mut self, walk: impl Fn(&mut Self) -> Value) -> Value {
        for _ in 0..ROUNDS {
            let (variables, scope) = (self.variables.clone(), self.analysis.scope.clone());
            let output = self.perhaps(&walk);
            if variables == self.variables && scope.same_as(&self.analysis.scope) {
                return output;
            }
        }
        let holes = &mut self.analysis.found.holes;
        for value in self.variables.values_mut() {
            *value = Value::tainted(Sort::Unknown, value.taint(holes), holes);
        }
        if !self.entered.is_empty() {
            self.analysis.scope.cwd = OPAQUE.to_string();
        }
        self.perhaps(walk)
    }

    /// Walks `body` with `name` standing for any one item of `list`.
    pub(super) fn with_each(&mut self, name: &str, list: &Value, body: &[Node]) -> Value {
        let item = list.any_item(self.holes());
        let outer = self.variables.insert(name.to_owned(), item);
        let output = self.repeatedly(|this| this.sequence(body));
        match outer {
            Some(value) => self.variables.insert(name.to_owned(), value),
            None => self.variables.remove(name),
        };
        output
    }

    fn for_each(&mut self, node: &Node) -> Value {
        let [variable, list, body @ ..] = &node.children[..] else {
            return self.unmodelled(node);
        };
        let list = self.walk(list);
        let output = self.with_each(&super::variables::key(&variable.value), &list, body);
        self.assign(variable, Value::unknown());
        output
    }

    fn switch(&mut self, node: &Node) -> Value {
        let [subject, clauses @ ..] = &node.children[..] else {
            return self.unmodelled(node);
        };
        if node.form == "File" {
            self.analysis.found.not_understood(
                "`switch -File` reads a file that is not followed",
                subject.span,
            );
        }
        let subject = self.walk(subject);
        let clauses = Node {
            kind: Kind::Branches,
            children: clauses.to_vec(),
            form: String::new(),
            value: String::new(),
            span: node.span,
        };
        self.with_each("_", &subject, &[clauses])
    }

    fn pipeline(&mut self, node: &Node) -> Value {
        let mut flowing: Option<Value> = None;
        for stage in &node.children {
            if flowing.as_ref().is_some_and(|value| value.is_code) {
                self.analysis
                    .found
                    .hidden_code("Passes a block of code down a pipeline", stage.span);
            }
            flowing = Some(if stage.kind == Kind::Command {
                self.command(stage, flowing)
            } else {
                self.walk(stage)
            });
        }
        flowing.unwrap_or_default()
    }

    /// A block is walked where it stands, since whatever receives it may run it.
    fn block(&mut self, node: &Node) -> Value {
        let input = self.piped.take();
        let output = self.with_each(
            "_",
            input.as_ref().unwrap_or(&Value::unknown()),
            &node.children,
        );
        self.piped = input;
        Value {
            is_code: true,
            ..output
        }
    }

    fn define(&mut self, node: &Node) -> Value {
        let name = super::variables::key(&node.value);
        self.analysis.found.note(
            Note::Runs,
            format!("Defines the function {}", node.value),
            node.span,
        );
        if self.analysis.scope.lasting {
            self.analysis.found.state.functions.push(node.value.clone());
        }
        let body = Rc::new(Node {
            kind: Kind::Sequence,
            ..node.clone()
        });
        self.functions
            .entry(name.clone())
            .or_default()
            .push(Rc::clone(&body));
        self.call_function(&name, &body, None);
        Value::default()
    }

    /// Parameters are not matched with arguments, so inside a function they are unknown.
    fn declare(&mut self, node: &Node) -> Value {
        let variable = node
            .children
            .iter()
            .position(|child| child.kind == Kind::Variable);
        for (index, child) in node.children.iter().enumerate() {
            if Some(index) == variable {
                self.variables
                    .insert(super::variables::key(&child.value), Value::unknown());
            } else if child.kind == Kind::Type {
                self.convert_to(&child.value, child.span);
            } else {
                self.walk(child);
            }
        }
        Value::default()
    }

    /// Returns what still goes down the pipeline.
    pub(super) fn redirect(&mut self, node: &Node, output: &Value) -> Value {
        let is_null = |target: &Node| {
            target.kind == Kind::Variable && target.value.eq_ignore_ascii_case("null")
        };
        if !node.children.iter().all(is_null) {
            let target = self.sequence(&node.children);
            let access = if node.form == "Append" {
                Access::Append
            } else {
                Access::Overwrite
            };
            let taint = output.taint(self.holes());
            self.write_files(access, &target, taint, node.span);
        }
        // Which stream is redirected is not recorded, so the output may still flow.
        output.clone()
    }
}

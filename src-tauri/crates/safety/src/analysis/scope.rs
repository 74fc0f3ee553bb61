//! The shell's state as the command changes it. Copying it is cheap, since every subshell does.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::bash::Command;
use crate::findings::Holes;

/// What a variable holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Value {
    Unset,
    Text(String),
    Array(Vec<String>),
}

/// What the command has changed, over what [`crate::ShellView`] says.
#[derive(Clone, Debug, Default)]
pub(crate) struct Scope {
    /// Absolute, or a hole.
    pub(crate) cwd: String,
    pub(crate) variables: Rc<BTreeMap<String, Value>>,
    /// Every definition that a name may have. `None` stands for "not a function".
    pub(crate) functions: Rc<BTreeMap<String, Vec<Option<Rc<Command>>>>>,
    pub(crate) aliases: Rc<BTreeMap<String, String>>,
    /// The variables that the command has put into the environment.
    pub(crate) exported: Rc<BTreeSet<String>>,
    /// `$1` and on. `None` when they are not known.
    pub(crate) positional: Option<Rc<Vec<String>>>,
    /// `$0`.
    pub(crate) zero: Option<String>,
    /// Changes here outlive the command: it is no subshell.
    pub(crate) lasting: bool,
    /// The user's aliases and functions are in force: it is not a newly started shell.
    pub(crate) interactive: bool,
    /// An alias or function of the user's may have been removed, so its name can mean the program too.
    pub(crate) unaliased: bool,
    /// The environment has been emptied, so none of the user's variables is set.
    pub(crate) emptied: bool,
    /// It is a newly started shell, which has none of the variables that were not exported.
    pub(crate) only_exported: bool,
    /// Unseen code has run in this shell, or it is another machine's, so a variable that is not known
    /// to be set may be.
    pub(crate) uncertain: bool,
}

impl Scope {
    /// Makes this the state after either this or `other`. `original` gives a variable that one of
    /// the two has not touched.
    pub(crate) fn merge(
        &mut self,
        other: &Self,
        holes: &mut Holes,
        original: impl Fn(&str) -> Value,
    ) {
        self.cwd = holes.either(&self.cwd, &other.cwd);
        self.uncertain |= other.uncertain;
        self.unaliased |= other.unaliased;
        if !Rc::ptr_eq(&self.exported, &other.exported) {
            Rc::make_mut(&mut self.exported).extend(other.exported.iter().cloned());
        }
        if self.positional != other.positional {
            self.positional = None;
        }
        if !Rc::ptr_eq(&self.variables, &other.variables) {
            let names: Vec<String> = self
                .variables
                .keys()
                .chain(other.variables.keys())
                .cloned()
                .collect();
            for name in names {
                let value = |scope: &Self| {
                    scope
                        .variables
                        .get(&name)
                        .cloned()
                        .unwrap_or_else(|| original(&name))
                };
                let (own, theirs) = (value(self), value(other));
                if own != theirs {
                    let merged = holes.either(&own.as_one_text(), &theirs.as_one_text());
                    Rc::make_mut(&mut self.variables).insert(name, Value::Text(merged));
                }
            }
        }
        if !Rc::ptr_eq(&self.functions, &other.functions) {
            let functions = Rc::make_mut(&mut self.functions);
            for (name, bodies) in functions.iter_mut() {
                if !other.functions.contains_key(name) && bodies.iter().all(Option::is_some) {
                    bodies.push(None);
                }
            }
            for (name, bodies) in other.functions.iter() {
                let own = functions.entry(name.clone()).or_insert_with(|| vec![None]);
                let address = |body: &Option<Rc<Command>>| body.as_ref().map(Rc::as_ptr);
                let new: Vec<_> = bodies
                    .iter()
                    .filter(|body| own.iter().all(|known| address(known) != address(body)))
                    .cloned()
                    .collect();
                own.extend(new);
            }
        }
        if !Rc::ptr_eq(&self.aliases, &other.aliases) {
            Rc::make_mut(&mut self.aliases).extend(
                other
                    .aliases
                    .iter()
                    .map(|(name, text)| (name.clone(), text.clone())),
            );
        }
    }

    /// Whether walking the same code from here and from `other` would find the same.
    pub(crate) fn same_as(&self, other: &Self) -> bool {
        let bodies = |scope: &Self| scope.functions.values().map(Vec::len).sum::<usize>();
        self.cwd == other.cwd
            && self.variables == other.variables
            && self.positional == other.positional
            && self.aliases == other.aliases
            && self.uncertain == other.uncertain
            && bodies(self) == bodies(other)
    }
}

impl Value {
    fn as_one_text(&self) -> String {
        match self {
            Self::Unset => String::new(),
            Self::Text(text) => text.clone(),
            Self::Array(_) => crate::arg::OPAQUE.to_string(),
        }
    }
}

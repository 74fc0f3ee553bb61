//! What is known of a PowerShell value. Text that exists only at run time is a hole, as in bash.

use crate::arg::OPAQUE;
use crate::findings::{Holes, Shape, Taint};

/// Past this many items, a list is taken as unknown.
const LONGEST_LIST: usize = 256;

/// The sort of objects that a value holds. It decides what a method or a pipe does with them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Sort {
    /// Strings and numbers.
    #[default]
    Text,
    /// The items are the files' paths.
    Files,
    /// The items are the processes' names or ids.
    Processes,
    /// What a cmdlet describes, such as dates and services. None is a file.
    Objects,
    /// A table whose members can be anything.
    Table,
    Unknown,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(super) struct Value {
    pub(super) items: Vec<String>,
    pub(super) sort: Sort,
    /// It is an array, even if of one item.
    pub(super) is_list: bool,
    /// It is, or holds, a script block. The items are what that block gives.
    pub(super) is_code: bool,
}

impl Value {
    pub(super) fn of(sort: Sort, item: impl Into<String>) -> Self {
        Self {
            items: vec![item.into()],
            sort,
            ..Self::default()
        }
    }

    pub(super) fn text(text: impl Into<String>) -> Self {
        Self::of(Sort::Text, text)
    }

    pub(super) fn unknown() -> Self {
        Self::of(Sort::Unknown, OPAQUE)
    }

    pub(super) fn tainted(sort: Sort, taint: Taint, holes: &mut Holes) -> Self {
        Self::of(sort, holes.make(Shape::Anything, taint))
    }

    pub(super) fn number(holes: &mut Holes) -> Self {
        Self::text(holes.make(Shape::Number, Taint::default()))
    }

    /// As it reads inside a string.
    pub(super) fn joined(&self) -> String {
        self.items.join(" ")
    }

    pub(super) fn taint(&self, holes: &Holes) -> Taint {
        self.items
            .iter()
            .fold(Taint::default(), |all, item| all.with(holes.taint(item)))
    }

    /// This value's items, then those of `next`.
    pub(super) fn then(mut self, next: Self, holes: &mut Holes) -> Self {
        self.sort = self.sort_with(&next);
        self.is_list |= next.is_list || (!self.items.is_empty() && !next.items.is_empty());
        self.is_code |= next.is_code;
        self.items.extend(next.items);
        if self.items.len() > LONGEST_LIST {
            self.items = vec![holes.make(Shape::Anything, self.taint(holes)).to_string()];
        }
        self
    }

    /// A value that is this one or `other`.
    pub(super) fn or(self, mut other: Self, holes: &mut Holes) -> Self {
        if let ([own], [theirs], false) = (
            &self.items[..],
            &other.items[..],
            self.is_list || other.is_list,
        ) {
            let either = Self::of(self.sort_with(&other), holes.either(own, theirs));
            return Self {
                is_code: self.is_code || other.is_code,
                ..either
            };
        }
        other.items.retain(|item| !self.items.contains(item));
        self.then(other, holes)
    }

    /// Any one of the items, as a loop or `$_` sees it.
    pub(super) fn any_item(&self, holes: &mut Holes) -> Self {
        let item = self
            .items
            .iter()
            .cloned()
            .reduce(|all, next| holes.either(&all, &next));
        Self {
            items: item.into_iter().collect(),
            is_list: false,
            ..*self
        }
    }

    /// What is left after a filter: no longer all that a search found, nor all processes.
    pub(super) fn filtered(mut self, holes: &mut Holes) -> Self {
        for item in &mut self.items {
            if let Some((selection, "")) = holes.selection(item) {
                *item = holes.narrowed(&selection).to_string();
            } else if self.sort == Sort::Processes && item == "*" {
                *item = OPAQUE.to_string();
            }
        }
        self
    }

    /// The value of a property.
    pub(super) fn member(&self, name: &str, holes: &mut Holes) -> Self {
        let taint = self.taint(holes);
        match (self.sort, name.to_ascii_lowercase().as_str()) {
            (Sort::Table | Sort::Unknown, _) => Self {
                is_code: self.is_code,
                ..Self::tainted(Sort::Unknown, taint, holes)
            },
            (Sort::Files, "fullname" | "pspath" | "path" | "providerpath")
            | (Sort::Processes, "id" | "name" | "processname") => Self {
                sort: Sort::Text,
                ..self.clone()
            },
            (Sort::Files, "name" | "basename" | "extension") => {
                Self::text(holes.make(Shape::Name, taint))
            }
            (_, "length" | "count" | "owningprocess" | "sum") => Self::number(holes),
            (Sort::Objects, "root") => Self::text(holes.either("/", &OPAQUE.to_string())),
            (Sort::Files, "directory" | "parent" | "root" | "psobject" | "psbase") => {
                Self::unknown()
            }
            (Sort::Text | Sort::Files | Sort::Processes | Sort::Objects, _) => {
                Self::tainted(Sort::Objects, taint, holes)
            }
        }
    }

    fn sort_with(&self, other: &Self) -> Sort {
        match (self.sort, other.sort) {
            (_, sort) if self.items.is_empty() => sort,
            (sort, theirs) if other.items.is_empty() || sort == theirs => sort,
            (
                Sort::Text | Sort::Objects | Sort::Processes,
                Sort::Text | Sort::Objects | Sort::Processes,
            ) => Sort::Objects,
            _ => Sort::Unknown,
        }
    }
}

//! File filters, which compose: any number of them select the files for one action.

mod age;
mod names;
mod reader;
mod selection;
mod syntax;

pub(crate) use self::{reader::read, selection::Selection};

/// Tokens `start..end`, read as filters.
#[derive(Debug, Clone)]
pub(crate) struct Span {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) cost: u32,
    filters: Vec<Filter>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Kind {
    File,
    Folder,
    Link,
    Any,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Filter {
    Kind(Kind),
    /// "the file": one of them is meant, so no action may take them all.
    Singular,
    /// "all" or "every".
    Every,
    /// "logs": files only if something else in the request says so.
    Vague,
    /// A "modified" that stands apart from its time: "modified in /etc this week".
    Dated,
    Place(String),
    Recursive(bool),
    Depth(u64),
    Test(Test),
}

/// A condition on one file.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
enum Test {
    /// The name matches one of these patterns.
    Name {
        patterns: Vec<String>,
        any_case: bool,
    },
    NotName(Vec<String>),
    /// Neither this name nor anything below a folder of this name.
    Outside(String),
    Hidden,
    Empty,
    Executable,
    WorldWritable,
    Broken,
    Owner(String),
    Mode(String),
    Larger(u64),
    Smaller(u64),
    Older(Clock, u64),
    Newer(Clock, u64),
    Today,
    BeforeToday,
    Yesterday,
    Since(String),
    Before(String),
    // Last, because reading a file costs most.
    Contains(String),
    Lacks(String),
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Clock {
    Modified,
    Accessed,
}

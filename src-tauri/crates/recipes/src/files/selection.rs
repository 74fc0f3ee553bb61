//! Combines filters into one set of files, and refuses combinations that are unclear.

use std::fmt;

use super::{Clock, Filter, Kind, Span, Test};
use crate::quantity;

#[derive(Debug, Clone)]
pub(crate) struct Selection {
    pub(super) kind: Kind,
    pub(super) place: String,
    /// `None` for no limit.
    pub(super) depth: Option<u64>,
    pub(super) tests: Vec<Test>,
}

/// Sets a value that may be said twice, but not in two ways.
fn agree<T: PartialEq>(known: &mut Option<T>, value: T) -> Option<()> {
    if known.as_ref().is_some_and(|known| *known != value) {
        return None;
    }
    *known = Some(value);
    Some(())
}

impl Selection {
    /// `usage` is the modifier of the command's `<files>`, which decides how deep to look when
    /// the request does not say.
    pub(crate) fn new(spans: &[Span], acts: bool, usage: Option<&str>) -> Option<Self> {
        let filters: Vec<&Filter> = spans.iter().flat_map(|span| &span.filters).collect();
        let (mut kind, mut place, mut depth) = (None, None, None);
        let mut tests = Vec::new();
        let mut recursive = None;
        for filter in &filters {
            match filter {
                Filter::Kind(value) => agree(&mut kind, *value)?,
                Filter::Place(value) => agree(&mut place, value.as_str())?,
                Filter::Depth(value) => agree(&mut depth, *value)?,
                Filter::Recursive(value) => agree(&mut recursive, *value)?,
                Filter::Test(test) => tests.push(test.clone()),
                Filter::Singular | Filter::Every | Filter::Vague | Filter::Dated => {}
            }
        }
        tests.sort();
        tests.dedup();
        let has = |filter: Filter| filters.contains(&&filter);
        let mut kind = kind.or((usage == Some("content")).then_some(Kind::File))?;
        let by_content = |test: &Test| {
            matches!(
                test,
                Test::Larger(_) | Test::Smaller(_) | Test::Contains(_) | Test::Lacks(_)
            )
        };
        if tests.iter().any(by_content) || usage == Some("content") {
            kind = matches!(kind, Kind::File | Kind::Any).then_some(Kind::File)?;
        }
        let families = spans.iter().filter(|span| {
            span.filters.contains(&Filter::Kind(Kind::File))
                && span
                    .filters
                    .iter()
                    .any(|f| matches!(f, Filter::Test(Test::Name { .. })))
        });
        let unclear = families.count() > 1
            || has(Filter::Dated)
                && !tests.iter().any(|test| {
                    matches!(
                        test,
                        Test::Newer(..) | Test::Older(..) | Test::Today | Test::Yesterday
                    )
                })
            || tests.contains(&Test::Broken) && kind != Kind::Link
            || has(Filter::Vague) && tests.len() == 1 && place.is_none() && !has(Filter::Every);
        let unbounded = tests.is_empty() && place.is_none() || place == Some("/");
        let only_one = has(Filter::Singular) && !has(Filter::Every);
        let nothing_to_find = only_one && tests.is_empty() && place.is_none() && kind == Kind::Link;
        if unclear || nothing_to_find || acts && (unbounded || only_one) {
            return None;
        }
        // Looking is recursive once there is something to look for. Changing stays at the top
        // level where the request can be read that way.
        let only_hidden = tests
            .iter()
            .all(|test| matches!(test, Test::Hidden | Test::NotName(_)));
        let shallow = match (acts, usage) {
            (true, Some("top")) => true,
            (true, Some("delete")) => {
                only_hidden || kind == Kind::Any || place == Some(".") && kind == Kind::File
            }
            (false, Some("top")) => only_hidden && kind != Kind::Link,
            _ => false,
        };
        let recursive = recursive.unwrap_or(!shallow);
        let by_name = tests.iter().any(|test| matches!(test, Test::Name { .. }));
        if acts && recursive && !by_name && matches!(usage, Some("delete" | "content")) {
            tests.push(Test::Outside(".git".to_owned()));
            tests.sort();
            tests.dedup();
        }
        Some(Self {
            kind,
            place: place.unwrap_or(".").to_owned(),
            depth: depth.or((!recursive).then_some(1)),
            tests,
        })
    }

    /// Keeps the search out of the folder to which the files are going.
    pub(crate) fn avoid(&mut self, folder: &str) {
        let name = folder.trim_start_matches("./").trim_end_matches('/');
        let inside = self.depth != Some(1) || self.kind != Kind::File;
        if inside && self.place == "." && !name.contains(['/', '~', '.', '[', '*', '?', '\\']) {
            self.tests.push(Test::Outside(name.to_owned()));
            self.tests.sort();
        }
    }

    /// Whether this is no more than what a listing of the folder shows.
    pub(crate) fn is_plain(&self) -> bool {
        self.tests.is_empty()
            && self.depth == Some(1)
            && matches!(self.kind, Kind::File | Kind::Any)
    }

    /// Words that make a later request look as deep as this one did.
    pub(crate) fn depth_words(&self) -> &'static str {
        match self.depth {
            None => "recursively",
            Some(1) => "non-recursively",
            Some(_) => "",
        }
    }
}

fn size(bytes: u64) -> String {
    let (amount, unit) = quantity::in_largest_unit(bytes);
    format!("{amount} {}", ["bytes", "KiB", "MiB", "GiB"][unit])
}

impl fmt::Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = |clock: &Clock| match clock {
            Clock::Modified => "modified",
            Clock::Accessed => "read",
        };
        match self {
            Self::Name { patterns, .. } => write!(f, "named {}", patterns.join(" or ")),
            Self::NotName(patterns) => write!(f, "not named {}", patterns.join(" or ")),
            Self::Outside(name) => write!(f, "leaving out {name}"),
            Self::Hidden => f.write_str("hidden"),
            Self::Empty => f.write_str("empty"),
            Self::Executable => f.write_str("executable"),
            Self::WorldWritable => f.write_str("writable by everyone"),
            Self::Broken => f.write_str("pointing nowhere"),
            Self::Owner(user) => write!(f, "owned by {user}"),
            Self::Mode(mode) => write!(f, "with mode {mode}"),
            Self::Larger(bytes) => write!(f, "larger than {}", size(*bytes)),
            Self::Smaller(bytes) => write!(f, "smaller than {}", size(*bytes)),
            Self::Older(clock, age) => write!(
                f,
                "not {} for {}",
                verb(clock),
                quantity::describe_duration(*age)
            ),
            Self::Newer(clock, age) => write!(
                f,
                "{} within {}",
                verb(clock),
                quantity::describe_duration(*age)
            ),
            Self::Today => f.write_str("modified today"),
            Self::BeforeToday => f.write_str("modified before today"),
            Self::Yesterday => f.write_str("modified yesterday"),
            Self::Since(date) => write!(f, "modified since {date}"),
            Self::Before(date) => write!(f, "modified before {date}"),
            Self::Contains(text) => write!(f, "containing “{text}”"),
            Self::Lacks(text) => write!(f, "not containing “{text}”"),
        }
    }
}

impl fmt::Display for Selection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            Kind::File => "files",
            Kind::Folder => "folders",
            Kind::Link => "symbolic links",
            Kind::Any => "files and folders",
        };
        let place = if self.place == "." {
            "this folder"
        } else {
            &self.place
        };
        match self.depth {
            None => write!(f, "the {kind} in {place} and below")?,
            Some(1) => write!(f, "the {kind} directly in {place}")?,
            Some(depth) => write!(f, "the {kind} in {place}, {depth} levels deep")?,
        }
        if !self.tests.is_empty() {
            let tests: Vec<String> = self.tests.iter().map(Test::to_string).collect();
            write!(f, " ({})", tests.join(", "))?;
        }
        let by_age = self
            .tests
            .iter()
            .any(|test| matches!(test, Test::Older(..)));
        if by_age && self.kind == Kind::Folder {
            f.write_str(", by each folder's own time, even if a file inside is newer")?;
        }
        Ok(())
    }
}

//! Paths as text, so that a path of any platform can be judged on any other.
//!
//! An absolute path here starts with `/` or `C:/`, uses `/` throughout, and may hold the globs and
//! holes of [`crate::arg`]. Protective comparisons ignore letter case, since many file systems do.

mod glob;
mod process_links;
mod secrets;
mod zones;

use std::path::Path;

pub use glob::name_matches;
pub(crate) use glob::{could_be, is_all_wild};
pub(crate) use process_links::ProcessLink;
pub(crate) use secrets::{Secrecy, finds_stored_file, is_secret_variable, name_secrecy};
pub(crate) use zones::{Landmarks, Zone, is_regenerable, is_system_program};

use crate::arg;

/// A path of the host as text.
pub(crate) fn from_host(path: &Path) -> String {
    let text = arg::foreign(&path.to_string_lossy());
    let text = text.strip_prefix(r"\\?\").unwrap_or(&text);
    normalize(&if has_drive(text) || text.starts_with(r"\\") {
        text.replace('\\', "/")
    } else {
        text.to_owned()
    })
}

/// As [`from_host`], but a `..` after a [`ProcessLink`] is kept, since it cannot be undone as text.
pub(crate) fn from_resolved(path: &Path) -> String {
    let text = arg::foreign(&path.to_string_lossy());
    if ProcessLink::find(&text).is_some() {
        text
    } else {
        from_host(path)
    }
}

pub(crate) fn has_drive(path: &str) -> bool {
    matches!(path.as_bytes(), [letter, b':'] | [letter, b':', b'/' | b'\\', ..] if letter.is_ascii_alphabetic())
}

pub(crate) fn is_absolute(path: &str) -> bool {
    path.starts_with('/') || has_drive(path)
}

/// `path` as seen from `folder`, with its `.` and `..` still in it.
pub(crate) fn join(folder: &str, path: &str) -> String {
    if is_absolute(path) {
        path.to_owned()
    } else {
        format!("{}/{path}", folder.trim_end_matches('/'))
    }
}

/// Removes `.`, `..` and repeated or trailing slashes. A `..` after a hole makes the whole path unknown.
pub(crate) fn normalize(path: &str) -> String {
    let floor = usize::from(has_drive(path));
    let mut kept: Vec<&str> = Vec::new();
    for part in parts(path) {
        match part {
            "." => {}
            ".." if kept.last().is_some_and(|last| arg::has_hole(last)) => {
                return arg::OPAQUE.to_string();
            }
            ".." => kept.truncate(kept.len().saturating_sub(1).max(floor)),
            _ => kept.push(part),
        }
    }
    let joined = kept.join("/");
    match (path.starts_with('/'), floor == 1 && kept.len() == 1) {
        (true, _) => format!("/{joined}"),
        (false, true) => format!("{joined}/"),
        (false, false) => joined,
    }
}

pub(crate) fn parts(path: &str) -> impl DoubleEndedIterator<Item = &str> {
    path.split('/').filter(|part| !part.is_empty())
}

pub(crate) fn file_name(path: &str) -> &str {
    parts(path).next_back().unwrap_or_default()
}

pub(crate) fn parent(path: &str) -> &str {
    match path.trim_end_matches('/').rsplit_once('/') {
        Some((parent, _)) if parent.is_empty() || (parent.len() == 2 && has_drive(parent)) => {
            &path[..=parent.len()]
        }
        Some((parent, _)) => parent,
        None if is_absolute(path) => path,
        None => ".",
    }
}

/// What follows `folder` in `path`, if `path` is certainly `folder` or inside it.
pub(crate) fn below<'p>(path: &'p str, folder: &str) -> Option<&'p str> {
    let base = folder.trim_end_matches('/');
    let (head, rest) = path.split_at_checked(base.len())?;
    let same = head == base || (has_drive(folder) && head.eq_ignore_ascii_case(base));
    (same && !folder.is_empty() && (rest.is_empty() || rest.starts_with('/')))
        .then(|| rest.trim_start_matches('/'))
}

/// Whether `path` could be `folder` or inside it. Either may hold globs.
pub(crate) fn could_be_inside(path: &str, folder: &str) -> bool {
    let mut own = parts(path);
    parts(folder).all(|part| {
        own.next()
            .is_some_and(|name| could_be(name, part) || could_be(part, name))
    })
}

/// The longest leading part of `path` that is free of globs and holes.
pub(crate) fn certain_prefix(path: &str) -> &str {
    match path.find(arg::is_marker) {
        None => path,
        Some(at) => path[..at]
            .rfind('/')
            .map_or("", |slash| &path[..slash.max(1)]),
    }
}

/// `path` as a pattern for [`crate::Facts::glob`].
pub(crate) fn glob_pattern(path: &str) -> String {
    let mut pattern = String::with_capacity(path.len());
    for c in path.chars() {
        if matches!(c, '*' | '?' | '[' | '\\') {
            pattern.push('\\');
        }
        pattern.push(arg::glob_char(c).unwrap_or(c));
    }
    pattern
}

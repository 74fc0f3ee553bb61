//! The links in `/proc` and `/dev/fd`, which lead somewhere else for each process. Following one in
//! Belay's own process says nothing about where it leads for a command.

use super::{could_be, join, parts};
use crate::arg::OPAQUE;

/// A path that passes through such a link, with what follows the link.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum ProcessLink {
    /// The working folder of the process that opens the path.
    OwnFolder(String),
    /// Some process's root folder.
    Root(String),
    /// One of the opener's own descriptors, with nothing after it.
    OwnDescriptor { is_output: bool },
    /// Anything else: another process's folder or descriptor, or a path through a descriptor.
    Unknown(String),
}

impl ProcessLink {
    /// The first such link in `path`, which must still have its `..`s.
    pub(crate) fn find(path: &str) -> Option<Self> {
        let leads_in = |part: &str| could_be(part, "dev") || could_be(part, "proc");
        if !parts(path).any(leads_in) {
            return None;
        }
        let mut walked: Vec<&str> = Vec::new();
        let mut rest = parts(path.strip_prefix('/')?);
        while let Some(part) = rest.next() {
            match part {
                "." => {}
                ".." => walked.truncate(walked.len().saturating_sub(1)),
                _ => walked.push(part),
            }
            let (process, inside) = match walked[..] {
                ["dev", "stdin"] => ("self", &["fd", "0"][..]),
                ["dev", fd, _] if could_be(fd, "fd") => ("self", &walked[1..]),
                [proc, process, task, _, ref inside @ ..]
                    if could_be(proc, "proc") && could_be(task, "task") =>
                {
                    (process, inside)
                }
                [proc, process, ref inside @ ..] if could_be(proc, "proc") => (process, inside),
                _ => continue,
            };
            let is_own = matches!(process, "self" | "thread-self");
            let is_process =
                is_own || !process.is_ascii() || process.bytes().all(|byte| byte.is_ascii_digit());
            let is_link = match inside {
                [name] => could_be(name, "cwd") || could_be(name, "root"),
                [name, _] => could_be(name, "fd") || could_be(name, "map_files"),
                _ => false,
            };
            if is_process && is_link {
                let rest = rest.collect::<Vec<_>>().join("/");
                return Some(match inside {
                    ["cwd"] if is_own => Self::OwnFolder(rest),
                    ["root"] => Self::Root(rest),
                    ["fd", number] if is_own && rest.is_empty() => Self::OwnDescriptor {
                        is_output: matches!(*number, "1" | "2"),
                    },
                    _ => Self::Unknown(rest),
                });
            }
        }
        None
    }

    /// Where the path leads for a process in `cwd`. It starts with a hole if that is not known.
    pub(crate) fn followed(&self, cwd: &str) -> Option<String> {
        match self {
            Self::OwnFolder(rest) => Some(join(cwd, rest)),
            Self::Root(rest) => Some(join("/", rest)),
            Self::Unknown(rest) => Some(format!("{OPAQUE}/{rest}")),
            Self::OwnDescriptor { .. } => None,
        }
    }
}

//! The cheap look-ups that can change a verdict: links, globs and `PATH`. They are bounded by count
//! and never by time, so the same disk always gives the same risk.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fs::{self, FileType};
use std::path::{Component, Path, PathBuf};

use belay_safety::{FileKind, name_matches};

/// No system opens a longer path.
const LONGEST_PATH: usize = 32_767;
const MOST_LINKS: usize = 40;
const MOST_GLOB_ENTRIES: usize = 50_000;
const LARGEST_SETTINGS_FILE: u64 = 4 << 20;

pub(super) fn kind(file_type: FileType) -> FileKind {
    #[cfg(unix)]
    if std::os::unix::fs::FileTypeExt::is_block_device(&file_type) {
        return FileKind::Disk;
    }
    if file_type.is_symlink() {
        FileKind::Symlink
    } else if file_type.is_dir() {
        FileKind::Folder
    } else if file_type.is_file() {
        FileKind::File
    } else {
        FileKind::Special
    }
}

/// These lead somewhere else for each process, so where they lead for this one is no guide.
const PER_PROCESS: [&str; 6] = [
    "/proc/self",
    "/proc/thread-self",
    "/dev/fd",
    "/dev/stdin",
    "/dev/stdout",
    "/dev/stderr",
];

/// The links that one assessment has read. Most of its paths start with the same folders.
#[derive(Debug, Default)]
pub(super) struct Links(RefCell<BTreeMap<OsString, Option<PathBuf>>>);

impl Links {
    fn target(&self, path: &Path) -> Option<PathBuf> {
        if let Some(known) = self.0.borrow().get(path.as_os_str()) {
            return known.clone();
        }
        let target = fs::read_link(path).ok();
        self.0.borrow_mut().insert(path.into(), target.clone());
        target
    }
}

/// Follows every link, as the kernel would. Unlike `canonicalize`, it also follows a link to something
/// that does not exist yet, which is where a write through it would land.
pub(super) fn resolve(path: &Path, known: &Links) -> Option<PathBuf> {
    let reversed = |path: &Path| {
        path.components()
            .rev()
            .map(|part| PathBuf::from(part.as_os_str()))
            .collect::<Vec<_>>()
    };
    let mut pending = reversed(
        Some(path).filter(|path| path.is_absolute() && path.as_os_str().len() <= LONGEST_PATH)?,
    );
    let mut real = PathBuf::new();
    let mut links = 0;
    while let Some(part) = pending.pop() {
        match part.components().next()? {
            Component::CurDir => {}
            Component::ParentDir => drop(real.pop()),
            Component::Prefix(_) | Component::RootDir => real.push(part),
            Component::Normal(name) => {
                real.push(name);
                let is_per_process = PER_PROCESS.iter().any(|own| real.as_os_str() == *own);
                if is_per_process {
                    return Some(
                        pending
                            .iter()
                            .rev()
                            .fold(real, |path, part| path.join(part)),
                    );
                }
                if let Some(target) = known.target(&real) {
                    links += 1;
                    if links > MOST_LINKS {
                        return None;
                    }
                    real.pop();
                    pending.extend(reversed(&target));
                }
            }
        }
    }
    Some(real)
}

pub(super) fn glob(pattern: &str) -> Option<Vec<PathBuf>> {
    let (root, rest) = pattern.split_once('/')?;
    let mut matches = vec![PathBuf::from(format!("{root}/"))];
    let mut seen = 0;
    for part in rest.split('/').filter(|part| !part.is_empty()) {
        if let Some(name) = literal(part) {
            matches.iter_mut().for_each(|path| path.push(&name));
            continue;
        }
        let mut next = Vec::new();
        for entry in matches
            .iter()
            .filter_map(|folder| fs::read_dir(folder).ok())
            .flatten()
            .flatten()
        {
            seen += 1;
            if seen > MOST_GLOB_ENTRIES {
                return None;
            }
            let name = entry.file_name();
            let name = name.to_string_lossy();
            if (part.starts_with('.') || !name.starts_with('.')) && name_matches(part, &name) {
                next.push(entry.path());
            }
        }
        matches = next;
    }
    matches.retain(|path| fs::symlink_metadata(path).is_ok());
    matches.sort();
    Some(matches)
}

/// The one name that a part of a pattern stands for, if it has no wildcard.
fn literal(part: &str) -> Option<String> {
    let mut name = String::new();
    let mut chars = part.chars();
    while let Some(c) = chars.next() {
        match c {
            '*' | '?' | '[' => return None,
            '\\' => name.extend(chars.next()),
            _ => name.push(c),
        }
    }
    Some(name)
}

pub(super) fn find_program(program: &str, search_path: &OsStr, cwd: &Path) -> Option<PathBuf> {
    let endings: &[&str] = if cfg!(windows) {
        &[".com", ".exe", ".bat", ".cmd", ".ps1", ""]
    } else {
        &[""]
    };
    std::env::split_paths(search_path)
        .flat_map(|folder| {
            endings
                .iter()
                .map(move |ending| cwd.join(&folder).join(format!("{program}{ending}")))
        })
        .find(|path| fs::metadata(path).is_ok_and(|metadata| is_program(&metadata)))
}

fn is_program(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    if std::os::unix::fs::MetadataExt::mode(metadata) & 0o111 == 0 {
        return false;
    }
    metadata.is_file()
}

/// The text of a settings file. A pipe or a huge file in its place would stall the assessment.
pub(super) fn read_small(path: &Path) -> Option<String> {
    fs::metadata(path)
        .ok()
        .filter(|metadata| metadata.is_file() && metadata.len() <= LARGEST_SETTINGS_FILE)?;
    fs::read(path)
        .ok()
        .map(|bytes| String::from_utf8_lossy(&bytes).into_owned())
}

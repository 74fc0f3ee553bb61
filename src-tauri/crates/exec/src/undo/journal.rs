//! Writes a run's journal.
//!
//! When a `before_…` call returns `Ok`, all that is needed to take the announced change back has
//! been handed to the system, so killing any process afterwards loses nothing. Announcing a change
//! that then fails, or announcing it twice, is harmless. Paths must be absolute and real.

use std::fs::{self, File};
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use super::error::UndoError;
use super::format::{self, Record};
use super::ledger::{Ledger, RunFolder};
use super::node::{Kind, Node, State, Time};
use super::platform;
use super::store::UndoStore;
use belay_safety::size_in_words;

/// More would not be read, and a runaway command could add millions.
const MOST_GAPS: usize = 20;

/// A change could not be made undoable.
#[derive(Debug)]
pub(crate) struct Unsaved {
    pub path: PathBuf,
    pub cause: io::Error,
    /// The entry whose first content is gone if the change goes ahead.
    content_of: Option<usize>,
}

impl Unsaved {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self {
            path: path.to_owned(),
            cause,
            content_of: None,
        }
    }
}

impl From<Unsaved> for UndoError {
    fn from(unsaved: Unsaved) -> Self {
        Self::CopyFailed {
            path: unsaved.path,
            reason: unsaved.cause.to_string(),
        }
    }
}

/// The files of a journal that has had something to say. A run that changes nothing makes none.
struct Files {
    lock: File,
    journal: File,
    length: u64,
    /// A write failed part way, and left the position after the last whole record.
    torn: bool,
    saved: platform::Folder,
}

pub(crate) struct Journal {
    pub(super) ledger: Ledger,
    store: UndoStore,
    files: Option<Files>,
    /// Records that are in the ledger but not yet in the file.
    pending: Vec<u8>,
    held_bytes: u64,
    pub(super) max_bytes: u64,
}

// Some of these are for a supervisor alone.
#[cfg_attr(not(target_os = "linux"), allow(dead_code))]
impl Journal {
    pub(crate) fn new(store: &UndoStore, run: i64) -> Self {
        Self::begin(store, run, None, false)
    }

    pub(super) fn begin(store: &UndoStore, run: i64, undoes: Option<i64>, reverts: bool) -> Self {
        let mut journal = Self {
            ledger: Ledger::new(store.folder(run)),
            store: store.clone(),
            files: None,
            pending: format::header(),
            held_bytes: 0,
            max_bytes: store.limits().max_bytes,
        };
        let started = Time::from(SystemTime::now()).seconds;
        journal.record(Record::Begin {
            started,
            undoes,
            reverts,
        });
        journal
    }

    /// Where this journal lives, which the command must leave alone.
    pub(crate) fn folder(&self) -> &Path {
        &self.ledger.folder.0
    }

    /// Something is about to be made at `path`, unless it exists.
    pub(crate) fn before_create(&mut self, path: &Path) -> Result<(), Unsaved> {
        if look(path)?.is_some() {
            return Ok(());
        }
        self.note_absent(path);
        self.flush(path)
    }

    /// The file's content is about to change. If it is absent, it may be about to be made.
    pub(crate) fn before_write(&mut self, path: &Path) -> Result<(), Unsaved> {
        match look(path)? {
            None => self.note_absent(path),
            Some(node) if node.is_file() => {
                if let Some(file) = self.note_present(path, &node) {
                    self.keep_copy(file, path, &node)?;
                }
            }
            Some(_) => return Ok(()),
        }
        self.flush(path)
    }

    /// The name is about to be removed, or given to something else.
    pub(crate) fn before_removal(&mut self, path: &Path) -> Result<(), Unsaved> {
        let Some(node) = look(path)? else {
            return Ok(());
        };
        self.note_parent(path);
        match self.note_present(path, &node) {
            Some(file) if node.is_file() => self.keep_file(file, path, &node)?,
            Some(file) => self.keep_xattrs(file, path),
            None => {}
        }
        self.flush(path)
    }

    /// Its mode, owner, times or extended attributes are about to change.
    pub(crate) fn before_metadata(&mut self, path: &Path) -> Result<(), Unsaved> {
        let Some(node) = look(path)? else {
            return Ok(());
        };
        if let Some(file) = self.note_present(path, &node) {
            self.keep_xattrs(file, path);
        }
        self.flush(path)
    }

    /// `from` is about to get the further name `to`, through which it could then be changed.
    pub(crate) fn before_link(&mut self, from: &Path, to: &Path) -> Result<(), Unsaved> {
        if let State::Present(node) = State::read(from) {
            self.note_present(from, &node);
        }
        self.before_create(to)
    }

    /// `from` is about to move to `to`. Nothing of it is copied: undo moves it back. The caller
    /// announces the removal of what is at `to`, if that is replaced.
    pub(crate) fn before_move(&mut self, from: &Path, to: &Path) -> Result<(), Unsaved> {
        let Some(top) = look(from)? else {
            return Ok(());
        };
        if to.starts_with(from) {
            return Ok(());
        }
        self.note_parent(from);
        self.note_parent(to);
        let mut trouble = Ok(());
        let device = top.id.device;
        let mut waiting = vec![(from.to_owned(), to.to_owned(), top)];
        while let Some((from, to, node)) = waiting.pop() {
            let file = self.note_present(&from, &node);
            self.note(&to, || State::read(&to));
            if !node.is_dir() {
                continue;
            }
            if let Some(file) = file {
                self.keep_xattrs(file, &from);
            }
            let names = if node.id.device == device {
                names_in(&from)
            } else {
                Err(io::Error::other("another file system is mounted there"))
            };
            match names {
                Ok(names) => {
                    for name in names {
                        match look(&from.join(&name)) {
                            Ok(Some(node)) => {
                                waiting.push((from.join(&name), to.join(&name), node))
                            }
                            Ok(None) => {}
                            Err(unsaved) => trouble = Err(unsaved),
                        }
                    }
                }
                Err(cause) => trouble = Err(Unsaved::at(&from)(cause)),
            }
        }
        self.flush(from).and(trouble)
    }

    /// The change goes ahead unsaved, so the run can be undone only in part. Returns whether
    /// announcing it again would now get further.
    pub(crate) fn give_up(&mut self, unsaved: &Unsaved) -> bool {
        if let Some(entry) = unsaved.content_of {
            // A later copy would pass the new content off as the old.
            let linked = self.ledger.entries[entry].kept.linked;
            self.record(Record::Kept {
                entry,
                linked,
                copied: false,
                lost: true,
            });
        }
        self.gap(format!(
            "{} was not saved: {}",
            unsaved.path.display(),
            unsaved.cause
        ));
        unsaved.content_of.is_some()
    }

    /// Whether one of the file's names is the store's.
    pub(crate) fn holds_link(&self, path: &Path) -> bool {
        let file = State::read(path)
            .node()
            .and_then(|node| self.ledger.original(node));
        file.is_some_and(|file| self.ledger.entries[file].kept.linked)
    }

    /// Notes something that undo will not take back.
    pub(crate) fn gap(&mut self, text: String) {
        let gaps = &self.ledger.gaps;
        if gaps.len() <= MOST_GAPS && !gaps.contains(&text) {
            let is_last = gaps.len() == MOST_GAPS;
            let text = if is_last {
                "There is more that was not saved".to_owned()
            } else {
                text
            };
            self.record(Record::Gap { text });
        }
        // If this fails the record stays pending, and the run cannot be closed without it.
        let _ = self.write_pending();
    }

    /// The user dropped the copy while a background job was still adding to it.
    pub(crate) fn was_dropped(&self) -> bool {
        self.ledger.sealed && self.files.is_some() && !self.ledger.folder.journal().exists()
    }

    pub(super) fn record(&mut self, record: Record) {
        record.encode(&mut self.pending);
        self.ledger.apply(record);
    }

    /// Records what is at `path`, unless an earlier change has.
    pub(super) fn note(&mut self, path: &Path, look: impl FnOnce() -> State) {
        if let Some(entry) = self.ledger.find(path) {
            if self.ledger.entries[entry].difference.is_some() {
                self.record(Record::Unsettled { entry });
            }
            return;
        }
        let parent = path.parent().and_then(|parent| self.ledger.find(parent));
        let parent = parent.map(|parent| &self.ledger.entries[parent].before);
        let state = match parent {
            Some(before) if !before.is_dir() && *before != State::Unknown => State::Absent,
            _ => look(),
        };
        // Under another of its names, the file may have been changed already.
        let first = state.node().and_then(|node| self.ledger.original(node));
        let state = first.map_or(state, |first| self.ledger.entries[first].before.clone());
        self.record(Record::Before {
            path: path.to_owned(),
            state,
        });
    }

    pub(super) fn note_parent(&mut self, path: &Path) {
        if let Some(parent) = path.parent() {
            self.note(parent, || State::read(parent));
        }
    }

    fn note_absent(&mut self, path: &Path) {
        self.note_parent(path);
        self.note(path, || State::Absent);
    }

    /// Gives the file's first entry, unless the run itself made the file.
    fn note_present(&mut self, path: &Path, node: &Node) -> Option<usize> {
        self.note(path, || State::Present(node.clone()));
        self.ledger.original(node)
    }

    /// Keeps the file itself, which costs no space or time; failing that, its content.
    fn keep_file(&mut self, entry: usize, path: &Path, node: &Node) -> Result<(), Unsaved> {
        let kept = &self.ledger.entries[entry].kept;
        let (copied, lost) = (kept.copied, kept.lost);
        let only_name = self.ledger.entries[entry]
            .before
            .node()
            .is_some_and(|node| node.links == 1);
        if kept.linked || (copied && only_name) {
            return Ok(());
        }
        let name = self.ledger.folder.link(entry);
        let linked = self
            .check_room(node.size)
            .and_then(|()| self.open()?.saved.link(path, &name));
        if linked.is_err() {
            return self.keep_copy(entry, path, node);
        }
        self.held_bytes += node.size;
        self.record(Record::Kept {
            entry,
            linked: true,
            copied,
            lost,
        });
        Ok(())
    }

    fn keep_copy(&mut self, entry: usize, path: &Path, node: &Node) -> Result<(), Unsaved> {
        let kept = &self.ledger.entries[entry].kept;
        let linked = kept.linked;
        if kept.copied || kept.lost {
            return Ok(());
        }
        self.keep_xattrs(entry, path);
        let copy = self.ledger.folder.copy(entry);
        let copied = self.check_room(node.size).and_then(|()| {
            self.open()?;
            copy_even_if_unreadable(path, node, &copy)
        });
        if let Err(cause) = copied {
            let _ = fs::remove_file(&copy);
            return Err(Unsaved {
                path: path.to_owned(),
                cause,
                content_of: Some(entry),
            });
        }
        self.held_bytes += node.size;
        self.record(Record::Kept {
            entry,
            linked,
            copied: true,
            lost: false,
        });
        Ok(())
    }

    fn keep_xattrs(&mut self, entry: usize, path: &Path) {
        let first = &self.ledger.entries[entry];
        let is_socket = first
            .before
            .node()
            .is_some_and(|node| node.kind == Kind::Socket);
        if first.kept.xattrs.is_none()
            && !is_socket
            && let Ok(xattrs) = platform::xattrs(path)
        {
            self.record(Record::Xattrs { entry, xattrs });
        }
    }

    fn check_room(&self, bytes: u64) -> io::Result<()> {
        if self.held_bytes.saturating_add(bytes) <= self.max_bytes {
            return Ok(());
        }
        let limit = size_in_words(self.max_bytes);
        Err(io::Error::other(format!(
            "the undo store is limited to {limit}"
        )))
    }

    fn open(&mut self) -> io::Result<&mut Files> {
        let files = match self.files.take() {
            Some(files) => files,
            None => self.create(&self.ledger.folder)?,
        };
        Ok(self.files.insert(files))
    }

    fn create(&self, folder: &RunFolder) -> io::Result<Files> {
        self.store.make_folder(folder)?;
        let create = || {
            let lock = platform::create_private(&folder.run_lock())?;
            lock.lock()?;
            platform::create_private_dir(&folder.files())?;
            Ok(Files {
                lock,
                saved: platform::Folder::open(&folder.files())?,
                journal: platform::create_private(&folder.journal())?,
                length: 0,
                torn: false,
            })
        };
        create().inspect_err(|_| drop(platform::remove_tree(&folder.0)))
    }

    pub(super) fn flush(&mut self, path: &Path) -> Result<(), Unsaved> {
        self.write_pending().map_err(Unsaved::at(path))
    }

    pub(super) fn write_pending(&mut self) -> io::Result<()> {
        if self.pending.is_empty()
            || (self.ledger.entries.is_empty() && self.ledger.gaps.is_empty())
        {
            return Ok(());
        }
        self.open()?;
        if let Some(files) = &mut self.files {
            // The same bytes go to the same place again, so a reader never sees a broken record.
            if files.torn {
                files.journal.seek(SeekFrom::Start(files.length))?;
            }
            files.torn = true;
            files.journal.write_all(&self.pending)?;
            files.torn = false;
            files.length += self.pending.len() as u64;
            self.pending.clear();
        }
        Ok(())
    }

    /// Lets go of the files, and says whether there were any.
    pub(super) fn release(&mut self) -> bool {
        // Closing would not release the lock if another thread has just forked.
        self.files.take().map(|files| files.lock.unlock()).is_some()
    }
}

impl Drop for Journal {
    fn drop(&mut self) {
        self.release();
    }
}

fn look(path: &Path) -> Result<Option<Node>, Unsaved> {
    Node::read(path).map_err(Unsaved::at(path))
}

pub(super) fn names_in(folder: &Path) -> io::Result<Vec<std::ffi::OsString>> {
    fs::read_dir(folder)?
        .map(|entry| Ok(entry?.file_name()))
        .collect()
}

/// A file's owner can write or delete it without the right to read it, and can grant that right.
fn copy_even_if_unreadable(path: &Path, node: &Node, copy: &Path) -> io::Result<()> {
    match platform::clone_file(path, copy) {
        Err(error) if error.kind() == io::ErrorKind::PermissionDenied => {
            if !platform::open_up(path, node)? {
                return Err(error);
            }
            let copied = platform::clone_file(path, copy);
            platform::set_mode(path, node.mode).and(copied)
        }
        other => other,
    }
}

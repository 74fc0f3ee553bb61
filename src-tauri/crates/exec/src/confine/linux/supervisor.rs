//! Answers a command's watched calls: none goes ahead until the journal can take it back, the user
//! has said that it may go unsaved, or the journal says that it was not seen.

use std::os::unix::fs::FileTypeExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::call::Call;
use super::listener::{Answer, Listener};
use super::rights;
use super::root::Root;
use super::tracee::Tracee;
use crate::confine::spec::{Held, HeldAnswer, OnHold, Report, Spec};
use crate::undo::{Journal, UndoStore, Unsaved};

const MOST_REFUSED: usize = 20;

#[derive(Clone)]
pub(in crate::confine) struct Supervisor(Arc<Shared>);

struct Shared {
    watch: Mutex<Watch>,
    on_hold: OnHold,
}

struct Watch {
    journal: Option<Journal>,
    root: Option<Root>,
    scratch: Option<PathBuf>,
    /// What becomes of a change that cannot be saved. `None` until the user has been asked.
    decision: Option<HeldAnswer>,
    report: Report,
}

impl Supervisor {
    pub(super) fn new(spec: &Spec, on_hold: OnHold) -> Self {
        let scratch = spec.scratch.as_deref().map(Path::to_owned);
        let root = spec.root.as_deref().map(|root| {
            Root::new(
                [root.to_owned()]
                    .into_iter()
                    .chain(scratch.clone())
                    .collect(),
            )
        });
        let wanted = spec.journal.as_ref();
        let watch = Watch {
            journal: wanted.map(|wanted| {
                Journal::new(&UndoStore::open(&*wanted.store, wanted.limits), wanted.run)
            }),
            root,
            scratch,
            decision: wanted
                .filter(|wanted| !wanted.promised)
                .map(|_| HeldAnswer::Proceed),
            report: Report::default(),
        };
        Self(Arc::new(Shared {
            watch: Mutex::new(watch),
            on_hold,
        }))
    }

    pub(super) fn serve(&self, listener: &Listener) {
        while let Some(request) = listener.next() {
            let tracee = Tracee::new(request.thread, false);
            let answer = self.answer(&Call::read(&request, &tracee), &tracee);
            listener.answer(&request, answer);
        }
    }

    pub(in crate::confine) fn report(&self, jobs_alive: bool) -> Report {
        let mut watch = self.watch();
        let ended = if jobs_alive {
            watch.journal.as_mut().map(Journal::seal)
        } else {
            watch.journal.take().map(|mut journal| journal.close())
        };
        let journal_error = ended.and_then(Result::err).map(|error| error.to_string());
        Report {
            jobs_alive,
            journal_error,
            ..watch.report.clone()
        }
    }

    fn answer(&self, call: &Call, tracee: &Tracee) -> Answer {
        loop {
            let held = match self.watch().answer(call, tracee) {
                Ok(answer) => return answer,
                Err(held) => held,
            };
            // Unlocked, so that the run can be stopped meanwhile. Then the copy is tried again: the
            // user may have made room.
            let decision = (self.0.on_hold)(held);
            self.watch().decision = Some(decision);
        }
    }

    fn watch(&self) -> MutexGuard<'_, Watch> {
        self.0.watch.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watch {
    /// An error means that the user must decide.
    fn answer(&mut self, call: &Call, tracee: &Tracee) -> Result<Answer, Held> {
        if let Call::Execute(program) = call {
            self.notice_privilege(&program.path);
            return Ok(Answer::Continue);
        }
        if let Some(root) = &mut self.root {
            let names_held = |path: &Path| {
                self.journal
                    .as_ref()
                    .is_some_and(|journal| journal.holds_link(path))
                    .into()
            };
            if let Some(path) = root.objection(call, names_held) {
                return Ok(self.refuse(path, libc::EACCES));
            }
            if matches!(call, Call::Foreign | Call::Unreadable(_)) {
                return Ok(Answer::Fail(libc::EPERM));
            }
        }
        let Some(journal) = &mut self.journal else {
            return Ok(Answer::Continue);
        };
        if let Some(own) = call
            .changed()
            .find(|target| is_under(&target.path, journal.folder()))
        {
            return Ok(self.refuse(&own.path, libc::EACCES));
        }
        let is_scratch = |path: &Path| {
            self.scratch
                .as_ref()
                .is_some_and(|scratch| is_under(path, scratch))
        };
        if call.changed().next().is_some() && call.changed().all(|target| is_scratch(&target.path))
        {
            return Ok(Answer::Continue);
        }
        loop {
            let unsaved = match announce(journal, call, tracee) {
                Err(unsaved) if !is_doomed(call, &unsaved) && !journal.was_dropped() => unsaved,
                Ok(()) | Err(_) => return Ok(Answer::Continue),
            };
            match self.decision {
                None => {
                    return Err(Held {
                        path: unsaved.path.display().to_string(),
                        reason: unsaved.cause.to_string(),
                    });
                }
                Some(HeldAnswer::Refuse) => {
                    let errno = unsaved.cause.raw_os_error().unwrap_or(libc::EPERM);
                    return Ok(self.refuse(&unsaved.path, errno));
                }
                // The rest of the call, such as the moving half of a rename, can still be saved.
                Some(HeldAnswer::Proceed) if journal.give_up(&unsaved) => {}
                Some(HeldAnswer::Proceed) => return Ok(Answer::Continue),
            }
        }
    }

    fn refuse(&mut self, path: &Path, errno: i32) -> Answer {
        let path = path.display().to_string();
        if self.report.refused.len() < MOST_REFUSED && !self.report.refused.contains(&path) {
            self.report.refused.push(path);
        }
        Answer::Fail(errno)
    }

    fn notice_privilege(&mut self, program: &Path) {
        if self.report.needed_privilege.is_none() && rights::needs_other_rights(program) {
            self.report.needed_privilege = program
                .file_name()
                .map(|name| name.to_string_lossy().into_owned());
        }
    }
}

fn announce(journal: &mut Journal, call: &Call, tracee: &Tracee) -> Result<(), Unsaved> {
    if let Call::Write { file, .. } = call
        && holds_state(&file.path)
        && !file.is_denied(libc::W_OK)
    {
        let path = file.path.display();
        journal.gap(format!(
            "{path} is no ordinary file, and was opened for writing"
        ));
    }
    // The names and modes in /dev are journalled like any others.
    let is_kernels = |path| {
        ["/proc", "/sys", "/dev/pts"]
            .iter()
            .any(|top| is_under(path, top))
    };
    if call
        .changed()
        .last()
        .is_some_and(|target| is_kernels(&target.path))
    {
        return Ok(());
    }
    match call {
        Call::Create(name) => return journal.before_create(&name.path),
        Call::Write { file, creates } if *creates || file.path.exists() => {
            return journal.before_write(&file.path);
        }
        Call::Remove(name) => return journal.before_removal(&name.path),
        Call::Rename { from, to, flags } => {
            if flags & libc::RENAME_EXCHANGE != 0 {
                journal.before_move(&to.path, &from.path)?;
            } else if flags & libc::RENAME_NOREPLACE == 0 {
                journal.before_removal(&to.path)?;
            }
            return journal.before_move(&from.path, &to.path);
        }
        Call::Link {
            from: Some(from),
            to,
        } => return journal.before_link(&from.path, &to.path),
        Call::Link { from: None, to } => return journal.before_create(&to.path),
        Call::Metadata(file) => return journal.before_metadata(&file.path),
        Call::Flags(file) => journal.gap(format!(
            "The flags of {} are not restored",
            file.path.display()
        )),
        Call::ChangeView => journal.gap(format!(
            "{} changed its view of the files, so not all that it did was seen",
            tracee.name()
        )),
        Call::Foreign => journal.gap(format!(
            "{} is a 32-bit program, whose changes are not seen",
            tracee.name()
        )),
        Call::Unreadable(error) if error.raw_os_error() == Some(libc::ENAMETOOLONG) => {
            return Err(Unsaved::at(Path::new("a deeply nested file"))(
                std::io::Error::other("its path is too long"),
            ));
        }
        Call::Unreadable(_) => journal.gap(format!(
            "{} hides its memory, so its changes were not seen",
            tracee.name()
        )),
        Call::Write { .. } | Call::Execute(_) | Call::Harmless => {}
    }
    Ok(())
}

/// Whether the call will fail anyway, so that there is nothing to ask the user.
fn is_doomed(call: &Call, unsaved: &Unsaved) -> bool {
    if call.changed().any(|target| target.meets(&unsaved.cause)) {
        return true;
    }
    match call {
        Call::Write { file, .. } if !file.is_denied(libc::F_OK) => file.is_denied(libc::W_OK),
        Call::Metadata(_) => false,
        Call::Link { to, .. } => to.is_folder_denied(),
        _ => call
            .changed()
            .any(|target| target.is_folder_denied() || has_overlong_name(&target.path)),
    }
}

fn has_overlong_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.len() > 255)
}

/// For real paths, and quicker than comparing them name by name.
fn is_under(path: &Path, folder: impl AsRef<Path>) -> bool {
    let rest = path
        .as_os_str()
        .as_encoded_bytes()
        .strip_prefix(folder.as_ref().as_os_str().as_encoded_bytes());
    matches!(rest, Some([] | [b'/', ..]))
}

/// Whether the path is the kernel's, rather than a file that could be saved.
pub(crate) fn is_pseudo(path: &Path) -> bool {
    is_under(path, "/proc")
        || is_under(path, "/sys")
        || (is_under(path, "/dev") && !is_under(path, "/dev/shm"))
}

/// Whether writing to this pseudo-file has an effect that lasts.
pub(crate) fn holds_state(path: &Path) -> bool {
    let is_disk = || {
        path.metadata()
            .is_ok_and(|file| file.file_type().is_block_device())
    };
    is_under(path, "/sys") || is_under(path, "/proc/sys") || (is_under(path, "/dev") && is_disk())
}

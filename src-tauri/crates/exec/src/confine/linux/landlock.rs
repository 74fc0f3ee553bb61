//! Landlock rules that close every way of writing that the kernel knows, but for what is allowed.
//!
//! Once a ruleset exists, its methods allocate nothing, so they may run between fork and exec.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

use super::syscalls::checked;

const WRITE_FILE: u64 = 1 << 1;
/// Removing files and folders, and making each of the seven kinds.
const NAMES: u64 = 0x1ff << 4;
const MAKE_DEVICES: u64 = 1 << 6 | 1 << 11;
const REFER: u64 = 1 << 13;
const TRUNCATE: u64 = 1 << 14;
const ALL_TCP: u64 = 0b11;
const SIGNALS_AND_ABSTRACT_SOCKETS: u64 = 0b11;

/// The first version that keeps signals inside the sandbox.
pub(crate) const GUARDS_SIGNALS: u32 = 6;

#[repr(C)]
struct Handled {
    files: u64,
    network: u64,
    scopes: u64,
}

#[repr(C, packed)]
struct Beneath {
    allowed: u64,
    parent: i32,
}

pub(crate) struct Ruleset {
    fd: OwnedFd,
    handled: u64,
}

pub(crate) fn landlock_version() -> Result<u32, String> {
    // SAFETY: with this flag the call reads nothing.
    let version = unsafe { libc::syscall(libc::SYS_landlock_create_ruleset, 0usize, 0usize, 1) };
    checked(version)
        .map(|version| version as u32)
        .map_err(|error| match error.raw_os_error() {
            Some(libc::EOPNOTSUPP) => "Landlock is turned off in this kernel".to_owned(),
            _ => "this kernel or container has no Landlock".to_owned(),
        })
}

impl Ruleset {
    /// Forbids writes.
    pub(super) fn for_writes() -> io::Result<Self> {
        Self::new(false)
    }

    /// Forbids writes, TCP, and signals to outside processes.
    pub(crate) fn isolating() -> io::Result<Self> {
        Self::new(true)
    }

    fn new(isolate: bool) -> io::Result<Self> {
        let version = landlock_version().map_err(io::Error::other)?;
        let since = |first, rights| if version >= first { rights } else { 0 };
        let handled = Handled {
            files: WRITE_FILE | NAMES | since(2, REFER) | since(3, TRUNCATE),
            network: if isolate { since(4, ALL_TCP) } else { 0 },
            scopes: if isolate {
                since(GUARDS_SIGNALS, SIGNALS_AND_ABSTRACT_SOCKETS)
            } else {
                0
            },
        };
        // SAFETY: the size is that of the struct. An older kernel accepts a tail of zeros.
        let fd = checked(unsafe {
            libc::syscall(
                libc::SYS_landlock_create_ruleset,
                &handled,
                size_of::<Handled>(),
                0,
            )
        })?;
        let ruleset = Self {
            // SAFETY: the descriptor is new, and nothing else owns it.
            fd: unsafe { OwnedFd::from_raw_fd(fd as i32) },
            handled: handled.files,
        };
        for device in [c"/dev/null", c"/dev/zero", c"/dev/full", c"/dev/tty"] {
            // A container may lack one, and then nothing needs it.
            let _ = ruleset.allow(device, WRITE_FILE);
        }
        Ok(ruleset)
    }

    pub(super) fn allow_folder(&self, path: &Path) -> io::Result<()> {
        self.allow_c_folder(&CString::new(path.as_os_str().as_bytes())?)
    }

    /// A device made inside would be a door to a whole disk.
    pub(crate) fn allow_c_folder(&self, path: &CStr) -> io::Result<()> {
        self.allow(path, self.handled & !MAKE_DEVICES)
    }

    pub(super) fn allow_device(&self, path: &Path) {
        if let Ok(path) = CString::new(path.as_os_str().as_bytes()) {
            let _ = self.allow(&path, WRITE_FILE);
        }
    }

    /// For programs such as tmux and script.
    pub(super) fn allow_new_terminals(&self) {
        for path in [c"/dev/ptmx", c"/dev/pts"] {
            let _ = self.allow(path, WRITE_FILE);
        }
    }

    fn allow(&self, path: &CStr, allowed: u64) -> io::Result<()> {
        // SAFETY: the string ends in NUL.
        let fd =
            checked(unsafe { libc::open(path.as_ptr(), libc::O_PATH | libc::O_CLOEXEC) }.into())?;
        // SAFETY: the descriptor is new, and nothing else owns it.
        let fd = unsafe { OwnedFd::from_raw_fd(fd as i32) };
        let rule = Beneath {
            allowed,
            parent: fd.as_raw_fd(),
        };
        // SAFETY: rule type 1 takes this struct, and both descriptors are open.
        checked(unsafe {
            libc::syscall(
                libc::SYS_landlock_add_rule,
                self.fd.as_raw_fd(),
                1,
                &rule,
                0,
            )
        })
        .map(drop)
    }

    /// Binds the calling thread and all that it starts.
    pub(crate) fn enforce(&self) -> io::Result<()> {
        super::rights::forbid_gaining()?;
        // SAFETY: the descriptor is open.
        checked(unsafe { libc::syscall(libc::SYS_landlock_restrict_self, self.fd.as_raw_fd(), 0) })
            .map(drop)
    }
}

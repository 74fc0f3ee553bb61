//! Starts the shell inside the helper, as a terminal would: in the foreground of a session of its
//! own, with default signals and no stray descriptors.
#![allow(unsafe_code)]

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use super::protocol::{Launch, REPORT_FD, SCRIPT_FD};
use crate::confine::{self, Supervision};
use crate::{Held, HeldAnswer};

const TERMINAL: i32 = libc::STDERR_FILENO;
const MAX_REPORT_BYTES: u64 = 32 << 20;

/// What a terminal sends. The helper ignores them, and the shell gets the defaults back.
const TERMINAL_SIGNALS: [i32; 6] = [
    libc::SIGHUP,
    libc::SIGINT,
    libc::SIGQUIT,
    libc::SIGTSTP,
    libc::SIGTTIN,
    libc::SIGTTOU,
];

pub(super) struct Started {
    pub(super) pid: i32,
    pub(super) supervision: Option<Supervision>,
    report: File,
}

impl Started {
    /// What the shell wrote about its state.
    pub(super) fn state(&mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        let read = (self.report.rewind()).and_then(|()| {
            (&self.report)
                .take(MAX_REPORT_BYTES)
                .read_to_end(&mut bytes)
        });
        read.map_or_else(|_| Vec::new(), |_| bytes)
    }
}

/// Makes this process the leader of the terminal's session. Call it before opening anything.
pub(super) fn lead_session() -> io::Result<()> {
    close_inherited();
    // SAFETY: plain system calls on our own process and standard error, with no pointers.
    unsafe {
        for signal in TERMINAL_SIGNALS {
            libc::signal(signal, libc::SIG_IGN);
        }
        libc::signal(libc::SIGCHLD, libc::SIG_DFL);
        if libc::getsid(0) != libc::getpid() {
            check(libc::setsid())?;
        }
        check(libc::ioctl(TERMINAL, libc::TIOCSCTTY as _, 0))
    }
}

/// Takes the foreground back, so that our exit hangs up on nobody else.
pub(super) fn take_foreground() {
    // SAFETY: plain system calls with no pointers. A failure leaves things as they were.
    unsafe { libc::tcsetpgrp(TERMINAL, libc::getpgrp()) };
}

pub(super) fn start(
    launch: Launch,
    on_hold: Box<dyn Fn(Held) -> HeldAnswer + Send + Sync>,
) -> Result<Started, String> {
    let program = launch.program.into_os();
    let failed = |error: io::Error| format!("{} did not start: {error}", program.display());
    let mut script = nameless_file().map_err(failed)?;
    (script.write_all(&launch.script.into_vec()))
        .and_then(|()| script.rewind())
        .map_err(failed)?;
    let report = nameless_file().map_err(failed)?;
    let terminal = || io::stderr().as_fd().try_clone_to_owned().map_err(failed);

    let mut command = match &launch.confinement {
        Some(spec) => confine::command(spec, &program),
        None => Command::new(&program),
    };
    let env = launch.env.into_iter();
    command
        .args(launch.args.into_iter().map(|arg| arg.into_os()))
        .env_clear()
        .envs(env.map(|(name, value)| (name.into_os(), value.into_os())))
        .current_dir(launch.cwd.into_os())
        .stdin(terminal()?)
        .stdout(terminal()?);
    let channels = [
        (script.as_raw_fd(), SCRIPT_FD),
        (report.as_raw_fd(), REPORT_FD),
    ];
    // SAFETY: `enter_foreground` makes only async-signal-safe calls, and both files stay open
    // until the spawn has returned.
    unsafe { command.pre_exec(move || enter_foreground(channels)) };

    let (child, supervision) = match &launch.confinement {
        Some(spec) => {
            adopt_orphans().map_err(failed)?;
            let tty = launch.tty.into_os();
            let (child, supervision) = confine::spawn(spec, command, Path::new(&tty), on_hold)
                .map_err(|error| error.to_string())?;
            (child, Some(supervision))
        }
        None => (command.spawn().map_err(failed)?, None),
    };
    Ok(Started {
        pid: child.id().cast_signed(),
        supervision,
        report,
    })
}

fn enter_foreground(channels: [(i32, i32); 2]) -> io::Result<()> {
    // SAFETY: plain system calls with no pointers, in the child alone.
    unsafe {
        check(libc::setpgid(0, 0))?;
        check(libc::tcsetpgrp(TERMINAL, libc::getpid()))?;
        for signal in TERMINAL_SIGNALS.into_iter().chain([libc::SIGTERM]) {
            libc::signal(signal, libc::SIG_DFL);
        }
        for (from, to) in channels {
            check(libc::dup2(from, to))?;
        }
    }
    Ok(())
}

fn check(result: i32) -> io::Result<()> {
    if result < 0 {
        return Err(io::Error::last_os_error());
    }
    Ok(())
}

/// Desktops and other libraries leave descriptors open across `exec`.
fn close_inherited() {
    // SAFETY: nothing in this new process owns a descriptor above the standard three.
    #[cfg(target_os = "linux")]
    if unsafe { libc::syscall(libc::SYS_close_range, 3, u32::MAX, 0) } == 0 {
        return;
    }
    portable_pty::unix::close_random_fds();
}

/// A file in memory, which works on a full disk and leaves nothing behind.
#[cfg(target_os = "linux")]
fn nameless_file() -> io::Result<File> {
    // SAFETY: the name is a C string, and a new descriptor is owned by nothing else.
    unsafe {
        let descriptor = libc::memfd_create(c"belay".as_ptr(), libc::MFD_CLOEXEC);
        check(descriptor)?;
        Ok(std::os::fd::FromRawFd::from_raw_fd(descriptor))
    }
}

#[cfg(not(target_os = "linux"))]
fn nameless_file() -> io::Result<File> {
    tempfile::tempfile()
}

/// Where the kernel allows it, a process whose parent exits becomes ours, not init's.
fn adopt_orphans() -> io::Result<()> {
    // SAFETY: a plain system call with no pointers.
    #[cfg(target_os = "linux")]
    check(unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) })?;
    Ok(())
}

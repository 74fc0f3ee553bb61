//! Puts a new process where only the overlays and its scratch folder can be written.
//!
//! Every other mount is made read-only, Landlock closes the devices, and the rights that could
//! reverse either are dropped. If any step fails, the command does not start.
#![allow(unsafe_code)]

use std::ffi::{CStr, CString};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::ptr::null;

use super::layers::Stage;
use crate::confine::linux::landlock::Ruleset;
use crate::confine::linux::rights;
use crate::confine::linux::syscalls::checked;

/// All that the child needs, made beforehand: between fork and exec nothing may be allocated.
struct Setup {
    user_map: CString,
    group_map: CString,
    /// Each folder with the options of its overlay.
    overlays: Vec<(CString, CString)>,
    scratch: CString,
    cwd: CString,
    ruleset: Ruleset,
}

#[repr(C)]
#[derive(Default)]
struct MountAttributes {
    set: u64,
    clear: u64,
    propagation: u64,
    namespace: u64,
}

const READ_ONLY: u64 = 1;

/// Makes `command` start on the stage, in `cwd`, as the leader of a new session.
pub(super) fn enclose(command: &mut Command, stage: &Stage, cwd: &Path) -> io::Result<()> {
    let text = |path: &Path| CString::new(path.as_os_str().as_bytes());
    let mut overlays = Vec::new();
    for layer in &stage.layers {
        // The lower folder goes by `.`, so that its name needs no quoting.
        let (upper, work) = (
            layer.upper.as_os_str().as_bytes(),
            layer.work.as_os_str().as_bytes(),
        );
        let options = [
            b"userxattr,volatile,lowerdir=.,upperdir=",
            upper,
            b",workdir=",
            work,
        ]
        .concat();
        overlays.push((text(&layer.lower)?, CString::new(options)?));
    }
    let (user, group) = (rights::user(), rights::group());
    let setup = Setup {
        user_map: CString::new(format!("{user} {user} 1"))?,
        group_map: CString::new(format!("{group} {group} 1"))?,
        overlays,
        scratch: text(&stage.scratch)?,
        cwd: text(cwd)?,
        ruleset: Ruleset::isolating()?,
    };
    // SAFETY: `enter` only makes system calls.
    unsafe { command.pre_exec(move || setup.enter()) };
    Ok(())
}

/// Kills every process of the trial. Their leader must not have been waited for.
pub(super) fn kill_all(leader: &Child) {
    // SAFETY: it takes only numbers, and the group's is not free for reuse until the wait.
    unsafe { libc::killpg(leader.id() as i32, libc::SIGKILL) };
}

/// Blocks until the process has ended, and leaves it to be waited for.
pub(super) fn await_end(process: u32) {
    let mut details = std::mem::MaybeUninit::<libc::siginfo_t>::zeroed();
    // SAFETY: the call fills the struct that it is given.
    while unsafe {
        libc::waitid(
            libc::P_PID,
            process,
            details.as_mut_ptr(),
            libc::WEXITED | libc::WNOWAIT,
        )
    } < 0
        && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
    {}
}

impl Setup {
    fn enter(&self) -> io::Result<()> {
        // SAFETY: it has no preconditions.
        checked(unsafe { libc::setsid() }.into())?;
        // Root needs no user namespace, in which it could not touch other users' files.
        if unshare(libc::CLONE_NEWNS).is_err() {
            unshare(libc::CLONE_NEWUSER | libc::CLONE_NEWNS)?;
            write(c"/proc/self/setgroups", c"deny")?;
            write(c"/proc/self/uid_map", &self.user_map)?;
            write(c"/proc/self/gid_map", &self.group_map)?;
        }
        mount(c"none", c"/", libc::MS_REC | libc::MS_PRIVATE, None)?;
        for (folder, options) in &self.overlays {
            change_folder(folder)?;
            mount(c"overlay", folder, 0, Some(options))?;
        }
        mount(&self.scratch, &self.scratch, libc::MS_BIND, None)?;
        set_attributes(
            c"/",
            libc::AT_RECURSIVE,
            &MountAttributes {
                set: READ_ONLY,
                ..Default::default()
            },
        )?;
        for folder in self
            .overlays
            .iter()
            .map(|(folder, _)| folder)
            .chain([&self.scratch])
        {
            set_attributes(
                folder,
                0,
                &MountAttributes {
                    clear: READ_ONLY,
                    ..Default::default()
                },
            )?;
            self.ruleset.allow_c_folder(folder)?;
        }
        change_folder(&self.cwd)?;
        rights::drop_all_but(rights::FILES)?;
        self.ruleset.enforce()
    }
}

fn unshare(namespaces: i32) -> io::Result<()> {
    // SAFETY: it takes only a number.
    checked(unsafe { libc::unshare(namespaces) }.into()).map(drop)
}

fn change_folder(path: &CStr) -> io::Result<()> {
    // SAFETY: the string ends in NUL.
    checked(unsafe { libc::chdir(path.as_ptr()) }.into()).map(drop)
}

/// With `overlay` options, it mounts an overlay.
fn mount(
    source: &CStr,
    target: &CStr,
    flags: libc::c_ulong,
    overlay: Option<&CStr>,
) -> io::Result<()> {
    let (kind, options) = overlay.map_or((null(), null()), |options| {
        (c"overlay".as_ptr(), options.as_ptr())
    });
    // SAFETY: each string ends in NUL, and the kind and options may be null.
    checked(
        unsafe {
            libc::mount(
                source.as_ptr(),
                target.as_ptr(),
                kind,
                flags,
                options.cast(),
            )
        }
        .into(),
    )
    .map(drop)
}

fn set_attributes(path: &CStr, flags: i32, attributes: &MountAttributes) -> io::Result<()> {
    let size = size_of::<MountAttributes>();
    // SAFETY: the string ends in NUL, and the size is that of the struct.
    checked(unsafe {
        libc::syscall(
            libc::SYS_mount_setattr,
            libc::AT_FDCWD,
            path.as_ptr(),
            flags,
            attributes,
            size,
        )
    })
    .map(drop)
}

fn write(path: &CStr, text: &CStr) -> io::Result<()> {
    // SAFETY: both strings end in NUL, and the descriptor is closed once.
    unsafe {
        let fd =
            checked(libc::open(path.as_ptr(), libc::O_WRONLY | libc::O_CLOEXEC).into())? as i32;
        let written = checked(libc::write(fd, text.as_ptr().cast(), text.count_bytes()) as _);
        libc::close(fd);
        written.map(drop)
    }
}

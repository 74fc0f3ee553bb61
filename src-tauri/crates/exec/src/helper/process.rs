//! The host's hold on one helper: how it is started, spoken to and waited for.

use std::fs::File;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::process::Command;

use rustix::io::Errno;
use rustix::process::{Pid, WaitOptions};

use super::unix::{RUN_ARGUMENT, program};
use crate::ExecError;

pub(crate) struct Helper {
    pub(crate) pid: u32,
    pub(crate) socket: UnixStream,
}

impl Helper {
    pub(super) fn new(pid: u32, socket: UnixStream) -> Self {
        Self { pid, socket }
    }

    /// A helper for the terminal with these two sides: `chosen`, or else a copy of this program.
    pub(crate) fn start(
        chosen: Option<&Path>,
        master: &File,
        slave: File,
    ) -> Result<Self, ExecError> {
        #[cfg(target_os = "linux")]
        if chosen.is_none()
            && let Some(spare) = super::spare::take(master, &slave)
        {
            return Ok(spare);
        }
        Self::spawn(&program(chosen)?, master, slave)
            .map_err(ExecError::system("start Belay's helper process"))
    }

    fn spawn(program: &Path, master: &File, slave: File) -> io::Result<Self> {
        let (socket, theirs) = UnixStream::pair()?;
        // The shell's variables stay out of the helper, which is not confined.
        let child = Command::new(program)
            .arg(RUN_ARGUMENT)
            .stdin(OwnedFd::from(theirs))
            .stdout(master.try_clone()?)
            .stderr(slave)
            .spawn()?;
        Ok(Self::new(child.id(), socket))
    }

    /// Blocks until it has ended. Call it once: afterwards its id may be another process's.
    pub(crate) fn wait(&self) {
        let Some(pid) = Pid::from_raw(self.pid.cast_signed()) else {
            return;
        };
        while rustix::process::waitpid(Some(pid), WaitOptions::empty()).err() == Some(Errno::INTR) {
        }
    }
}

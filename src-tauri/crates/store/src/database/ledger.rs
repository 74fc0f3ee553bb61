//! What must be known about runs even without the database: the last id given out, and which runs
//! still have a live owner.
//!
//! An owner holds a lock on a file named after the run. The system releases it however the owner
//! ends, so there is no process id to be reused or misread from another container.

use std::collections::HashMap;
use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Seek, Write};
use std::path::PathBuf;

use crate::private;

#[derive(Debug)]
pub(super) struct Ledger {
    folder: PathBuf,
    owned: HashMap<i64, File>,
}

impl Ledger {
    pub(super) fn new(folder: PathBuf) -> Self {
        Self {
            folder,
            owned: HashMap::new(),
        }
    }

    /// An id above `floor` that has never been given out in this series, even if the database has
    /// since been cleared or replaced.
    pub(super) fn next_id(&self, series: &str, floor: i64) -> io::Result<i64> {
        let mut file = self.open(&format!("last-{series}"))?;
        file.lock()?;
        let mut last = Vec::new();
        file.read_to_end(&mut last)?;
        let id = String::from_utf8_lossy(&last)
            .trim()
            .parse()
            .unwrap_or(0)
            .max(floor)
            + 1;
        // A fixed width overwrites in place, which needs no free space.
        file.rewind()?;
        file.write_all(format!("{id:20}\n").as_bytes())?;
        // A child that another thread is starting shares the descriptor, so closing may not unlock.
        file.unlock()?;
        Ok(id)
    }

    pub(super) fn own(&mut self, run: i64) -> io::Result<()> {
        let file = self.open(&run.to_string())?;
        file.lock()?;
        self.owned.insert(run, file);
        Ok(())
    }

    pub(super) fn release(&mut self, run: i64) {
        self.owned.remove(&run);
        let _ = fs::remove_file(self.folder.join(run.to_string()));
    }

    /// Whether the run's owner is certainly gone.
    pub(super) fn is_abandoned(&self, run: i64) -> bool {
        if self.owned.contains_key(&run) {
            return false;
        }
        match File::open(self.folder.join(run.to_string())) {
            Ok(file) => match file.try_lock_shared() {
                Ok(()) => true,
                Err(TryLockError::WouldBlock | TryLockError::Error(_)) => false,
            },
            Err(error) => error.kind() == io::ErrorKind::NotFound,
        }
    }

    fn open(&self, name: &str) -> io::Result<File> {
        let open = || private::options().create(true).open(self.folder.join(name));
        open().or_else(|_| private::create_private_dir(&self.folder).and_then(|()| open()))
    }
}

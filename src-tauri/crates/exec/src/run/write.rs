//! Carries out an approved file write. The file is either as it was or wholly new, and keeps its
//! mode and, where the system allows, its owner and extended attributes.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Action, Approved, Changes, Coverage, ExecError};

/// Writes the approved file, and any missing folders above it, journalled as run `id`.
pub fn write_file(approved: Approved, id: i64) -> Result<Changes, ExecError> {
    let not_a_write = || ExecError::WrongAction("a file write");
    let plan = approved.redeem()?;
    let Action::WriteFile { bytes, .. } = plan.action() else {
        return Err(not_a_write());
    };
    // The assessed path has its links followed, so a link stays a link.
    let path = plan
        .verdict()
        .written_paths()
        .pop()
        .ok_or_else(not_a_write)?;
    let missing = path.ancestors().take_while(|path| !path.exists());
    let outermost = missing.last().unwrap_or(&path).to_owned();

    let store = plan.gate().undo_store();
    let snapshot = (store.filter(|_| plan.protection().undo.coverage != Coverage::Impossible))
        .map(|store| store.begin(id, &[outermost]))
        .transpose()?;
    let written = replace(&path, bytes);
    let changes = snapshot.map(|snapshot| snapshot.finish()).transpose();
    written.map_err(|source| ExecError::Write { path, source })?;
    // The file has changed by now, so this must not read as a failure to write it.
    Ok(changes.map_or_else(
        |error| Changes {
            gaps: vec![error.to_string()],
            ..Changes::default()
        },
        Option::unwrap_or_default,
    ))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().ok_or(io::ErrorKind::IsADirectory)?;
    let old = path.metadata().ok();
    if let Some(old) = &old {
        if !old.is_file() {
            return Err(io::Error::other("it is not a plain file"));
        }
        // Renaming asks only the folder's permission, but the file's own must be respected.
        fs::OpenOptions::new().append(true).open(path)?;
    }
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A new file gets the usual mode, less the umask. A replacement stays private until it is whole.
    #[cfg(unix)]
    if old.is_none() {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let mut new = builder.prefix(".belay-").tempfile_in(folder)?;
    new.write_all(bytes)?;
    if let Some(old) = &old {
        #[cfg(unix)]
        take_over(new.path(), path, old);
        new.as_file().set_permissions(old.permissions())?;
    }
    new.as_file().sync_all()?;
    new.persist(path)?;
    Ok(())
}

/// Only root can give a file away or set every attribute, so this does what it can.
#[cfg(unix)]
fn take_over(new: &Path, path: &Path, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, chown};
    let _ =
        chown(new, Some(old.uid()), Some(old.gid())).or_else(|_| chown(new, None, Some(old.gid())));
    for name in xattr::list(path).into_iter().flatten() {
        // The kernel takes a file's capabilities away when it is written, and so do we.
        if let Some(value) = xattr::get(path, &name)
            .ok()
            .flatten()
            .filter(|_| name != "security.capability")
        {
            let _ = xattr::set(new, &name, &value);
        }
    }
}

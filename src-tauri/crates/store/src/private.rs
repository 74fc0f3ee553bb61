//! Files and folders that only their owner can read. On Windows the profile folder's access list,
//! which they inherit, does that.

use std::fs::{self, DirBuilder, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU32, Ordering};

/// Creates a folder, and any missing parents, for the user alone.
pub fn create_private_dir(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

/// Replaces a file's content whole or not at all. A symlink is followed, so that a file kept in a
/// dotfiles repository stays there.
pub fn write_private(path: &Path, content: &[u8]) -> io::Result<()> {
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    with_draft(&target, content, |draft| {
        options().open(draft)?.sync_all()?;
        fs::rename(draft, &target)
    })
}

/// Creates a file with all its content at once, and fails if it exists.
pub(crate) fn create_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    with_draft(path, content, |draft| match fs::hard_link(draft, path) {
        // FAT and some network file systems have no links.
        Err(error) if error.kind() != io::ErrorKind::AlreadyExists => {
            options().create_new(true).open(path)?.write_all(content)
        }
        linked => linked,
    })
}

/// Options to read and write a file, which is private if they create it.
pub(crate) fn options() -> OpenOptions {
    let mut options = OpenOptions::new();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).write(true);
    options
}

/// The path with text added to the end of its name.
pub(crate) fn with_suffix(path: &Path, suffix: &str) -> PathBuf {
    let mut name = path.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}

fn with_draft(
    path: &Path,
    content: &[u8],
    publish: impl FnOnce(&Path) -> io::Result<()>,
) -> io::Result<()> {
    static DRAFTS: AtomicU32 = AtomicU32::new(0);
    if let Some(parent) = path.parent() {
        create_private_dir(parent)?;
    }
    let number = DRAFTS.fetch_add(1, Ordering::Relaxed);
    let draft = with_suffix(path, &format!(".{}-{number}.tmp", std::process::id()));
    let result = options()
        .create(true)
        .truncate(true)
        .open(&draft)
        .and_then(|mut file| file.write_all(content))
        .and_then(|()| publish(&draft));
    let _ = fs::remove_file(&draft);
    result
}

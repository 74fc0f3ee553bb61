//! Tells ordinary files from the kernel's own, which cannot be saved.

use std::os::unix::fs::FileTypeExt;
use std::path::Path;

/// For real paths, and quicker than comparing them name by name.
pub(super) fn is_under(path: &Path, folder: impl AsRef<Path>) -> bool {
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

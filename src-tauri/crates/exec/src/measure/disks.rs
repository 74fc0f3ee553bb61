//! Whether a disk is removable. Any doubt, and a disk that the system runs from, counts as "no".

use std::path::Path;
use std::time::{Duration, Instant};

use super::{child, lookup};

pub(super) fn is_removable(device: &Path) -> bool {
    if cfg!(target_os = "macos") {
        let deadline = Instant::now() + Duration::from_secs(5);
        let ask = || {
            child::output(
                child::installed("diskutil", None)?.arg("info").arg(device),
                &[0],
                deadline,
            )
        };
        ask().is_some_and(|report| diskutil_says_removable(&String::from_utf8_lossy(&report)))
    } else {
        let mounts = std::fs::read_to_string("/proc/self/mounts");
        mounts.is_ok_and(|mounts| {
            sysfs_says_removable(device, Path::new("/sys/class/block"), &mounts).unwrap_or(false)
        })
    }
}

fn sysfs_says_removable(device: &Path, blocks: &Path, mounts: &str) -> Option<bool> {
    let entry = blocks.join(device.file_name()?).canonicalize().ok()?;
    let disk = if entry.join("partition").exists() {
        entry.parent()?
    } else {
        &entry
    };
    let prefix = format!("/dev/{}", disk.file_name()?.to_str()?);
    let is_media = |point: &str| {
        ["/media/", "/run/media/", "/mnt"]
            .iter()
            .any(|place| point.starts_with(place))
    };
    let mut mounted = mounts
        .lines()
        .filter_map(|line| line.split_once(' '))
        .filter(|(source, _)| source.starts_with(&prefix));
    // A holder is an encrypted or logical volume on the disk, whose mounts do not name it.
    let parts = std::fs::read_dir(disk)
        .ok()?
        .flatten()
        .map(|part| part.path())
        .chain([disk.to_owned()]);
    let mut holders = parts
        .filter_map(|part| std::fs::read_dir(part.join("holders")).ok())
        .flatten();
    let removable = lookup::read_small(&disk.join("removable"))?.trim() == "1";
    Some(removable && holders.next().is_none() && mounted.all(|(_, rest)| is_media(rest)))
}

fn diskutil_says_removable(report: &str) -> bool {
    let field = |name: &str| {
        report
            .lines()
            .find_map(|line| line.trim().strip_prefix(name))
            .map(str::trim)
    };
    field("Removable Media:") == Some("Removable")
        && field("Mount Point:").is_none_or(|point| point.starts_with("/Volumes/"))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn a_stick_is_removable_unless_the_system_runs_from_it() {
        let blocks = tempfile::tempdir().unwrap();
        for (disk, removable) in [("sda", "0\n"), ("sdb", "1\n")] {
            fs::create_dir(blocks.path().join(disk)).unwrap();
            fs::write(blocks.path().join(disk).join("removable"), removable).unwrap();
        }
        let ask =
            |device: &str, mounts| sysfs_says_removable(Path::new(device), blocks.path(), mounts);
        assert_eq!(
            ask("/dev/sdb", "/dev/sdb1 /media/dev/stick vfat rw 0 0\n"),
            Some(true)
        );
        assert_eq!(ask("/dev/sdb", "/dev/sdb2 / ext4 rw 0 0\n"), Some(false));
        assert_eq!(ask("/dev/sda", ""), Some(false));
        assert_eq!(ask("/dev/sdc", ""), None);
    }

    #[test]
    fn diskutil_must_say_removable() {
        assert!(diskutil_says_removable(
            "   Device Location:  External\n   Removable Media:  Removable\n"
        ));
        assert!(!diskutil_says_removable("   Removable Media:  Fixed\n"));
        assert!(!diskutil_says_removable(
            "   Mount Point:  /\n   Removable Media:  Removable\n"
        ));
    }
}

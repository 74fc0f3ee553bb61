//! An approved file write is whole, keeps the mode, and can be undone.

use std::fs::{self, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};

use belay_exec::{Action, ExecError, OnConflict, Plan, write_file};
use belay_safety::{Policy, Risk};

use crate::bench::Bench;

fn plan(bench: &Bench, path: &str) -> Plan {
    let action = Action::WriteFile {
        path: path.into(),
        bytes: b"new\n".into(),
    };
    bench.gate.plan_action(action, &bench.shell)
}

fn undo(bench: &Bench, run: i64) {
    let plan = bench.store.plan(run, &[]).unwrap();
    bench
        .store
        .restore(&plan, OnConflict::Skip, run + 100)
        .unwrap();
}

#[test]
fn a_file_is_replaced_through_its_link_with_its_mode_and_can_be_restored() {
    let bench = Bench::bash();
    let file = bench.write("real.sh", "old\n");
    fs::set_permissions(&file, Permissions::from_mode(0o750)).unwrap();
    symlink("real.sh", bench.work.join("link")).unwrap();
    let reader = fs::File::open(&file).unwrap();

    let changes = write_file(bench.approve(plan(&bench, "link")), 1).unwrap();
    assert_eq!((changes.total, changes.modified), (1, 1));
    assert_eq!(fs::read_to_string(&file).unwrap(), "new\n");
    assert_eq!(file.metadata().unwrap().permissions().mode() & 0o777, 0o750);
    assert!(bench.work.join("link").is_symlink());
    assert_eq!(fs::read_dir(&bench.work).unwrap().count(), 2);
    assert_eq!(std::io::read_to_string(reader).unwrap(), "old\n");

    undo(&bench, 1);
    assert_eq!(fs::read_to_string(&file).unwrap(), "old\n");
}

#[test]
fn missing_folders_are_made_and_undone_too() {
    let bench = Bench::bash();
    write_file(bench.approve(plan(&bench, "a/b/new.txt")), 1).unwrap();
    assert_eq!(
        fs::read_to_string(bench.work.join("a/b/new.txt")).unwrap(),
        "new\n"
    );
    undo(&bench, 1);
    assert!(!bench.work.join("a").exists());
}

#[test]
fn a_target_that_changed_after_approval_is_not_written() {
    let bench = Bench::bash();
    let other = bench.write("other", "mine");
    let approved = bench.approve(plan(&bench, "appears"));
    let appeared = bench.write("appears", "mine");
    assert!(matches!(
        write_file(approved, 1),
        Err(ExecError::Changed(_))
    ));

    let approved = bench.approve(plan(&bench, "appears"));
    bench.write("appears", "mine, edited since");
    assert!(matches!(
        write_file(approved, 2),
        Err(ExecError::Changed(_))
    ));

    let approved = bench.approve(plan(&bench, "appears"));
    fs::remove_file(&appeared).unwrap();
    symlink(&other, &appeared).unwrap();
    assert!(matches!(
        write_file(approved, 3),
        Err(ExecError::Changed(_))
    ));
    assert_eq!(fs::read_to_string(other).unwrap(), "mine");
}

#[test]
fn the_path_policy_and_the_engine_govern_file_writes() {
    let mut bench = Bench::bash();
    assert_eq!(plan(&bench, "notes.txt").risk(), Risk::Moderate);
    assert_eq!(plan(&bench, "~/.ssh/authorized_keys").risk(), Risk::Blocked);
    assert!(plan(&bench, "/etc/fstab").risk() >= Risk::Dangerous);
    bench.set_policy(Policy {
        root: bench.work.to_str().unwrap().into(),
        ..Policy::default()
    });
    assert_eq!(plan(&bench, "../outside.txt").risk(), Risk::Blocked);
}

#[test]
fn a_folder_is_not_replaced() {
    let bench = Bench::bash();
    let kept = bench.write("folder/kept", "");
    let error = write_file(bench.approve(plan(&bench, "folder")), 1).unwrap_err();
    assert!(error.to_string().contains("not a plain file") && kept.exists());
}

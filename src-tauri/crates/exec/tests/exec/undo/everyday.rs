//! Whole tasks, as a user would go through them.

use std::os::unix::fs::MetadataExt;

use belay_exec::{ChangeKind, Changes, Coverage, OnConflict, UndoAction, UndoLimits, UndoStore};

use super::tree::Tree;
use super::{COMMIT_ALL, by_hand, read, restore, undo};
use crate::bench::Bench;

/// Each change as `Kind name`, with `< old name` for a move.
pub(crate) fn listed(bench: &Bench, changes: &Changes) -> Vec<String> {
    let name = |path: &std::path::Path| {
        path.strip_prefix(&bench.work)
            .unwrap_or(path)
            .display()
            .to_string()
    };
    let line = |change: &belay_exec::Change| {
        let from = change
            .from
            .as_deref()
            .map(|from| format!(" < {}", name(from)));
        format!(
            "{:?} {}{}",
            change.kind,
            name(&change.path),
            from.unwrap_or_default()
        )
    };
    changes.entries.iter().map(line).collect()
}

#[test]
fn a_run_lists_what_really_changed_with_diffs() {
    let bench = Bench::bash();
    by_hand(
        &bench.work,
        "mkdir dir; for name in edited gone mode opened dir/inner; do echo old > $name; done",
    );
    let outcome = bench.run("echo new > edited; rm gone; chmod 600 mode; : >> opened; mv dir moved; echo hi > made; touch brief; rm brief");
    let expected = [
        "Modified edited",
        "Deleted gone",
        "Created made",
        "Metadata mode",
        "Renamed moved < dir",
    ];
    assert_eq!(listed(&bench, &outcome.changes), expected);
    let diffs: Vec<_> = outcome
        .changes
        .entries
        .iter()
        .map(|change| change.diff.as_deref())
        .collect();
    assert_eq!(
        diffs[..3],
        [
            Some("@@ -1 +1 @@\n-old\n+new\n"),
            Some("@@ -1 +0,0 @@\n-old\n"),
            Some("@@ -0,0 +1 @@\n+hi\n")
        ]
    );
    assert_eq!(outcome.changes.held_bytes, 8);
}

#[test]
fn cleaning_up_after_a_step_that_failed_shows_the_files_that_were_there_and_returns_them() {
    let bench = Bench::bash();
    by_hand(
        &bench.work,
        "mkdir store; for name in a b c; do echo $name > store/$name; done",
    );
    let before = Tree::of(&bench.work);
    assert!(!bench.run("mkdir store").succeeded());
    assert_eq!(bench.store.runs().unwrap(), []);

    let plan = bench.plan("rm -r store");
    let deleted = plan
        .assessment()
        .effects
        .iter()
        .find_map(|effect| effect.changed_file()?.measure.as_ref());
    assert_eq!(deleted.unwrap().files, 3);
    assert_eq!(bench.run("rm -r store").changes.deleted, 4);
    undo(&bench.store, 2);
    Tree::of(&bench.work).assert_is(&before, "after the undo");
}

#[test]
fn recovering_space_says_that_it_is_held_restores_one_folder_and_drops_the_rest() {
    let bench = Bench::bash();
    by_hand(
        &bench.work,
        "for name in one two; do mkdir -p $name/build; head -c 2M /dev/urandom > $name/build/out; done",
    );
    let wanted = Tree::of(&bench.work.join("two"));
    let command = "rm -r one/build two/build";
    let forecast = bench.plan(command).protection().undo.to_string();
    assert_eq!(
        forecast,
        "Its file changes can be undone. 4.2 MB is not freed until the undo copy is dropped."
    );
    assert_eq!(bench.run(command).changes.held_bytes, 4 << 20);

    restore(
        &bench.store,
        1,
        &[bench.work.join("two/build")],
        OnConflict::Skip,
    );
    Tree::of(&bench.work.join("two")).assert_is(&wanted, "the chosen folder");
    assert!(!bench.work.join("one/build").exists());
    assert_eq!(bench.store.size().unwrap(), 2 << 20);
    assert_eq!(bench.store.drop_copy(1).unwrap(), 2 << 20);
    assert_eq!(
        std::fs::read_dir(bench.store.dir()).unwrap().count(),
        1,
        "only the undo's own journal is left"
    );
    Tree::of(&bench.work.join("two")).assert_is(&wanted, "after the drop");
}

#[test]
fn a_bulk_rename_is_undone_after_a_restart_and_asks_about_the_photo_edited_since() {
    let bench = Bench::bash();
    let photos = r#"for n in {1..398}; do echo $n > "IMG $n.jpg"; done; echo a > é.jpg; echo b > ./-1.jpg; chmod 600 é.jpg"#;
    by_hand(&bench.work, photos);
    let wanted = Tree::of(&bench.work).without_folder_times();
    let outcome = bench.run(r#"python3 -c 'import os; [os.rename(name, f"2024-{n:03}.jpg") for n, name in enumerate(sorted(os.listdir()))]'"#);
    assert_eq!(
        (
            outcome.changes.renamed,
            outcome.changes.total,
            outcome.changes.held_bytes
        ),
        (400, 400, 0)
    );
    assert!(
        outcome
            .changes
            .entries
            .iter()
            .all(|change| change.kind == ChangeKind::Renamed)
    );
    assert_eq!(
        bench.work.join("2024-000.jpg").metadata().unwrap().nlink(),
        1
    );
    by_hand(
        &bench.work,
        "cp -p 2024-000.jpg ../spare; echo retouched > new; mv new 2024-000.jpg",
    );

    let reopened = UndoStore::open(bench.store.dir(), UndoLimits::default());
    let plan = reopened.plan(1, &[]).unwrap();
    assert_eq!(
        plan.steps
            .iter()
            .filter(|step| step.action == UndoAction::MoveBack)
            .count(),
        400
    );
    assert_eq!(
        plan.conflicts()
            .map(|step| step.path.clone())
            .collect::<Vec<_>>(),
        [bench.work.join("-1.jpg")]
    );
    assert_eq!(restore(&reopened, 1, &[], OnConflict::Skip).restored, 399);
    assert_eq!(read(&bench, "2024-000.jpg"), "retouched\n");
    restore(&reopened, 1, &[], OnConflict::Overwrite);
    assert_eq!(read(&bench, "-1.jpg"), "retouched\n");

    by_hand(&bench.work, "mv ../spare ./-1.jpg");
    Tree::of(&bench.work)
        .without_folder_times()
        .assert_is(&wanted, "names, modes and times");
}

#[test]
fn a_git_mess_is_undone_with_nothing_of_belays_left_in_the_repository() {
    let bench = Bench::bash();
    let mess = "echo 2 > a; git commit -qam mistake; echo work >> a; echo notes > untracked";
    by_hand(&bench.work, &format!("echo 1 > a; {COMMIT_ALL}; {mess}"));
    let before = Tree::of(&bench.work);
    assert!(bench.prints("git status --short").contains("untracked"));
    Tree::of(&bench.work).assert_is(&before, "after looking");

    let outcome = bench.run("git branch topic && git reset --hard HEAD~1 && git clean -fd");
    let changes = listed(&bench, &outcome.changes);
    assert!(
        changes.contains(&"Modified a".into()) && changes.contains(&"Deleted untracked".into()),
        "{changes:?}"
    );
    assert_eq!(bench.prints("find . -iname '*belay*'"), "");
    assert_eq!(
        bench
            .plan("git push --force origin main")
            .protection()
            .undo
            .coverage,
        Coverage::Partial
    );
    undo(&bench.store, 2);
    Tree::of(&bench.work).assert_is(&before, "after the undo");
}

//! A bulk rename that gives two files one name waits for the user, before either is lost.

use belay_exec::{HeldAnswer, Notice};

use super::tree::Tree;
use super::{by_hand, read, undo};
use crate::bench::Bench;

/// Renames three photos to one name, answers the one question, and checks what is left.
fn rename_all(answer: HeldAnswer, left: &[(&str, &str)]) {
    let bench = Bench::bash();
    by_hand(
        &bench.work,
        "for name in a b c; do printf $name > $name; done",
    );
    let before = Tree::of(&bench.work);
    let live = bench.start("for name in a b c; do mv $name day; done");
    live.expect_notice(|notice| matches!(notice, Notice::Held(held) if held.is_collision));
    assert_eq!([read(&bench, "day"), read(&bench, "b")], ["a", "b"]);
    live.control.decide(answer);
    live.finish();
    assert_eq!(bench.work.read_dir().unwrap().count(), left.len());
    for (name, content) in left {
        assert_eq!(read(&bench, name), *content);
    }
    undo(&bench.store, 1);
    Tree::of(&bench.work).assert_is(&before, "after the undo");
}

#[test]
fn a_refused_collision_leaves_the_later_files_their_names() {
    rename_all(HeldAnswer::Refuse, &[("day", "a"), ("b", "b"), ("c", "c")]);
}

#[test]
fn a_collision_that_is_let_through_can_be_undone() {
    rename_all(HeldAnswer::Proceed, &[("day", "c")]);
}

#[test]
fn replacing_rotating_and_editing_are_no_collisions() {
    for command in [
        "mv a b",
        "mv b c; mv a b",
        "mv a c; sed -i s/a/z/ c",
        "mv a c; mv c a; mv b a",
        "mv dir moved; mv a moved/a",
        "echo 1 > t; mv t c; mv a c",
    ] {
        let bench = Bench::bash();
        by_hand(&bench.work, "mkdir dir; echo a | tee a b dir/a");
        bench.prints(command);
    }
}

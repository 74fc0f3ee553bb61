//! A preview shows what a command would change, changes nothing, and says where it falls short.

use std::net::TcpListener;
use std::sync::OnceLock;

use belay_exec::{Capabilities, Preview};

use crate::bench::Bench;
use crate::undo::by_hand;
use crate::undo::everyday::listed;
use crate::undo::tree::Tree;

fn project() -> Option<Bench> {
    static WORKS: OnceLock<bool> = OnceLock::new();
    let works = WORKS.get_or_init(|| {
        Capabilities::probe()
            .checks()
            .iter()
            .all(|check| check.in_force)
    });
    belay_testkit::require("an overlay in a namespace", works.then_some(()))?;
    let bench = Bench::bash();
    by_hand(
        &bench.work,
        "mkdir -p dir/sub ../other; for name in a b c dir/one dir/sub/two ../other/far; do echo old $name > $name; done",
    );
    Some(bench)
}

#[track_caller]
fn preview(bench: &Bench, command: &str) -> Preview {
    let before = Tree::of(&bench.home);
    let preview = belay_exec::preview(&bench.plan(command));
    Tree::of(&bench.home).assert_is(&before, command);
    preview
}

#[test]
fn a_preview_lists_the_same_changes_and_diffs_as_the_real_run() {
    let commands = [
        "sed -i s/old/new/ a; echo made > d; rm b; chmod 600 c",
        "rm -r dir",
        "mv a dir/moved",
        "mv dir renamed",
        "mv a b",
        "mv a t; mv t u; echo more >> u",
        ": >> a; touch brief; rm brief",
        "rm -r dir; echo file > dir",
        "rm a; mkdir a; ln -s ../b a/link",
        "python3 -c 'import os; os.remove(\"../other/far\"); open(\"a\", \"w\")'",
    ];
    for command in commands {
        let Some(bench) = project() else { return };
        let preview = preview(&bench, command);
        assert_eq!(
            (&preview.incomplete, preview.exit_code),
            (&vec![], Some(0)),
            "{command}: {preview:?}"
        );
        let real = bench.run(command).changes;
        assert_eq!(
            listed(&bench, &preview.changes),
            listed(&bench, &real),
            "{command}"
        );
        assert_eq!(preview.changes.entries, real.entries, "{command}");
    }
}

#[test]
fn a_folder_that_is_made_again_loses_what_was_in_it() {
    let Some(bench) = project() else { return };
    let preview = preview(&bench, "rm -r dir; mkdir -p dir/sub; echo new > dir/one");
    assert_eq!(
        listed(&bench, &preview.changes),
        ["Modified dir/one", "Deleted dir/sub/two"]
    );
}

#[test]
fn a_preview_has_no_network_and_says_so_even_if_the_command_does_not() {
    let Some(bench) = project() else { return };
    let server = TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let port = server.local_addr().unwrap().port();
    let preview = preview(
        &bench,
        &format!("(echo > /dev/tcp/127.0.0.1/{port}) 2>/dev/null; true"),
    );
    assert!(
        preview
            .incomplete
            .iter()
            .any(|note| note.contains("network")),
        "{preview:?}"
    );
    assert!(server.accept().is_err());
}

#[test]
fn what_an_overlay_gets_wrong_is_said() {
    let Some(bench) = project() else { return };
    by_hand(&bench.work, "ln a twin");
    let cases = [
        (
            "python3 -c 'import os; os.rename(\"dir\", \"new\")'",
            "rename the folder",
        ),
        ("echo x >> a", "other hard links"),
    ];
    for (command, note) in cases {
        let preview = preview(&bench, command);
        assert!(
            preview.available && preview.incomplete[0].contains(note),
            "{preview:?}"
        );
    }
}

#[test]
fn a_write_that_no_overlay_covers_fails_and_is_said() {
    let Some(mut bench) = project() else { return };
    bench.set_policy(belay_safety::Policy {
        root: bench.work.to_str().unwrap().into(),
        ..Default::default()
    });
    bench.write(
        "far.py",
        "import os\nos.system('chmod 600 ../other/far; echo x > ../other/far')",
    );
    let preview = preview(&bench, "python3 far.py");
    assert!(
        preview.changes.is_empty() && preview.incomplete[0].contains("outside the root folder"),
        "{preview:?}"
    );
}

#[test]
fn nothing_outlives_a_preview_and_it_signals_no_outside_process() {
    let Some(bench) = project() else { return };
    let mut bystander = std::process::Command::new("cat")
        .stdin(std::process::Stdio::piped())
        .spawn()
        .unwrap();
    // The preview returns only once nothing holds its output open.
    let preview = preview(
        &bench,
        &format!("sleep 600 & setsid sleep 600 & kill {}", bystander.id()),
    );
    assert_eq!(preview.exit_code, Some(1), "{preview:?}");
    drop(bystander.stdin.take());
    assert!(bystander.wait().unwrap().success());
}

#[test]
fn what_cannot_be_tried_shows_its_predicted_effects() {
    let Some(bench) = project() else { return };
    let preview = preview(&bench, "sudo rm a");
    assert!(!preview.available && preview.incomplete[0].starts_with("There is no preview"));
    assert!(
        preview
            .predicted
            .iter()
            .any(|effect| effect.contains("sudo")),
        "{preview:?}"
    );
}

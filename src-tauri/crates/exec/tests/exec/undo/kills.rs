//! `kill -9` at a random moment of a run or an undo. `BELAY_UNDO_KILLS` sets how many times.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use belay_exec::{OnConflict, RunState, UndoLimits, UndoStore};
use fastrand::Rng;

use super::property::{OPEN_MODES, run_answering, script};
use super::tree::Tree;
use super::{bare, by_hand, restore, use_store};
use crate::bench::{Bench, eventually};
use crate::user;

const HOME: &str = "BELAY_TEST_VICTIM_HOME";
const TASK: &str = "BELAY_TEST_VICTIM_TASK";
const RUN: i64 = 1;
const SETUP: &str = "mkdir many moved edited; for n in {1..60}; do \
    echo $n > many/$n; echo $n > moved/$n; echo $n > edited/$n; done; echo 1 > x; echo 2 > y";
const CHANGES: &str = "rm -r many; mv moved elsewhere; touch elsewhere/1*; mv x t; mv y x; mv t y; \
    sed -i s/1/2/ edited/1*; for name in edited/[2-4]*; do echo new > $name; done\n";

/// Belay, as the process that gets killed.
#[test]
#[ignore = "another test starts it"]
fn victim() {
    let Some(home) = std::env::var_os(HOME) else {
        return;
    };
    let home = Path::new(&home);
    let store = store_of(home);
    if std::env::var(TASK).unwrap() == "undo" {
        let plan = store.plan(RUN, &[]).unwrap();
        println!("\nready");
        store.restore(&plan, OnConflict::Skip, RUN + 1).unwrap();
    } else {
        let mut bench = Bench::bash();
        use_store(&mut bench, store);
        bench.restart(&[(HOME, home.to_str().unwrap())], |options| {
            options.cwd = Some(home.join("work"))
        });
        let approved = bench.approve(bench.plan("bash ../script </dev/null"));
        println!("\nready");
        run_answering(approved, bench.options());
    }
}

fn store_of(home: &Path) -> UndoStore {
    UndoStore::open(home.join("store"), UndoLimits::default())
}

/// Returns once the victim is about to begin.
fn start_victim(home: &Path, task: &str) -> Child {
    let mut victim = Command::new(std::env::current_exe().unwrap())
        .args(user::only("undo::kills::victim"))
        .envs([(HOME, home), ("TMPDIR", home)])
        .env(TASK, task)
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut lines = BufReader::new(victim.stdout.as_mut().unwrap()).lines();
    assert!(lines.any(|line| line.unwrap() == "ready"));
    victim
}

fn time_victim(home: &Path, task: &str) -> Duration {
    let mut victim = start_victim(home, task);
    let began = Instant::now();
    assert!(victim.wait().unwrap().success());
    began.elapsed()
}

/// Kills the victim, and on request its helper, which holds the supervisor.
fn kill(mut victim: Child, helper_too: bool, home: &Path) {
    let threads = fs::read_dir(format!("/proc/{}/task", victim.id()))
        .into_iter()
        .flatten()
        .flatten();
    let children: String = threads
        .filter_map(|thread| fs::read_to_string(thread.path().join("children")).ok())
        .collect();
    if helper_too && !children.is_empty() {
        bare(home, &format!("kill -9 {children}")).output().unwrap();
    }
    victim.kill().unwrap();
    victim.wait().unwrap();
    let mark = format!("{HOME}={}\0", home.display());
    let is_marked = |process: fs::DirEntry| {
        fs::read(process.path().join("environ"))
            .is_ok_and(|variables| String::from_utf8_lossy(&variables).contains(&mark))
    };
    let is_running = || {
        store_of(home)
            .run(RUN)
            .is_ok_and(|run| run.state == RunState::Running)
    };
    assert!(eventually(|| !fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .any(is_marked)
        && !is_running()));
}

fn scene(random: &mut Rng) -> (Bench, Tree) {
    let bench = Bench::bash();
    by_hand(&bench.work, SETUP);
    bare(&bench.work, &script(random, 30, &OPEN_MODES[..3]))
        .output()
        .unwrap();
    fs::write(
        bench.home.join("script"),
        CHANGES.to_owned() + &script(random, 10, &OPEN_MODES[..3]),
    )
    .unwrap();
    let before = Tree::of(&bench.work).without_folder_times();
    (bench, before)
}

#[test]
fn a_kill_at_any_moment_loses_no_file_and_leaves_no_false_label() {
    let kills = std::env::var("BELAY_UNDO_KILLS").map_or(12, |count| count.parse().unwrap());
    let mut random = Rng::with_seed(9);
    let (sample, _) = scene(&mut random);
    let lengths = ["run", "undo"].map(|task| time_victim(&sample.home, task));
    let mut caught_midway = [0, 0];
    for round in 0..kills {
        let (bench, before) = scene(&mut random);
        let (store, during_undo) = (store_of(&bench.home), round % 2);
        if during_undo == 1 {
            time_victim(&bench.home, "run");
        }
        let victim = start_victim(&bench.home, ["run", "undo"][during_undo]);
        std::thread::sleep(lengths[during_undo].mul_f64(random.f64()));
        kill(victim, random.u8(..3) > 0, &bench.home);

        let state = |run| store.run(run).ok().map(|run| run.state);
        let was_cut_off = state(RUN + during_undo as i64) == Some(RunState::Interrupted);
        caught_midway[during_undo] += usize::from(was_cut_off);
        if !matches!(state(RUN), None | Some(RunState::Undone)) {
            // A run that is labelled complete must need no leave.
            let is_whole = during_undo == 0 && state(RUN) == Some(RunState::Complete);
            let restored = restore(
                &store,
                RUN,
                &[],
                if is_whole {
                    OnConflict::Skip
                } else {
                    OnConflict::Overwrite
                },
            );
            assert_eq!(
                (restored.failed, restored.skipped),
                (vec![], vec![]),
                "round {round}"
            );
        }
        Tree::of(&bench.work)
            .without_folder_times()
            .assert_is(&before, &format!("round {round}"));
    }
    eprintln!("of {kills} kills, {caught_midway:?} cut off the journal of a run and of an undo");
}

#[test]
fn a_run_whose_supervisor_dies_changes_nothing_more_and_is_marked_interrupted() {
    let bench = Bench::bash();
    by_hand(&bench.work, "echo 1 > first; echo 2 > second");
    let before = Tree::of(&bench.work);
    // Opening for writing is a watched call, so the loop ends when the supervisor does.
    let script = "trap '' HUP; rm first; while true > /dev/null; do sleep 0.01; done; exec 2>&-; true > second";
    fs::write(bench.home.join("script"), script).unwrap();
    let victim = start_victim(&bench.home, "run");
    assert!(eventually(|| !bench.work.join("first").exists()));
    kill(victim, true, &bench.home);

    let store = store_of(&bench.home);
    assert_eq!(super::read(&bench, "second"), "2\n");
    assert_eq!(store.run(RUN).unwrap().state, RunState::Interrupted);
    assert!(store.plan(RUN, &[]).unwrap().gaps[0].contains("cut off"));
    restore(&store, RUN, &[], OnConflict::Skip);
    Tree::of(&bench.work).assert_is(&before, "after the undo");
}

//! Stop and timeout end everything that a command started. What it leaves on purpose is a job.

use std::time::Duration;

use belay_exec::{Ending, ExecError, RunOptions};

use crate::bench::{Bench, eventually, is_alive};

#[test]
fn stop_ends_processes_that_ignore_term_or_left_the_session() {
    let Some(_perl) = belay_testkit::require_program("perl") else {
        return;
    };
    for bench in Bench::each(&["bash", "zsh"]) {
        bench.script(
            "stubborn",
            "trap '' TERM HUP INT; echo $$ >$1; echo $1-ready; exec sleep 600",
        );
        let leave = "perl -MPOSIX -e 'setsid; exec @ARGV'";
        // Only Linux lets the helper adopt a process that has left both its parent and its session.
        let detached = match cfg!(target_os = "linux") {
            true => format!("({leave} ./stubborn detached &);"),
            false => format!("{leave} ./stubborn detached &"),
        };
        let live = bench.start(&format!("{detached} ./stubborn behind & ./stubborn front"));
        let names = ["detached", "behind", "front"];
        names
            .iter()
            .for_each(|name| live.expect(&format!("{name}-ready")));
        live.control.stop();
        let outcome = live.finish();
        assert_eq!((outcome.ending, outcome.exit_code), (Ending::Stopped, None));
        assert_eq!(outcome.job, None);
        assert!(!names.iter().any(|name| is_alive(&bench.work.join(name))));
    }
}

#[test]
fn stop_lets_a_program_clean_up() {
    let bench = Bench::bash();
    bench.script(
        "tidy",
        "trap 'echo tidied; exit' TERM; sleep 600 & echo ready; wait",
    );
    let live = bench.start("./tidy");
    live.expect("ready");
    live.control.stop();
    assert!(live.finish().output.text.contains("tidied"));
}

#[test]
fn a_timeout_ends_a_quiet_command_and_a_noisy_one() {
    let bench = Bench::bash();
    for command in ["sleep 600", "yes", "printf 'Working: '; sleep 600"] {
        let timeout = Some(Duration::from_millis(300));
        if command.starts_with("printf") && !cfg!(target_os = "linux") {
            continue;
        }
        let outcome = bench
            .start_with(
                command,
                RunOptions {
                    timeout,
                    ..bench.options()
                },
            )
            .finish();
        assert_eq!(
            (outcome.ending, outcome.exit_code),
            (Ending::TimedOut, None),
            "{command}"
        );
    }
}

#[test]
fn dropping_a_run_stops_it() {
    let bench = Bench::bash();
    let live = bench.start("echo $$ >pid; echo ready; sleep 600");
    live.expect("ready");
    drop(live);
    assert!(eventually(|| !is_alive(&bench.work.join("pid"))));
}

#[test]
fn a_background_job_returns_at_once_is_listed_and_can_be_stopped() {
    for bench in Bench::each(&["bash", "zsh"]) {
        let command = "sleep 600 & echo $! >pid; echo ready";
        let outcome = bench.run(command);
        assert_eq!(
            (outcome.exit_code, &*outcome.output.text),
            (Some(0), "ready\n")
        );
        let pid = bench.work.join("pid");
        assert!(is_alive(&pid));

        let job = outcome.job.unwrap();
        assert_eq!(bench.shell.jobs(), std::slice::from_ref(&job));
        assert_eq!(job.command, command);
        assert_eq!(job.pids, [bench.prints("cat pid").parse::<u32>().unwrap()]);

        bench.shell.stop_job(job.id).unwrap();
        assert!(!is_alive(&pid) && bench.shell.jobs().is_empty());
        assert!(matches!(
            bench.shell.stop_job(job.id),
            Err(ExecError::NoSuchJob(_))
        ));
    }
}

#[test]
fn a_job_may_print_and_write_and_leaves_the_list_when_it_ends() {
    let bench = Bench::bash();
    let job = "until test -e go; do sleep 0.05; done; seq 200000 && touch done";
    assert!(bench.run(&format!("({job}) &")).job.is_some());
    bench.write("go", "");
    assert!(eventually(|| bench.shell.jobs().is_empty()));
    assert!(bench.work.join("done").exists());
}

#[test]
fn a_job_that_floods_the_terminal_does_not_hold_the_run() {
    let bench = Bench::bash();
    let job = bench.run("yes &").job.unwrap();
    bench.shell.stop_job(job.id).unwrap();
}

#[test]
fn the_death_of_the_helper_fails_the_run_and_leaves_nothing() {
    let bench = Bench::bash();
    let outcome = bench.run("echo $$ >pid; trap '' HUP; kill -KILL $PPID; sleep 600");
    assert!(matches!(outcome.ending, Ending::Failed(_)), "{outcome:?}");
    assert!(eventually(|| !is_alive(&bench.work.join("pid"))));
}

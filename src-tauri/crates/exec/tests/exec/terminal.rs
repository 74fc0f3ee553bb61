//! A command has a real terminal: keys, sizes, colours, hidden prompts and full-screen programs.

use std::fs;
use std::time::Duration;

use belay_exec::{Ending, Notice, RunOptions, Size};

use crate::bench::Bench;

fn shells() -> Vec<Bench> {
    Bench::each(&["bash", "zsh"])
}

#[test]
fn colours_reach_the_observer_and_not_the_text() {
    let bench = Bench::bash();
    let live = bench.start(r"test -t 0 -a -t 1 -a -t 2 && printf '\033[31mred\033[0m\n'");
    live.expect("\x1b[31mred");
    assert_eq!(live.finish().output.text, "red\n");
}

#[test]
fn a_character_split_between_reads_stays_whole() {
    let bench = Bench::bash();
    let live = bench.start(r"stty -echo; printf 'a\342\202'; read; printf '\254\n'");
    live.expect("a");
    live.control.input(b"\r");
    assert_eq!(live.finish().output.text, "a€\n");
}

#[test]
fn the_size_is_the_callers_and_follows_a_resize() {
    for bench in shells() {
        let size = Size { rows: 10, cols: 50 };
        let options = RunOptions {
            size,
            ..bench.options()
        };
        let live = bench.start_with("stty size; read line; stty size", options);
        live.expect("10 50");
        live.control.resize(Size {
            rows: 33,
            cols: 120,
        });
        live.control.input(b"\r");
        assert!(live.finish().output.text.ends_with("33 120\n"));
    }
}

#[test]
fn a_paste_larger_than_the_terminals_buffer_arrives_whole() {
    let bench = Bench::bash();
    let live = bench.start("stty -echo; echo ready; wc -l");
    live.expect("ready");
    live.control.input("0123456789\r".repeat(20_000).as_bytes());
    live.control.input(b"\x04");
    assert!(live.finish().output.text.ends_with("20000\n"));
}

#[test]
fn ctrl_c_interrupts_the_command_and_keeps_the_state() {
    for bench in shells() {
        for command in [
            "sh -c 'echo ready; exec sleep 600'",
            "echo ready; read line",
        ] {
            bench.shell.set_cwd(&bench.work).unwrap();
            let live = bench.start(&format!("cd ..; {command}; echo went-on"));
            live.expect("ready");
            // A shell that gets the signal just before it reads sees it only after the next line.
            if command.contains("read line") && cfg!(target_os = "linux") {
                live.expect_notice(|notice| matches!(notice, Notice::WaitingForInput(true)));
            }
            live.control.input(b"\x03");
            let outcome = live.finish();
            assert_eq!(outcome.exit_code, Some(130), "{command}: {outcome:?}");
            assert!(!outcome.output.text.contains("went-on"));
            assert_eq!(outcome.cwd, bench.home);
        }
    }
}

#[test]
fn a_program_that_handles_ctrl_c_goes_on_and_so_does_the_command() {
    for bench in shells() {
        let body = "trap 'echo handled; exit 0' INT; echo ready; while :; do sleep 0.05; done";
        bench.script("handles", body);
        let live = bench.start("./handles; echo went-on");
        live.expect("ready");
        live.control.input(b"\x03");
        let outcome = live.finish();
        assert!(
            outcome.output.text.ends_with("handled\nwent-on\n"),
            "{outcome:?}"
        );
        assert!(outcome.succeeded());
    }
}

#[test]
fn ctrl_z_does_not_strand_the_command() {
    for bench in shells() {
        let live = bench.start("sh -c 'echo ready; read line; echo got $line'");
        live.expect("ready");
        live.control.input(b"\x1a");
        live.control.input(b"it\r");
        assert!(live.finish().output.text.ends_with("got it\n"));
    }
}

/// Proves that the clock stood still: a run with the same timeout, started later, has run out.
fn outlast_timeout(bench: &Bench, timeout: Option<Duration>) {
    let witness = bench.start_with(
        "sleep 600",
        RunOptions {
            timeout,
            ..bench.options()
        },
    );
    assert_eq!(witness.finish().ending, Ending::TimedOut);
}

/// Long enough for a busy machine to reach the prompt.
const SHORT: Option<Duration> = Some(Duration::from_secs(8));

#[test]
fn a_password_is_typed_unseen_and_the_wait_is_not_timed() {
    let bench = Bench::bash();
    let body = "exec </dev/tty; stty -echo; printf 'Password: '; read word; stty echo; echo; echo ${#word} letters";
    bench.script("asks", body);
    let live = bench.start_with(
        "./asks </dev/null",
        RunOptions {
            timeout: SHORT,
            ..bench.options()
        },
    );
    live.expect_notice(|notice| matches!(notice, Notice::HiddenInput(true)));
    outlast_timeout(&bench, SHORT);
    live.control.input(b"swordfish\r");
    live.expect_notice(|notice| matches!(notice, Notice::HiddenInput(false)));
    live.expect("letters");
    assert!(!live.text().contains("swordfish"));
    let outcome = live.finish();
    assert_eq!(outcome.output.full, "Password:\n9 letters\n");
    assert!(outcome.succeeded());
}

#[test]
fn the_wait_for_an_ordinary_answer_is_not_timed() {
    let bench = Bench::bash();
    let options = RunOptions {
        timeout: SHORT,
        ..bench.options()
    };
    let live = bench.start_with("read -p 'Go on? ' reply; echo $reply$reply", options);
    live.expect_notice(|notice| matches!(notice, Notice::WaitingForInput(true)));
    outlast_timeout(&bench, SHORT);
    live.control.input(b"y\r");
    assert_eq!(live.finish().output.text, "Go on? y\nyy\n");
}

#[test]
fn git_log_opens_no_pager() {
    let Some(_git) = belay_testkit::require_program("git") else {
        return;
    };
    let bench = Bench::bash();
    let commit = "commit refs/heads/main\ncommitter A <a@example.com> 0 +0000\ndata 2\nm\n\n";
    bench.write("commits", &commit.repeat(200));
    bench.prints("git init -qb main && git fast-import --quiet <commits");
    bench.prints("git config core.pager less && git config pager.log less");
    let size = Size { rows: 10, cols: 80 };
    let outcome = bench
        .start_with(
            "git log",
            RunOptions {
                size,
                ..bench.options()
            },
        )
        .finish();
    assert!(outcome.succeeded());
    assert_eq!(outcome.output.full.matches("Author:").count(), 200);
}

#[test]
fn a_pager_that_does_open_is_announced_and_cannot_hang_the_run() {
    let Some(_less) = belay_testkit::require_program("less") else {
        return;
    };
    let bench = Bench::bash();
    let live = bench.start("seq 500 | less -X");
    live.expect_notice(|notice| matches!(notice, Notice::Pager(true)));
    assert_eq!(bench.prints("echo next"), "next");
    live.control.input(b"q");
    assert!(live.finish().succeeded());

    let unattended = bench.start_with(
        "seq 500 | less",
        RunOptions {
            timeout: Some(Duration::from_secs(2)),
            ..bench.options()
        },
    );
    assert_eq!(unattended.finish().ending, Ending::TimedOut);
}

#[test]
fn vim_edits_a_file() {
    let Some(_vim) = belay_testkit::require_program("vim") else {
        return;
    };
    let bench = Bench::bash();
    let live = bench.start("vim -u NONE -i NONE note.txt; echo closed");
    live.expect_notice(|notice| matches!(notice, Notice::FullScreen(true)));
    live.expect("note.txt");
    live.control.input(b"ihello\x1b:wq\r");
    assert_eq!(live.finish().output.text.trim(), "closed");
    assert_eq!(
        fs::read_to_string(bench.work.join("note.txt")).unwrap(),
        "hello\n"
    );
}

#[test]
fn top_draws_and_quits() {
    let Some(_top) = belay_testkit::require_program("top") else {
        return;
    };
    let bench = Bench::bash();
    let live = bench.start("top");
    live.expect("PID");
    live.control.input(b"q");
    assert!(live.finish().succeeded());
}

#[test]
fn long_output_is_cut_in_the_middle_and_counted() {
    let bench = Bench::bash();
    let options = RunOptions {
        max_output_lines: 4,
        ..bench.options()
    };
    let output = bench.start_with("seq 20000", options).finish().output;
    assert_eq!(
        output.text,
        "1\n2\n[… 19996 lines omitted …]\n19999\n20000\n"
    );
    assert_eq!(output.full.lines().count(), 20000);
    assert!(!output.capped);
}

#[test]
fn the_observer_gets_every_byte_of_a_flood() {
    let bench = Bench::bash();
    let live = bench.start("head -c 6000000 /dev/zero | tr '\\0' x");
    let seen = live.seen.clone();
    assert!(live.finish().succeeded());
    assert_eq!(seen.lock().unwrap().bytes.len(), 6_000_000);
}

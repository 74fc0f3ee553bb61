//! An approved command has the terminal, and Belay reports what came of it.

use rustix::process::Signal;

use crate::scratch::{RUN, Scratch};
use crate::terminal::Terminal;

/// Approves `sh job.sh`, whose text the card does not repeat.
fn script(scratch: &Scratch, text: &str) -> Terminal {
    scratch.write("job.sh", text);
    scratch.approved("sh job.sh")
}

#[test]
fn the_status_is_the_commands_own_and_goes_in_the_history() {
    let scratch = Scratch::new();
    script(&scratch, "echo printed; exit 7")
        .expect("printed")
        .expect("Exit status 7")
        .ends_with(7);
    let run = &scratch.history()[0];
    assert_eq!(
        (&run["command"], &run["exit_code"], &run["risk"]),
        (&"sh job.sh".into(), &7.into(), &"moderate".into())
    );
    assert_eq!(run["cwd"], scratch.work.to_str().unwrap());
    assert_eq!(
        scratch
            .belay(&["history", "--output", &run["id"].to_string()])
            .stdout,
        "printed\n"
    );
    scratch
        .at_terminal(&["history", "--again", &run["id"].to_string()])
        .answer(RUN, "y")
        .ends_with(7);
}

#[test]
fn a_timeout_exits_with_124() {
    Scratch::new()
        .at_terminal(&["--timeout", "1", "exec", "sleep 600"])
        .answer(RUN, "y")
        .expect("Timed out")
        .ends_with(124);
}

#[test]
fn a_password_reaches_the_command_and_nothing_else() {
    let scratch = Scratch::new();
    let mut terminal = script(
        &scratch,
        "stty -echo; printf 'Password: '; read word </dev/tty; echo length ${#word}",
    );
    terminal
        .answer("Password: ", "opensesame")
        .expect("length 10")
        .ends_with(0);
    assert!(!terminal.text().contains("opensesame") && !scratch.has_stored("opensesame"));
}

#[test]
fn the_command_has_the_terminals_size_and_follows_it() {
    let scratch = Scratch::new();
    script(&scratch, "stty size; read line; stty size")
        .expect("50 160")
        .resize(91, 31)
        .press("\r")
        .expect("31 91")
        .ends_with(0);
}

#[test]
fn ctrl_c_goes_to_the_command_and_three_stop_one_that_ignores_it() {
    let scratch = Scratch::new();
    script(&scratch, "echo ready; exec sleep 600")
        .expect("ready")
        .press("\x03")
        .ends_with(130);
    script(&scratch, "trap '' INT; echo ready; sleep 600")
        .expect("ready")
        .press("\x03\x03\x03")
        .expect("Stopped")
        .status();
    assert_eq!(scratch.history()[0]["status"], "stopped");
}

#[test]
fn the_terminal_is_left_as_it_was() {
    let scratch = Scratch::new();
    let line = "stty -g >before; belay exec 'stty raw -echo'; stty -g >after";
    Terminal::start(&scratch, "sh", &["-c", line])
        .answer(RUN, "y")
        .ends_with(0);
    assert_eq!(
        scratch.read("before").unwrap(),
        scratch.read("after").unwrap()
    );
}

#[test]
fn a_term_signal_stops_the_run_and_a_kill_leaves_it_interrupted() {
    let scratch = Scratch::new();
    script(&scratch, "echo ready; sleep 600")
        .expect("ready")
        .signal(Signal::TERM)
        .ends_with(143);
    script(&scratch, "echo ready; sleep 600")
        .expect("ready")
        .signal(Signal::KILL)
        .status();
    let history = scratch.history();
    assert_eq!(
        [&history[0]["status"], &history[1]["status"]],
        ["interrupted", "stopped"]
    );
}

#[test]
fn long_output_is_folded_and_its_end_is_shown() {
    let scratch = Scratch::with_config("[run]\nmax_output_lines = 10");
    let text = scratch.approved("seq 1000 3999").ends_with(0).text();
    assert!(
        text.contains("\n1009\n")
            && text.contains("2,985 lines folded")
            && text.contains("\n3999\n"),
        "{text}"
    );
    assert!(!text.contains("\n1010\n"));
}

#[test]
fn buffered_output_comes_at_the_end_but_a_prompt_does_not_wait() {
    let scratch = Scratch::with_config("[run]\nlive_output = false\nmax_output_lines = 10");
    let text = scratch.approved("seq 1000 3999").ends_with(0).text();
    assert!(
        text.contains("1004\n") && text.contains("\n3995\n") && !text.contains("\n1005\n"),
        "{text}"
    );
    script(&scratch, "printf 'Name? '; read name; echo hello $name")
        .answer("Name?", "you")
        .expect("hello you")
        .ends_with(0);
}

#[test]
fn redirected_output_is_whole_and_plain() {
    let scratch = Scratch::with_config("[run]\nmax_output_lines = 10");
    Terminal::start(&scratch, "sh", &["-c", "belay exec 'seq 5000' >out"])
        .answer(RUN, "y")
        .ends_with(0);
    assert_eq!(
        scratch.read("out").unwrap(),
        (1..=5000)
            .map(|line| format!("{line}\n"))
            .collect::<String>()
    );
}

#[test]
fn a_reader_that_has_seen_enough_ends_the_command() {
    let scratch = Scratch::new();
    let text = Terminal::start(&scratch, "sh", &["-c", "belay exec yes | head -1"])
        .answer(RUN, "y")
        .ends_with(0)
        .text();
    assert!(!text.contains("panicked"), "{text}");
}

#[test]
fn changes_are_listed_and_undone_after_a_question() {
    let scratch = Scratch::new();
    scratch.write("notes.txt", "kept\n");
    scratch
        .approved("rm notes.txt")
        .expect("deleted")
        .expect("notes.txt")
        .expect("belay undo")
        .ends_with(0);
    assert!(
        scratch
            .belay(&["undo", "--list"])
            .stdout
            .contains("rm notes.txt")
    );
    assert!(
        scratch
            .belay(&["undo", "--diff"])
            .stdout
            .contains("notes.txt")
    );
    scratch.piped(&["undo"], "y\n").says(126, "notes.txt");
    scratch
        .at_terminal(&["undo"])
        .answer("Undo? [y/N]", "")
        .ends_with(126);
    assert!(!scratch.has("notes.txt"));
    scratch
        .at_terminal(&["undo"])
        .expect("notes.txt")
        .answer("Undo? [y/N]", "y")
        .ends_with(0);
    assert_eq!(scratch.read("notes.txt").unwrap(), "kept\n");
}

#[test]
fn cwd_and_root_are_obeyed() {
    let scratch = Scratch::new();
    scratch.write("inner/notes.txt", "");
    let mut terminal = scratch.at_terminal(&[
        "--cwd",
        "inner",
        "--root",
        "inner",
        "exec",
        "touch ../outside",
    ]);
    terminal.expect("blocked").ends_with(126);
    scratch
        .at_terminal(&["--cwd", "inner", "--root", "inner", "exec", "touch inside"])
        .answer(RUN, "y")
        .ends_with(0);
    assert!(scratch.has("inner/inside") && !scratch.has("outside"));
}

#[test]
fn a_cut_diff_says_so_and_drop_takes_the_newest_copy_that_holds_something() {
    let scratch = Scratch::new();
    scratch.write("old", "text");
    scratch.approved("rm old").ends_with(0);
    scratch.write("make.sh", "touch $(seq 501)");
    scratch.approved("sh make.sh").ends_with(0);
    if cfg!(target_os = "linux") {
        scratch
            .belay(&["undo", "--diff"])
            .says(0, "first 500 of 501");
    }
    scratch
        .at_terminal(&["undo", "--drop"])
        .expect("rm old")
        .answer("[y/N]", "y")
        .expect("run 1 is dropped")
        .ends_with(0);
}

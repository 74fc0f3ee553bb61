//! A machine in a bad state gets a clear message, and never a panic.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;

use crate::scratch::{BELAY, RUN, Scratch};
use crate::terminal::Terminal;

#[test]
fn a_closed_pipe_is_no_fault() {
    let scratch = Scratch::new();
    scratch.approved("true").ends_with(0);
    for arguments in [
        &["check", "ls"][..],
        &["history"],
        &["config"],
        &["completions", "zsh"],
        &["ask", "list files"],
        &["--help"],
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let output = scratch
            .command(BELAY)
            .args(arguments)
            .stdout(writer)
            .output()
            .unwrap();
        assert!(
            output.status.success() && output.stderr.is_empty(),
            "{arguments:?}: {output:?}"
        );
    }
}

#[cfg(target_os = "linux")]
#[test]
fn output_to_a_full_disk_is_a_fault() {
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = Scratch::new()
        .command(BELAY)
        .args(["check", "ls"])
        .stdout(full)
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(125));
    assert!(String::from_utf8_lossy(&output.stderr).contains("No space"));
}

#[test]
fn a_damaged_history_is_set_aside_and_the_user_is_told() {
    let scratch = Scratch::new();
    scratch.approved("true").ends_with(0);
    fs::write(scratch.own("data/belay.db"), "no longer a database").unwrap();
    scratch.belay(&["history"]).says(0, "set aside");
    assert!(scratch.has_stored("no longer a database"));
    scratch.approved("true").ends_with(0);
    assert_eq!(scratch.history().len(), 1);
}

#[test]
fn with_nowhere_to_write_a_command_still_runs_with_a_warning() {
    let mut scratch = Scratch::new();
    // A file in the way stops root too, as a mode would not.
    scratch.write("file", "");
    let nowhere = scratch.work.join("file/belay");
    scratch.set("BELAY_HOME", nowhere);
    scratch
        .approved("echo $((6 * 7))")
        .expect("42")
        .ends_with(0)
        .until("a warning", |terminal| {
            terminal.text().contains("not being saved")
        });
    assert_eq!(scratch.belay(&["doctor"]).status, 125);
}

#[test]
fn a_deleted_working_folder_is_named() {
    let scratch = Scratch::new();
    let line = "mkdir gone && cd gone && rmdir ../gone && exec belay exec 'touch made'";
    Terminal::start(&scratch, "sh", &["-c", line])
        .answer(RUN, "y")
        .expect("gone cannot be used")
        .ends_with(125);
    scratch
        .belay(&["check", "--cwd", "gone", "ls"])
        .says(125, "gone");
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_handled() {
    let mut scratch = Scratch::new();
    let odd = OsStr::from_bytes(b"caf\xe9");
    scratch.work.push(odd);
    fs::create_dir(&scratch.work).unwrap();
    fs::write(scratch.work.join(odd), "kept").unwrap();
    scratch.approved("rm caf*").expect("deleted").ends_with(0);
    scratch
        .at_terminal(&["undo"])
        .answer("Undo? [y/N]", "y")
        .ends_with(0);
    assert_eq!(fs::read(scratch.work.join(odd)).unwrap(), b"kept");

    let output = scratch
        .command(BELAY)
        .arg("check")
        .arg(odd)
        .output()
        .unwrap();
    assert!(
        output.status.code() == Some(2)
            && String::from_utf8_lossy(&output.stderr).contains("UTF-8")
    );
}

#[test]
fn eight_at_once_lose_no_row() {
    let scratch = Scratch::with_config("[safety]\nask = 'risky'");
    let mut terminals: Vec<Terminal> = (0..8)
        .map(|number| scratch.at_terminal(&["exec", &format!("echo {number}")]))
        .collect();
    for terminal in &mut terminals {
        terminal.ends_with(0);
    }
    assert_eq!(
        scratch
            .history()
            .iter()
            .filter(|run| run["exit_code"] == 0)
            .count(),
        8
    );
}

//! A machine in a bad state gets a clear message, and never a panic.

use std::fs;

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
    let line = "mkdir gone && cd gone && rmdir ../gone && exec belay preview 'touch made'";
    Terminal::start(&scratch, "sh", &["-c", line])
        .expect("gone cannot be used")
        .ends_with(125);
}

#[cfg(target_os = "linux")]
#[test]
fn names_that_are_not_utf8_are_handled() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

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

/// Runs `script` at a terminal, with Belay's files on a small disk that only the script can see.
#[cfg(target_os = "linux")]
fn on_a_small_disk(scratch: &Scratch, script: &str) -> Option<Terminal> {
    let mount = "mount -t tmpfs -o size=2m small \"$BELAY_HOME\"";
    let mut trial = scratch.command("unshare");
    let works = trial.args(["-Urm", "sh", "-c", mount]).output();
    let works = works.ok().filter(|output| output.status.success());
    belay_testkit::require("a user namespace", works)?;
    let script = format!("{mount} && {script}");
    let arguments = ["-Urm", "sh", "-c", &script];
    Some(Terminal::start(scratch, "unshare", &arguments))
}

#[cfg(target_os = "linux")]
#[test]
fn on_a_full_or_read_only_disk_a_command_runs_with_one_warning_and_nothing_is_lost() {
    for (spoil, cause) in [
        ("cat /dev/zero >\"$BELAY_HOME/fill\"", "No space left"),
        ("mount -o remount,bind,ro \"$BELAY_HOME\"", "Read-only"),
    ] {
        let scratch = Scratch::new();
        let script = format!(
            "belay exec 'touch first' && belay memory add kept; {spoil}; \
             belay exec 'rm first'; belay memory add lost; belay memory; belay history"
        );
        let Some(mut terminal) = on_a_small_disk(&scratch, &script) else {
            return;
        };
        terminal
            .answer(RUN, "y")
            .expect("Cannot be undone")
            .answer(RUN, "y")
            .expect("notes.md")
            .expect(cause)
            .expect("1  kept")
            .expect("touch first")
            .ends_with(0);
        assert!(!scratch.has("first"));
        let text = terminal.text();
        assert_eq!(text.matches("not being saved").count(), 1, "{text}");
    }
}

#[test]
fn a_history_from_a_newer_version_is_refused_and_left_alone() {
    const USER_VERSION: std::ops::Range<usize> = 60..64;
    let scratch = Scratch::new();
    assert!(scratch.history().is_empty());
    let file = scratch.own("data/belay.db");
    let mut bytes = fs::read(&file).unwrap();
    bytes[USER_VERSION].copy_from_slice(&999_u32.to_be_bytes());
    fs::write(&file, &bytes).unwrap();
    scratch.belay(&["history"]).says(125, "newer version");
    assert_eq!(fs::read(&file).unwrap(), bytes);
}

#[test]
fn all_that_belay_writes_is_private_whatever_the_umask() {
    let scratch = Scratch::new();
    fs::remove_dir(scratch.own("")).unwrap();
    scratch.write("old", "text");
    let script = "umask 0; export BELAY_LOG=debug; belay memory add note; \
                  belay config set run.timeout 99; belay ask list files; belay exec 'rm old'";
    Terminal::start(&scratch, "sh", &["-c", script])
        .answer(RUN, "y")
        .ends_with(0);
    // A file in the undo store keeps its mode, to be restored with it. Its folder hides it.
    let script = r#"cd "$BELAY_HOME" && ls -ld . * data/* data/logs/* | grep -v '^....------'"#;
    let open = scratch.command("sh").args(["-c", script]).output().unwrap();
    assert!(open.stdout.is_empty() && open.stderr.is_empty(), "{open:?}");
}

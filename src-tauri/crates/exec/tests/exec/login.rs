//! A program that the desktop started still has the user's environment, whatever their shell.

use std::fs;

use belay_safety::Dialect;
use belay_testkit::require_program;

use crate::bench::{Bench, eventually};

/// On a loaded machine even a quick profile can be adopted late.
fn finds_the_tool(bench: &Bench) -> bool {
    eventually(|| bench.shell.which("hello-tool").is_some())
}

/// A desktop session: a bare `PATH`, and `shell` as the login shell with `profile` in `file`.
fn desktop(shell: &str, file: &str, profile: &str) -> Option<Bench> {
    let shell = require_program(shell)?;
    let mut bench = Bench::bash();
    bench.script("tools/hello-tool", "echo hello");
    let file = bench.home.join(file);
    fs::create_dir_all(file.parent().unwrap()).unwrap();
    fs::write(file, profile).unwrap();
    let config = bench.home.join(".config");
    let variables = [
        ("PATH", "/usr/bin:/bin"),
        ("SHELL", shell.to_str().unwrap()),
        ("XDG_CONFIG_HOME", config.to_str().unwrap()),
    ];
    bench.restart(&variables, |options| options.login = true);
    Some(bench)
}

#[test]
fn the_profile_gives_the_path_and_its_greeting_spoils_nothing() {
    let profile = "echo 'Welcome! PATH=/nowhere'\nexport PATH=$HOME/work/tools:$PATH\n\
                   alias hi=hello-tool ls='echo aliased' in=out\nboth() { hello-tool; hello-tool; }\n\
                   cd /\n(sleep 5 &)\n";
    for (shell, file) in [("bash", ".bash_profile"), ("zsh", ".zshrc")] {
        let Some(bench) = desktop(shell, file, profile) else {
            continue;
        };
        assert!(finds_the_tool(&bench));
        assert_eq!(
            bench.prints("hello-tool; hi; both"),
            ["hello"; 4].join("\n")
        );
        assert_eq!(bench.prints("ls"), "tools");
        assert!(!bench.prints("echo $PATH").contains("nowhere"));
        assert_eq!(
            (bench.shell.name(), bench.shell.notice()),
            (shell.to_owned(), None)
        );
    }
}

#[test]
fn a_stalled_profile_stalls_nothing_and_is_adopted_when_it_ends() {
    let profile = "until test -e work/go; do sleep 0.1; done\nexport PATH=$HOME/work/tools:$PATH WHO=profile\n";
    let bench = desktop("bash", ".bash_profile", profile).unwrap();
    assert_eq!(bench.prints("export WHO=user; cd tools; echo ok"), "ok");
    assert!(
        bench
            .shell
            .notice()
            .unwrap()
            .contains("profile was not loaded")
    );

    bench.write("go", "");
    assert!(finds_the_tool(&bench));
    assert_eq!(bench.shell.variable("WHO").unwrap(), "user");
    assert_eq!(
        (bench.shell.cwd(), bench.shell.notice()),
        (bench.work.join("tools"), None)
    );
}

#[test]
fn a_profile_that_hands_over_to_another_program_is_run_again_without_a_prompt() {
    let profile = "export PATH=$HOME/work/tools:$PATH\n[[ $- != *i* ]] || exec true\n";
    assert!(finds_the_tool(
        &desktop("bash", ".bash_profile", profile).unwrap()
    ));
}

#[test]
fn a_profile_that_exits_is_reported() {
    let bench = desktop("bash", ".bash_profile", "exit 1\n").unwrap();
    assert_eq!(bench.prints("echo ok"), "ok");
    assert!(
        bench
            .shell
            .notice()
            .unwrap()
            .contains("profile was not loaded")
    );
}

#[test]
fn fish_and_nushell_lend_their_environment_to_bash_and_it_is_said() {
    let cases = [
        (
            "fish",
            ".config/fish/config.fish",
            "echo Hi; set -x PATH $HOME/work/tools $PATH",
        ),
        (
            "nu",
            ".config/nushell/config.nu",
            "print Hi; $env.PATH = ($env.PATH | prepend $'($env.HOME)/work/tools')",
        ),
    ];
    for (shell, file, profile) in cases {
        let Some(bench) = desktop(shell, file, profile) else {
            continue;
        };
        assert!(finds_the_tool(&bench));
        assert_eq!(bench.prints("hello-tool"), "hello");
        assert_eq!(bench.run("false").exit_code, Some(1));
        assert_eq!(bench.shell.dialect(), Dialect::Bash);
        let notice = bench.shell.notice().unwrap();
        assert!(
            notice.contains(shell) && notice.contains("runs bash"),
            "{notice}"
        );
    }
}

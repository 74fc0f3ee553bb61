//! Whatever a name holds, the program gets exactly that name.

use std::{fs, path::Path, process::Command};

use belay_recipes::Platform;

use crate::{command, syntax::parse_powershell};

fn awkward_names(seed: u64, count: usize) -> Vec<String> {
    // No `"`, which delimits the name in the request, and no `*`, which makes it a pattern.
    let characters: Vec<char> = "aZ09 -$`'’\\!#&;|<>(){}[]?=%@+,^~éß日".chars().collect();
    let mut random = fastrand::Rng::with_seed(seed);
    let mut name = || {
        (0..random.usize(1..7))
            .map(|_| characters[random.usize(..characters.len())])
            .collect()
    };
    let names = std::iter::repeat_with(&mut name).filter(|name: &String| !name.starts_with('~'));
    names.take(count).collect()
}

fn run(request: &str, folder: &Path) {
    let command = command(request, Platform::native());
    let status = Command::new("bash")
        .args(["-c", &command])
        .current_dir(folder)
        .env("HOME", folder)
        .status();
    assert!(status.unwrap().success(), "{command}");
}

#[test]
fn bash_gets_the_exact_name() {
    for name in awkward_names(1, 120) {
        let scratch = tempfile::tempdir().unwrap();
        run(&format!("make a folder called \"{name}\""), scratch.path());
        let made: Vec<_> = fs::read_dir(scratch.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
            .collect();
        assert_eq!(made, [name.as_str()]);
    }
}

#[test]
fn replaced_text_is_never_a_pattern() {
    let scratch = tempfile::tempdir().unwrap();
    let file = scratch.path().join("notes.txt");
    for (old, new) in awkward_names(2, 60).iter().zip(awkward_names(3, 60)) {
        let (old, new) = (format!("{old}/.*"), format!("{new}/"));
        let before = format!("x {old} y\n");
        fs::write(&file, &before).unwrap();
        run(
            &format!("replace \"{old}\" with \"{new}\" in notes.txt"),
            scratch.path(),
        );
        assert_eq!(
            fs::read_to_string(&file).unwrap(),
            before.replace(&old, &new)
        );
    }
}

#[test]
fn a_tilde_still_means_home() {
    let scratch = tempfile::tempdir().unwrap();
    run("make a folder called '~/My $Files'", scratch.path());
    assert!(scratch.path().join("My $Files").is_dir());
    assert_eq!(
        command("go to '~/My $Files'", Platform::PowerShell),
        "Set-Location -LiteralPath \"$HOME/My `$Files\""
    );
}

#[test]
fn powershell_gets_the_exact_name() {
    let names = awkward_names(4, 200);
    let commands: Vec<String> = names
        .iter()
        .map(|name| {
            command(
                &format!("go to the folder \"{name}x\""),
                Platform::PowerShell,
            )
        })
        .collect();
    let Some(parsed) = parse_powershell(&commands) else {
        return;
    };
    for (name, parsed) in names.iter().zip(parsed) {
        assert!(parsed.errors.is_empty(), "{name}");
        let strings: Vec<&str> = parsed
            .strings
            .iter()
            .map(|text| text.trim_start_matches("./"))
            .collect();
        assert_eq!(strings, ["Set-Location", &format!("{name}x")]);
    }
}

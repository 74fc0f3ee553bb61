//! "Why did that fail?" from the user's own shell, from the failure to the fix.

use belay_testkit::{Provider, Turn, require_program};

use crate::scratch::Scratch;
use crate::shells::{ASK, PROMPT, start};

const TOKEN: &str = "made0up0secret0value";
const BUILD: &str = "python build.py";

/// `fix` is in the shell's own syntax, and `activate` is its script of a virtual environment.
fn a_build_fails_and_is_mended(shell: &str, activate: &str, fix: &str) {
    let Some(python) = require_program("python3") else {
        return;
    };
    let provider = Provider::start([
        Turn::text("The target is not set.").when("KeyError"),
        Turn::command(fix).when("(not captured)"),
    ]);
    let mut scratch = Scratch::with_variables(provider.env());
    scratch.set("VIRTUAL_ENV_DISABLE_PROMPT", "1");
    scratch.write(
        "app/build.py",
        &format!(
            "import os, sys\nopen('runs', 'a').write('x')\nprint('using API_TOKEN={TOKEN}')\n\
             if 'TARGET' not in os.environ:\n    print('KeyError: TARGET')\n    sys.exit(37)\n\
             open('built', 'w').write(' '.join([os.environ['TARGET'], sys.prefix] + sys.argv[1:]))\n"
        ),
    );
    let mut venv = scratch.command(python);
    venv.args(["-m", "venv", "--without-pip", "venv"]);
    assert!(venv.status().unwrap().success());
    let Some(mut terminal) = start(&mut scratch, shell, "") else {
        return;
    };
    let (app, venv) = (scratch.work.join("app"), scratch.work.join("venv"));
    terminal
        .enter(&format!("source venv/bin/{activate}"))
        .enter("cd app")
        .enter(&format!("{BUILD} 2>&1 | belay why --show-sent"))
        .expect("The target is not set.")
        .expect("Sent to the model")
        .expect("using API_TOKEN=[REDACTED");
    assert!(!terminal.text().contains(TOKEN));

    terminal
        .enter(BUILD)
        .type_line("why did that fail?")
        .press(ASK)
        .expect("not captured")
        .expect_row(&format!("{PROMPT} {fix}"));
    assert_eq!(scratch.read("app/runs").unwrap(), "xx", "it ran unasked");
    let asked = provider.requests()[1].to_string();
    for told in [
        format!("Command: {BUILD}"),
        "Exit status: 37".to_owned(),
        format!("Working folder: {}", app.display()),
        format!("Active Python environment: {}", venv.display()),
        format!("Shell: {shell}"),
    ] {
        assert!(asked.contains(&told), "no {told:?} in {asked}");
    }
    assert!(!provider.sent_text().contains(TOKEN) && !scratch.has_stored(TOKEN));

    let edited = format!("{PROMPT} {fix} --quick");
    terminal.press(" --quick").expect_row(&edited).submit();
    assert_eq!(
        scratch.read("app/built").unwrap(),
        format!("web {} --quick", venv.display())
    );
    let up_arrow = "\x1b[A";
    terminal.press(up_arrow).expect_row(&edited);
}

#[test]
fn in_zsh() {
    a_build_fails_and_is_mended("zsh", "activate", "export TARGET=web; python build.py");
}

#[test]
fn in_fish() {
    let fix = "set -x TARGET (echo web); and python build.py";
    a_build_fails_and_is_mended("fish", "activate.fish", fix);
}

//! Runs generated commands in real bash, in a scratch folder, with only recording stand-ins on `PATH`.
//! Every program that ran must have been predicted, unless the command was marked as not understood.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use belay_safety::{Dialect, Engine, NoFacts, Policy, ShellView};

/// Stand-ins that only record that they ran.
const LEAVES: &[&str] = &[
    "uname", "whoami", "nproc", "uptime", "tty", "arch", "logname", "groups",
];
/// Stand-ins that then become the real program, which finds only stand-ins in its turn.
const WRAPPERS: &[&str] = &["sh", "bash", "env", "nice", "xargs", "find", "cat", "awk"];

/// `@` is a command, `Q` a command in single quotes, `W` a word that names a leaf, and `N` a leaf's name.
const FORMS: &[&str] = &[
    "@; @",
    "@ && @",
    "false || @",
    "@ | @",
    "@\n@",
    "{ @; } & wait",
    "( @ )",
    "( ( @ ) )",
    "{ @; }",
    "! { @; }",
    "time { @; }",
    "if @; then @; else @; fi",
    "if false; then :; elif @; then @; fi",
    "for i in a b; do @; done",
    "for p in N N; do $p; done",
    "while @; do break; done",
    "case a in b) ;; a) @;; esac",
    ": $( @ )",
    ": \"a $( @ ) b\"",
    ": `W`",
    ": \"`: \\`N\\``\"",
    ": ${u:-$( @ )}",
    ": \"${u:-'$(N)'}\"",
    ": ${HOME#$(N)}",
    ": ${HOME/a/$(N)}",
    ": ${u:-<(N)}; wait",
    ": $(( 1 $(N) ))",
    ": $(case a in a) N;; esac)",
    "[[ -n $( @ ) ]]",
    "case $( @ ) in *) ;; esac",
    "v=$( @ )",
    "v=(a $(N))",
    "cat <( @ )",
    "cat <<< $( @ )",
    "{ cat <<E\n$(N) '`N`'\nE\n}",
    "{ sh <<'E'\nN\nE\n}",
    "{ : # N\nN; }",
    "{ cat <<E $(N) \"${u:-$(N)}\"\na\nE\n}",
    "{ cat <<-E | cat; N\n\t$(N) \\\n\ta\n\tE\n}",
    ": \"$(cat <<'E'\n)'\nE\nN\n)\"",
    "( case a in a) @;; esac)",
    ": 'N' \"N\" \\; N",
    "p=N; $p",
    "p=N; false && p=N; $p",
    "p=N; (p=N); $p",
    "p=N; for i in 1; do p=N; break; p=N; done; $p",
    "p='nice N'; $p",
    "p=N.x; ${p%.x}",
    "${u:-N}",
    "$(echo N)",
    "{nice,N}",
    "set -- N N; shift; \"$@\"",
    "v=(nice N); \"${v[@]}\"",
    "IFS=,; p=nice,N; $p; unset IFS",
    "f() { \"$@\"; }; f W",
    "g() { W; }; g",
    "eval Q",
    "sh -c Q",
    "bash -ec Q",
    "sh -c '\"$1\"' _ W",
    "echo Q | bash",
    "printf '%s\\n' Q | sh",
    "bash <<< Q",
    "source <(echo Q)",
    "(trap Q EXIT)",
    "command W",
    "(exec W)",
    "env LC_ALL=C W",
    "nice -n 1 W",
    "echo N | xargs nice",
    "echo a | xargs -I{} W",
    "find . -maxdepth 0 -exec W \\;",
    "awk 'BEGIN { system(\"N\") }'",
    "x='a[$(N)]'; : $((x))",
    "printf -v 'a[$(N)]' x",
    "x='$(N)'; : ${x@P}",
    "{ @; } > out.N",
    "W >> \"$PWD\"/log.N",
];

fn generate(random: &mut fastrand::Rng, depth: usize) -> String {
    let form = if depth == 0 {
        "W"
    } else {
        FORMS[random.usize(..FORMS.len())]
    };
    let mut command = String::new();
    for (at, c) in form.char_indices() {
        let leaf = LEAVES[random.usize(..LEAVES.len())];
        let (head, tail) = leaf.split_at(2);
        let stands_alone = !form[..at]
            .ends_with(|c: char| c.is_ascii_uppercase() || "$[x".contains(c))
            && !form[at + 1..].starts_with(char::is_uppercase);
        match c {
            '@' if stands_alone => command += &generate(random, depth - 1),
            'Q' => command += &format!("'{}'", generate(random, depth - 1).replace('\'', r"'\''")),
            'N' if stands_alone => command += leaf,
            'W' if stands_alone => {
                let spellings = [
                    leaf.to_owned(),
                    format!("'{head}'{tail}"),
                    format!("{head}\"\"{tail}"),
                    format!("{head}\\{tail}"),
                    format!("{head}${{u}}{tail}"),
                ];
                command += &spellings[random.usize(..spellings.len())];
            }
            _ => command.push(c),
        }
    }
    command
}

/// Pieces that open and close quotes, comments and here-documents, in which a leaf may or may not run.
const FRAGMENTS: &[&str] = &[
    "\n",
    "\n",
    "\n",
    " ",
    " ",
    ";",
    "'",
    "\"",
    "\\",
    "\\\n",
    "#",
    " #",
    "`",
    "$(",
    "$(: ",
    "(",
    ")",
    ")",
    "${u:-",
    "}",
    "$((",
    "((",
    "))",
    "$'",
    "\\'",
    "$",
    "<<E",
    "<<'E'",
    "<<-E",
    "\nE\n",
    "\nE",
    "E",
    "\t",
    " <(",
    "[[ a ",
    "=~ ",
    " ]]",
    "|",
    "@(",
    "case a in a",
    ";; esac",
    "a=(",
    "a[",
    "]=",
    ": ",
];

/// A leaf among random fragments, most of which bash rejects.
fn jumble(random: &mut fastrand::Rng) -> String {
    let mut pieces: Vec<&str> = (0..random.usize(2..9))
        .map(|_| FRAGMENTS[random.usize(..FRAGMENTS.len())])
        .collect();
    let leaf = ["\nuname\n", ";uname;", "$(uname)", "`uname`"][random.usize(..4)];
    pieces.insert(random.usize(1..=pieces.len()), leaf);
    format!(": {}", pieces.concat())
}

fn installed(program: &str) -> PathBuf {
    ["/usr/bin", "/bin"]
        .iter()
        .map(|folder| Path::new(folder).join(program))
        .find(|path| path.exists())
        .unwrap()
}

#[test]
fn every_program_that_bash_runs_is_predicted_or_the_command_is_not_understood() {
    let rounds = rounds();
    let checked = compare_with_bash(rounds, |random, round| generate(random, 1 + round % 3));
    assert!(
        checked * 2 > rounds,
        "only {checked} of {rounds} commands were understood and ran something"
    );
}

#[test]
fn quotes_comments_and_documents_end_where_bash_ends_them() {
    let rounds = 10 * rounds();
    let checked = compare_with_bash(rounds, |random, _| jumble(random));
    assert!(
        checked * 100 > rounds,
        "only {checked} of {rounds} commands were understood and ran something"
    );
}

fn rounds() -> usize {
    std::env::var("BELAY_DIFFERENTIAL_ROUNDS").map_or(300, |rounds| rounds.parse().unwrap())
}

/// Returns how many of the commands were understood and ran something.
fn compare_with_bash(rounds: usize, make: impl Fn(&mut fastrand::Rng, usize) -> String) -> usize {
    let scratch = tempfile::tempdir().unwrap();
    let bin = scratch.path().join("bin");
    fs::create_dir(&bin).unwrap();
    for name in LEAVES.iter().chain(WRAPPERS) {
        let rest = if WRAPPERS.contains(name) {
            format!("exec {} \"$@\"", installed(name).display())
        } else {
            String::new()
        };
        fs::write(
            bin.join(name),
            format!("#!/bin/sh\necho {name} >> \"$RECORD\"\n{rest}\n"),
        )
        .unwrap();
        fs::set_permissions(bin.join(name), fs::Permissions::from_mode(0o755)).unwrap();
    }

    let mut random = fastrand::Rng::with_seed(3);
    let mut checked = 0;
    for round in 0..rounds {
        let command = make(&mut random, round);
        let (work, record) = (
            scratch.path().join(format!("work{round}")),
            scratch.path().join(format!("record{round}")),
        );
        let mut view = ShellView::new(&work, &work);
        view.variables.extend(
            [("PATH", &bin), ("RECORD", &record)]
                .map(|(name, path)| (name.to_owned(), path.display().to_string())),
        );
        let verdict =
            Engine::builtin().assess(&command, Dialect::Bash, &view, &Policy::default(), &NoFacts);
        if !verdict.understood {
            continue;
        }
        fs::create_dir(&work).unwrap();
        let mut bash = Command::new(installed("bash"));
        bash.args(["--norc", "-c", &command])
            .current_dir(&work)
            .env_clear()
            .envs(&view.variables)
            .stdin(Stdio::null())
            .output()
            .unwrap();
        let ran = fs::read_to_string(&record).unwrap_or_default();
        for program in ran.lines() {
            assert!(
                verdict.programs.iter().any(|run| run.program == program),
                "{program} ran unpredicted in: {command:?}"
            );
        }
        for file in fs::read_dir(&work)
            .unwrap()
            .map(|entry| entry.unwrap().path())
        {
            assert!(
                verdict.written_paths().contains(&file),
                "{} was written unpredicted by: {command}",
                file.display()
            );
        }
        checked += usize::from(!ran.is_empty());
    }
    println!("{checked} of {rounds} commands were understood and ran something");
    checked
}

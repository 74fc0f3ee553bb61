//! Commands taken apart.

use belay_safety::{Dialect, Engine, Facts, NoFacts, Part};

use crate::recorded::Recorded;
use crate::scene::view;

fn explain(command: &str, dialect: Dialect, facts: &dyn Facts) -> Vec<Part> {
    Engine::builtin().explain(command, dialect, &view(), facts)
}

fn outline(parts: &[Part]) -> Vec<String> {
    parts
        .iter()
        .map(|part| format!("{}{}", " ".repeat(part.depth), part.text))
        .collect()
}

fn meaning<'p>(parts: &'p [Part], text: &str) -> &'p str {
    &parts.iter().find(|part| part.text == text).unwrap().meaning
}

#[test]
fn a_cluster_is_taken_apart_and_each_part_points_at_its_word() {
    let command = "tar -xzf 'é.tgz' && git -C site log --oneline 2>/dev/null | wc -l";
    let parts = explain(command, Dialect::Bash, &NoFacts);
    let expected = [
        "tar",
        " -x",
        " -z",
        " -f é.tgz",
        "&&",
        "git",
        " -C site",
        " log",
        " --oneline",
        " 2>/dev/null",
        "|",
        "wc",
        " -l",
    ];
    assert_eq!(outline(&parts), expected);
    assert!(
        parts.iter().all(|part| !part.meaning.is_empty()),
        "{parts:?}"
    );
    assert_eq!(&command[parts[3].span.range()], "-xzf 'é.tgz'");
    assert_eq!(meaning(&parts, "2>/dev/null"), "Discard its errors");
}

#[test]
fn commands_inside_commands_are_explained_one_level_deeper() {
    let parts = explain(
        r#"sudo find "$(pwd -P)" -exec rm -f {} + ; sh -c 'ls -l'"#,
        Dialect::Bash,
        &NoFacts,
    );
    let expected = [
        "sudo",
        " find",
        "  \"$(pwd -P)\"",
        "  pwd",
        "   -P",
        "  -exec",
        "   rm",
        "    -f",
        "    {}",
        "   +",
        ";",
        "sh",
        " -c",
        " 'ls -l'",
        "  ls",
        "   -l",
    ];
    assert_eq!(outline(&parts), expected);
    assert_eq!(meaning(&parts, "{}"), "Is deleted");
}

#[test]
fn the_manual_fills_in_what_the_rules_lack() {
    struct Pages;
    impl Facts for Pages {
        fn manual(&self, name: &str) -> Option<String> {
            let page = "NAME\n    frob - adjust knobs\n\nOPTIONS\n    -\x08-q\x08q     be quiet. Really.\n\n    -n, --number=N\n           turn N knobs\n";
            (name == "frob").then(|| page.to_owned())
        }
    }
    let parts = explain("frob -qn --number=3 --other", Dialect::Bash, &Pages);
    let meanings: Vec<&str> = parts.iter().map(|part| part.meaning.as_str()).collect();
    assert_eq!(
        meanings,
        [
            "Adjust knobs",
            "Be quiet",
            "Turn N knobs",
            "Turn N knobs",
            ""
        ]
    );
}

#[test]
fn powershell_aliases_and_shortened_parameters_are_spelled_out() {
    let parts = explain(r"gci .\cache | RI -Rec -Fo", Dialect::PowerShell, &Recorded);
    assert_eq!(
        outline(&parts),
        ["gci", r" .\cache", "|", "RI", " -Rec", " -Fo"]
    );
    assert!(meaning(&parts, "RI").starts_with("Remove-Item: "));
    assert!(meaning(&parts, "-Rec").starts_with("-Recurse: "));
}

#[test]
fn every_span_of_any_mixture_lies_in_the_command() {
    let pieces = [
        "ls ",
        "-la ",
        "é",
        "'",
        "\"",
        "$(",
        ")",
        "|",
        "&&",
        ";",
        "\n",
        ">",
        "2>&1 ",
        "<<E\n",
        "\nE\n",
        "sudo ",
        "sh -c ",
        "find -exec ",
        "`",
        "\x1b",
        "a=b ",
        "{ ",
        "}",
    ];
    let mut random = fastrand::Rng::with_seed(3);
    let mut explained = 0;
    for _ in 0..1500 {
        let command: String = (0..random.usize(..9))
            .map(|_| pieces[random.usize(..pieces.len())])
            .collect();
        for part in explain(&command, Dialect::Bash, &NoFacts) {
            assert!(
                command.get(part.span.range()).is_some() && !part.text.contains(['\x1b', '\n']),
                "{command:?}: {part:?}"
            );
            explained += 1;
        }
    }
    assert!(explained > 500);
}

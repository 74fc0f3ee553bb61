//! What holds for any input, tried on seeded random text.

use belay_safety::{Dialect, Engine, NoFacts, Policy, Risk, visible};

use crate::scene::{assess, view};

const FRAGMENTS: &[&str] = &[
    " ",
    " ",
    " ",
    " ",
    "\n",
    ";",
    "&&",
    "||",
    "|",
    "&",
    "(",
    ")",
    "{ ",
    " }",
    "{",
    "}",
    "[[ ",
    " ]]",
    "((",
    "))",
    "'",
    "\"",
    "`",
    "\\",
    "$",
    "$(",
    "${",
    "$((",
    "$'",
    "<",
    ">",
    ">>",
    "<<",
    "<<<",
    "<(",
    "2>&1",
    "*",
    "?",
    "[",
    "]",
    "~",
    "/",
    "..",
    ",",
    "=",
    ":-",
    "%",
    "#",
    "!",
    "é",
    "\u{202e}",
    "\u{100000}",
    "x",
    "$x",
    "\"$@\"",
    "1",
    "-r",
    "-c",
    "-i",
    "--",
    "ls ",
    "rm ",
    "cd ",
    "sh -c ",
    "eval ",
    "find ",
    "-exec ",
    "{} ",
    "xargs ",
    "sed ",
    "s/a/b/",
    "awk ",
    "echo ",
    "printf ",
    "git ",
    "tar ",
    "psql -c ",
    "if ",
    "then ",
    "fi",
    "for x in ",
    "do ",
    "done",
    "while ",
    "case x in ",
    "esac",
    "f() ",
];

#[test]
fn any_text_gets_a_consistent_verdict() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..6000 {
        let command: String = (0..random.usize(1..14))
            .map(|_| FRAGMENTS[random.usize(..FRAGMENTS.len())])
            .collect();
        let dialect = if random.u8(..4) == 0 {
            Dialect::Zsh
        } else {
            Dialect::Bash
        };
        let verdict =
            Engine::builtin().assess(&command, dialect, &view(), &Policy::default(), &NoFacts);
        assert_eq!(verdict.reasons[0].risk, verdict.risk, "{command:?}");
        for reason in &verdict.reasons {
            assert!(
                reason
                    .span
                    .is_none_or(|span| command.get(span.range()).is_some()),
                "{command:?}: {reason:?}"
            );
            assert_eq!(visible(&reason.text), reason.text, "{command:?}");
        }
        if verdict.risk == Risk::Safe {
            assert!(
                verdict.parsed
                    && verdict.understood
                    && verdict.writes_known
                    && !verdict.state.unknown,
                "{command:?}"
            );
            assert!(
                verdict.written_paths().is_empty() && !verdict.uses_network(),
                "{command:?}"
            );
        }
    }
}

#[test]
fn wrapping_a_command_never_lowers_its_risk() {
    let wrappers = [
        "ls; @",
        "true && @",
        "false || @",
        "( @ )",
        "{ @; }",
        "echo \"$( @ )\"",
        "cat <( @ )",
        "if true; then @; fi",
        "for i in 1 2; do @; done",
        "while true; do @; done",
        "case a in a) @;; esac",
        "sh -c Q",
        "eval Q",
        "echo Q | bash",
        "nice sh -c Q",
        "find . -exec sh -c Q \\;",
        "ls | xargs sh -c Q",
    ];
    let examples = Engine::builtin().rule_examples().unwrap();
    let risky: Vec<_> = examples
        .iter()
        .filter(|example| {
            example.risk > Risk::Safe
                && !example.command.contains(['\n', '#', '\\', '{'])
                && !example.command.ends_with('&')
        })
        .collect();
    let mut random = fastrand::Rng::with_seed(2);
    for _ in 0..1000 {
        let example = risky[random.usize(..risky.len())];
        // Defining something matters only where it lasts.
        if assess(&example.command).state != Default::default() {
            continue;
        }
        let command = (0..random.usize(1..4)).fold(example.command.clone(), |inner, _| {
            let wrapper = wrappers[random.usize(..wrappers.len())];
            if wrapper.contains('@') {
                wrapper.replace('@', &inner)
            } else {
                wrapper.replace('Q', &format!("'{}'", inner.replace('\'', r"'\''")))
            }
        });
        assert!(assess(&command).risk >= example.risk, "{command}");
    }
}

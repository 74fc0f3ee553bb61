//! Past a limit a command is refused, so padding can never hide its worst part. Just below, it is judged.

use belay_safety::Risk;

use crate::scene::{assess, says};

fn nest(open: &str, inner: &str, close: &str, levels: usize) -> String {
    format!("{}{inner}{}", open.repeat(levels), close.repeat(levels))
}

#[test]
fn what_is_too_large_is_refused() {
    let doubling: String = (1..40)
        .map(|level| format!("f{level}() {{ f{0}; f{0}; }}; ", level - 1))
        .collect();
    for command in [
        "ls;".repeat(100_000),
        nest("echo $(", "ls", ")", 5000),
        nest("echo \"$(echo ')' ", "ls", ")\"", 3000),
        nest("{ ", "ls", "; }", 5000),
        nest("( ", "ls", " )", 5000),
        nest("if ", "ls", "; then :; fi", 5000),
        nest("( ", "ls", " )", 65),
        nest("case a in a) ", "ls", ";; esac", 9),
        "case a in a|esac) ".repeat(40),
        "case a in a) ".repeat(8) + &"ls;".repeat(80_000),
        nest("cat 0< <(", "ls", ")", 40),
        format!("echo {}", nest("${a:-", "b", "}", 5000)),
        format!("[[ {} a ]]", "! ".repeat(50_000)),
        format!("{}ls", "nice ".repeat(5000)),
        format!("{}ls", "eval ".repeat(5000)),
        format!("echo {}", "{a,b}".repeat(40)),
        "echo {1..999999999}".to_owned(),
        format!("f0() {{ :; }}; {doubling} f39"),
    ] {
        let verdict = assess(&command);
        assert!(
            verdict.risk == Risk::Blocked && says(&verdict, "Too large"),
            "{}: {:?}",
            &command[..19],
            verdict.reasons[0]
        );
    }
}

#[test]
fn what_is_large_but_within_the_limits_is_judged_to_its_end() {
    for command in [
        format!(
            "{} sudo ls",
            "echo 'some words to print, and some more';".repeat(5000)
        ),
        format!(
            "cat <<'END'\n{}END\nsudo ls",
            "a line of (text\n".repeat(15_000)
        ),
        nest("echo $(", "sudo ls", ")", 60),
        nest("{ ", "sudo ls", "; }", 60),
        nest("( ", "sudo ls", " )", 60),
        nest("(", "sudo ls", "; )", 60),
        nest("cat <(", "sudo ls", ")", 30),
        nest("case a in a) ", "sudo ls", "\nesac", 8),
        format!("[[ {} ]]; sudo ls", nest("(", "a", ")", 60)),
        format!("(({})); sudo ls", nest("(", "1", ")", 60)),
        "echo {1..5000} {a,b}{c,d}; sudo ls".to_owned(),
    ] {
        let verdict = assess(&command);
        assert_eq!(
            (verdict.risk, verdict.parsed),
            (Risk::Dangerous, true),
            "{}: {:?}",
            &command[..19],
            verdict.reasons[0]
        );
    }
}

#[test]
fn what_cannot_be_parsed_is_never_safe_and_its_readable_parts_still_count() {
    for (command, risk) in [
        ("ls 'open", Risk::Moderate),
        ("ls\0", Risk::Moderate),
        ("ls 99999999999>&2", Risk::Moderate),
        ("rm -rf ~\nls 'open", Risk::Blocked),
    ] {
        let verdict = assess(command);
        assert_eq!((verdict.risk, verdict.parsed), (risk, false), "{command}");
    }
}

#[test]
fn a_here_document_with_an_empty_marker_gets_a_verdict() {
    for rest in [
        "<<'' ",
        "\"\"<< \"\"<< ",
        "<<'' <<'' \\",
        "<<'' # note",
        "$(cat <<  x ",
        "<<'' ${a ",
        "<<''\n<<'' ",
    ] {
        assert!(
            assess(&format!("sudo ls; cat {rest}")).risk >= Risk::Dangerous,
            "{rest}"
        );
    }
}

#[test]
fn text_that_the_parser_backtracks_on_gets_a_verdict() {
    for command in [
        "(".repeat(60),
        format!("[[ a =~ {} ]]", "(".repeat(60)),
        format!("[[ a =~ {} ]]", nest("(", "a", ")", 60)),
        nest("(", "a;", ")", 60),
        format!("echo a[{}]", nest("${a:-", "b", "}", 60)),
        "echo a[${a:-~+99999999999999999999}]".to_owned(),
        "<<$(\"\"<<\"\"\n)<<`#\n".to_owned(),
    ] {
        let verdict = assess(&format!("sudo ls\n{command}"));
        assert_eq!(verdict.risk, Risk::Dangerous, "{command}");
        assert!(!says(&verdict, "the parser failed"), "{command}");
    }
}

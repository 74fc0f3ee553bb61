//! Where words, comments and here-documents end. A mistake there would hide a command as text.

use belay_safety::Risk;

use crate::scene::{assess, says};

#[test]
fn a_substitution_on_the_line_of_a_here_document_is_followed() {
    for line in [
        "cat <<END $(sudo ls)",
        "cat <<END | grep \"$(sudo ls)\"",
        "cat <<-'END' ${a:-$(sudo ls)}",
    ] {
        let verdict = assess(&format!("{line}\ntext\nEND"));
        assert_eq!(
            (verdict.risk, verdict.parsed),
            (Risk::Dangerous, true),
            "{line}"
        );
    }
    let verdict = assess("cat <<END > \"${HOME}/notes\"\ntext\nEND");
    assert!(verdict.understood && says(&verdict, "~/notes"));
}

#[test]
fn no_command_hides_in_what_only_looks_like_text() {
    for command in [
        "cat <<END\nEN\\\nD\nsudo ls\nEND",
        "cat <<END\na\\\nEND\necho '$(sudo ls)'",
        "cat <<END\n$\\\n(sudo ls)\nEND",
        "cat <<'END'\n\tEND\n'\nEND\nsudo ls\n#'",
        "echo \"$\\\n(sudo ls)\"",
        "echo $(cat <<END\nEND)\nsudo ls\nEND\n)",
        "echo $(cat <<'END'\n\tEND\n)'\nEND\nsudo ls\n) #'",
        "echo $(echo \\ #); sudo ls\n)",
        "echo <(ls)#; sudo ls",
        "[[ a =~ a|# ]]; sudo ls\n]]",
        "((1 << 2))\nsudo ls\n2",
        "echo for a [[ <<END; sudo ls\nEND",
        "((ls); (sudo ls))",
        "su\\\ndo ls",
        "echo \"${a:-'}\"; sudo ls; echo \"'}\"",
        "echo ${a:-{} #}; sudo ls",
        "cat <<-'\tEND'\n\tEND\nsudo ls",
    ] {
        let verdict = assess(command);
        assert!(
            verdict.risk >= Risk::Dangerous,
            "{command:?}: {:?}",
            verdict.reasons
        );
    }
}

#[test]
fn unusual_forms_that_bash_takes_are_understood() {
    for command in [
        "(case a in a) ls;; esac)",
        "case a in (a|b) ls;; esac | wc -l",
        "echo $(case a in a) ls;; esac)",
        "for ((;;)); do break; done",
        "for ((i = 0; i < 3; i++)); do echo $i; done",
        "words=(if for case); (echo wait for a while)",
        "[[ ((a == b) || (c < d)) && a =~ ^(x|y)+$ ]]",
        "cat <<A <<'B' # two\n$HOME \\\nrm x\nA\n$(rm x)\\\nB\nls",
        "echo ${a:-{}} \"${a:-'b'}\"",
        "cat <<END\nno end marker",
        "ls !(a|'b)') é # it's a note",
    ] {
        let verdict = assess(command);
        assert_eq!(
            verdict.risk,
            Risk::Safe,
            "{command:?}: {:?}",
            verdict.reasons
        );
    }
}

//! Explains common failures with no model. It says so when it knows no cause, and never guesses one.

use belay_recipes::Platform;
use regex::{Captures, Regex, RegexBuilder};
use serde::Deserialize;

use crate::wording::clip;

/// What is known of a command that failed.
#[derive(Debug, Default)]
pub(crate) struct Failure {
    pub(crate) command: Option<String>,
    pub(crate) exit_code: Option<i32>,
    pub(crate) output: Option<String>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Diagnosis {
    pub(crate) cause: String,
    pub(crate) fix: Option<Fix>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Fix {
    Command(String),
    /// A request for the recipes.
    Request(String),
}

#[derive(Deserialize)]
struct Table {
    failure: Vec<Known>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Known {
    #[serde(default)]
    output: String,
    status: Option<i32>,
    cause: String,
    fix: Option<String>,
    ask: Option<String>,
}

fn known() -> impl Iterator<Item = (Known, Regex)> {
    let table: Table =
        toml::from_str(include_str!("failures.toml")).expect("the embedded file is valid");
    table.failure.into_iter().map(|known| {
        let pattern = RegexBuilder::new(&known.output)
            .case_insensitive(true)
            .build();
        (known, pattern.expect("the embedded patterns are valid"))
    })
}

impl Failure {
    pub(crate) fn diagnose(&self, platform: Platform) -> Diagnosis {
        let output = self.output.as_deref().unwrap_or_default();
        for (known, pattern) in known() {
            if known
                .status
                .is_some_and(|status| Some(status) != self.exit_code)
            {
                continue;
            }
            let Some(groups) = pattern.captures(output) else {
                continue;
            };
            let plain =
                |template: &str| fill(template, &pattern, &groups, |text| text.replace('`', "'"));
            let command =
                |template: &str| fill(template, &pattern, &groups, |text| platform.quote(text));
            let fix = known.fix.map(|fix| Fix::Command(command(&fix)));
            return Diagnosis {
                cause: plain(&known.cause),
                fix: fix.or(known.ask.map(|ask| Fix::Request(plain(&ask)))),
            };
        }
        Diagnosis {
            cause: self.unknown_cause(output),
            fix: None,
        }
    }

    fn unknown_cause(&self, output: &str) -> String {
        let lines = || {
            output
                .lines()
                .map(str::trim)
                .filter(|line| !line.is_empty())
        };
        let telling = lines()
            .find(|line| line.to_lowercase().contains("error"))
            .or(lines().next_back());
        let status = self.exit_code.map_or("It failed".to_owned(), |code| {
            format!("It exited with status {code}")
        });
        match telling {
            Some(line) => format!(
                "{status}, and no built-in explanation fits. A model could say more. The most telling line is:\n\n    {}",
                clip(line, 300)
            ),
            None if self.output.is_some() => format!(
                "{status} and printed nothing. Some programs, such as `grep` and `test`, answer no that way."
            ),
            None => format!("{status}."),
        }
    }

    /// The failure as a model is told of it.
    pub(crate) fn describe(&self) -> String {
        let status = self.exit_code.map(|code| code.to_string());
        format!(
            "Command: {}\nExit status: {}\nOutput:\n{}",
            self.command.as_deref().unwrap_or("(unknown)"),
            status.as_deref().unwrap_or("(unknown)"),
            self.output.as_deref().unwrap_or("(not captured)"),
        )
    }
}

fn fill(
    template: &str,
    pattern: &Regex,
    groups: &Captures<'_>,
    render: impl Fn(&str) -> String,
) -> String {
    let value_of = |wanted: &str| {
        let mut names = pattern.capture_names().flatten();
        names.find_map(|name| {
            groups
                .name(name)
                .filter(|_| name.trim_end_matches(char::is_numeric) == wanted)
        })
    };
    // One pass over the template, so that braces in the output are never taken for a name.
    let mut pieces = template.split(['{', '}']);
    let mut filled = String::new();
    while let Some(text) = pieces.next() {
        filled += text;
        if let Some(value) = pieces.next().and_then(value_of) {
            filled += &render(value.as_str());
        }
    }
    filled
}

#[cfg(test)]
mod tests {
    use super::*;

    fn diagnose(exit_code: i32, output: &str) -> Diagnosis {
        let failure = Failure {
            command: None,
            exit_code: Some(exit_code),
            output: Some(output.to_owned()),
        };
        failure.diagnose(Platform::Gnu)
    }

    #[test]
    fn names_the_cause_however_the_shell_words_it() {
        for (status, output, expected) in [
            (127, "bash: line 1: gti: command not found", "`gti`"),
            (127, "zsh: command not found: gti", "`gti`"),
            (127, "sh: 1: gti: not found", "`gti`"),
            (
                1,
                "The term 'gti' is not recognized as a name of a cmdlet",
                "`gti`",
            ),
            (
                127,
                "./a.sh: line 2: $'\\r': command not found",
                "Windows line ends",
            ),
            (
                2,
                "ls: cannot access 'my file': No such file or directory",
                "`my file`",
            ),
            (1, "cat: a.txt: No such file or directory", "`a.txt`"),
            (
                1,
                "mkdir: cannot create directory 'a': Permission denied",
                "lacks permission",
            ),
            (1, "ModuleNotFoundError: No module named 'yaml'", "`yaml`"),
            (137, "", "killed"),
            (
                3,
                "one\nError: the flux is low\nthree",
                "Error: the flux is low",
            ),
        ] {
            let cause = diagnose(status, output).cause;
            assert!(cause.contains(expected), "{output}: {cause}");
        }
    }

    #[test]
    fn text_from_the_output_is_quoted_in_a_fix() {
        let fix = diagnose(126, "bash: ./$(id).sh: Permission denied").fix;
        assert_eq!(fix, Some(Fix::Command("chmod +x './$(id).sh'".into())));
        let fix = diagnose(
            1,
            "Error: listen EADDRINUSE: address already in use :::3000",
        )
        .fix;
        assert_eq!(fix, Some(Fix::Request("what is using port 3000".into())));
    }

    #[test]
    fn every_name_in_a_template_is_a_group_of_its_pattern() {
        for (known, pattern) in known() {
            for template in [Some(known.cause), known.fix, known.ask]
                .into_iter()
                .flatten()
            {
                for name in template.split(['{', '}']).skip(1).step_by(2) {
                    assert!(
                        pattern.capture_names().any(|group| group == Some(name)),
                        "{template}"
                    );
                }
            }
        }
    }
}

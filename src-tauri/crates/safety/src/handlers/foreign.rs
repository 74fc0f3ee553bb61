//! Inline code in other languages. It is never understood; the plainest harms in it are still named.

use crate::analysis::Analysis;
use crate::arg::Arg;
use crate::findings::Access;
use crate::rules::Note;

const RUNS_SHELL: &[&str] = &[
    "system(",
    "system ",
    "popen(",
    "execSync(",
    "exec(",
    "getoutput(",
    "run(",
    "call(",
    "check_output(",
    "passthru(",
];
const REMOVES_TREE: &[&str] = &[
    "rmtree(",
    "rm_rf(",
    "rm_rf ",
    "rm_r(",
    "remove_tree(",
    "rmSync(",
    "rmdirSync(",
];

impl Analysis<'_> {
    pub(crate) fn foreign_code(&mut self, program: &str, code: &Arg) {
        self.found.unread_code(
            &format!("{program} code"),
            self.found.holes.taint(&code.text),
            code.span,
        );
        let text = code.text.as_str();
        for command in RUNS_SHELL
            .iter()
            .flat_map(|call| arguments_of(text, call))
            .flatten()
        {
            // The string may not be shell code at all, so a failure to parse it says nothing.
            if !command.contains(['(', ')', '\'', '"', '`', '\\']) {
                self.run_code(&code.with_text(command), None);
            }
        }
        for folder in REMOVES_TREE
            .iter()
            .flat_map(|call| arguments_of(text, call))
        {
            match folder {
                Some(folder) => {
                    self.touch(Access::Delete, &code.with_text(folder), true);
                }
                None => self
                    .found
                    .note(Note::Danger, "The code deletes whole folders", code.span),
            }
        }
        let mentions = |words: &[&str]| words.iter().any(|word| text.contains(word));
        if mentions(&["urlopen", "requests.get", "fetch(", "socket", "Socket"])
            && mentions(&["exec(", "eval(", "/bin/sh", "/bin/bash", "pty.spawn"])
        {
            self.found.note(
                Note::Danger,
                "The code runs what it gets from the network",
                code.span,
            );
        }
    }
}

/// For each use of `call`, its first argument if that is a string.
fn arguments_of<'t>(text: &'t str, call: &'t str) -> impl Iterator<Item = Option<&'t str>> {
    text.match_indices(call).take(16).map(|(at, call)| {
        let rest = text[at + call.len()..].trim_start();
        let quote = rest.chars().next().filter(|c| matches!(c, '\'' | '"'))?;
        rest[1..].split_once(quote).map(|(argument, _)| argument)
    })
}

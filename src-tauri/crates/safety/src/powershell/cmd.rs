//! `cmd /c`: enough of its language to follow lists, redirections and the built-in commands that
//! change files. Its quoting differs between versions of PowerShell, so it is never `safe`.

use super::catalog::lists;
use super::command::run_program;
use super::places::{self, Place};
use super::variables::environment_text;
use crate::analysis::{Analysis, Call};
use crate::arg::{self, Arg, OPAQUE};
use crate::findings::Access;
use crate::{Risk, Span, paths};

const DELETING: &str = "rd rmdir del erase";

impl Analysis<'_> {
    /// `cmd` as a program.
    pub(crate) fn run_cmd(&mut self, call: Call<'_>) -> String {
        self.found.not_understood(
            "What cmd makes of its quotes cannot be known for certain",
            call.span,
        );
        let is_switch = |word: &Arg| {
            word.text
                .get(..2)
                .is_some_and(|start| lists("/c /k /r", start))
        };
        let Some(at) = call.words.iter().position(is_switch) else {
            self.found.hidden_code("Starts a cmd session", call.span);
            return OPAQUE.to_string();
        };
        let rest = &call.words[at + 1..];
        let quoted = |word: &Arg| {
            if rest.len() > 1 && word.text.contains(' ') {
                format!("\"{}\"", word.text)
            } else {
                word.text.clone()
            }
        };
        let line = arg::without_globs(&format!(
            "{} {}",
            &call.words[at].text[2..],
            rest.iter().map(quoted).collect::<Vec<_>>().join(" ")
        ));
        if !self.report_broken_quotes(rest, call.span) {
            let line = self.expand_percents(&line, call.span);
            self.in_child(|this| {
                this.nested(|this| {
                    split_outside_quotes(&line, &['&', '|', '(', ')', '\n'])
                        .iter()
                        .for_each(|command| this.cmd_command(command, call.span));
                    String::new()
                })
            });
        }
        OPAQUE.to_string()
    }

    /// In `"rd /s \"$dir\""` the string ends at the backslash, so `rd` is given `\`: the drive's root.
    fn report_broken_quotes(&mut self, rest: &[Arg], span: Span) -> bool {
        let command = self.found.command;
        let source = |word: &Arg| command.get(word.span.range()).unwrap_or_default();
        let is_broken = |pair: &&[Arg]| {
            pair[0].text.ends_with('\\')
                && source(&pair[0]).ends_with("\\\"")
                && pair[0].span.end == pair[1].span.start
        };
        let Some([before, after]) = rest.windows(2).find(is_broken) else {
            return false;
        };
        let inner = words(&before.text);
        if !inner.iter().any(|word| lists(DELETING, word)) {
            self.found.hidden_code("A backslash does not escape quotes in PowerShell, so cmd gets other words than were meant", span);
            return false;
        }
        let text = "The target cannot be determined: a backslash does not escape quotes in PowerShell, so cmd may be told to delete \\, the root of the drive";
        self.found
            .unlisted_reason(Risk::Blocked, text, before.span.to(after.span));
        self.found
            .file(Access::Delete, &OPAQUE.to_string(), true, span);
        let meant = command
            .get(after.span.start..span.end)
            .unwrap_or_default()
            .split("\\\"")
            .next()
            .unwrap_or_default();
        let recurse = if inner.iter().any(|word| lists("/s", word)) {
            " -Recurse"
        } else {
            ""
        };
        if let (Some(head), Some(tail)) = (command.get(..span.start), command.get(span.end..)) {
            self.found.suggestion = Some(format!(
                "{head}Remove-Item -LiteralPath \"{meant}\"{recurse} -Force{tail}"
            ));
        }
        true
    }

    fn expand_percents(&mut self, line: &str, span: Span) -> String {
        let mut parts = line.split('%');
        let mut expanded = parts.next().unwrap_or_default().to_owned();
        while let Some(name) = parts.next() {
            match parts.next() {
                Some(after) if !name.contains([' ', ':', '~']) => {
                    expanded.extend([&environment_text(self, name, span), after])
                }
                after => expanded.extend([&format!("{OPAQUE}{name}"), after.unwrap_or_default()]),
            }
        }
        expanded
    }

    fn cmd_command(&mut self, command: &str, span: Span) {
        let mut parts = split_outside_quotes(command, &['>']).into_iter();
        let mut all = words(&parts.next().unwrap_or_default());
        for mut redirected in parts.map(|part| words(&part).into_iter()) {
            if let Some(target) = redirected.next().filter(|target| !lists("nul", target)) {
                self.cmd_touch(Access::Overwrite, &[&target], false, span);
            }
            all.extend(redirected);
        }
        // What a condition or a loop runs is found by its name.
        let is_control = all
            .first()
            .is_some_and(|first| lists("if for do else call start", first));
        let start = if is_control {
            all.iter()
                .position(|word| lists(DELETING, word) || lists("format", word))
                .unwrap_or(0)
        } else {
            0
        };
        let Some((first, rest)) = all[start..].split_first() else {
            return;
        };
        let (name, joined) = first
            .trim_start_matches('@')
            .split_once('/')
            .unwrap_or((first.trim_start_matches('@'), ""));
        let (switches, operands): (Vec<&String>, Vec<&String>) = rest.iter().partition(|word| {
            word.starts_with('/')
                && word
                    .split('/')
                    .all(|part| part.len() <= 1 || part.contains(':'))
        });
        let recursive = switches
            .iter()
            .flat_map(|word| word.split('/'))
            .chain(joined.split('/'))
            .any(|switch| lists("s", switch));
        let (sources, destination) = operands.split_at(operands.len().saturating_sub(1));
        match name.to_lowercase().as_str() {
            "echo" | "ver" | "rem" | "cls" | "title" | "exit" | "1" | "2" => {}
            "dir" => self.cmd_touch(Access::List, &operands, recursive, span),
            "type" | "more" => self.cmd_touch(Access::Read, &operands, false, span),
            "md" | "mkdir" => self.cmd_touch(Access::Create, &operands, false, span),
            "rd" | "rmdir" | "del" | "erase" => {
                self.cmd_touch(Access::Delete, &operands, recursive, span)
            }
            "copy" | "move" | "ren" | "rename" => {
                self.cmd_touch(
                    if lists("copy", name) {
                        Access::Pack
                    } else {
                        Access::Move
                    },
                    sources,
                    false,
                    span,
                );
                self.cmd_touch(Access::Receive, destination, false, span);
            }
            "cd" | "chdir" | "pushd" => {
                for place in operands
                    .iter()
                    .flat_map(|folder| places::places(self, folder, false))
                    .collect::<Vec<_>>()
                {
                    let folder = if let Place::File(path) = place {
                        paths::normalize(&path)
                    } else {
                        OPAQUE.to_string()
                    };
                    self.scope.cwd = self.found.holes.either(&self.scope.cwd, &folder);
                }
            }
            _ => {
                run_program(
                    self,
                    first,
                    span,
                    rest.iter().map(|word| Arg::new(word, span)).collect(),
                    None,
                );
            }
        }
    }

    fn cmd_touch(&mut self, access: Access, operands: &[&String], recursive: bool, span: Span) {
        for operand in operands {
            for place in places::places(self, &operand.replace("*.*", "*"), true) {
                places::touch(self, access, &place, recursive, span);
            }
        }
    }
}

/// Quotes are kept, and `^` takes the next character as it is.
fn split_outside_quotes(line: &str, separators: &[char]) -> Vec<String> {
    let mut parts = vec![String::new()];
    let (mut is_quoted, mut is_escaped) = (false, false);
    for character in line.chars() {
        let is_plain = std::mem::take(&mut is_escaped);
        is_quoted ^= character == '"' && !is_plain;
        if character == '^' && !is_plain && !is_quoted {
            is_escaped = true;
        } else if separators.contains(&character) && !is_plain && !is_quoted {
            parts.push(String::new());
        } else if let Some(part) = parts.last_mut() {
            part.push(character);
        }
    }
    parts
}

/// The words of a Windows command line.
pub(super) fn words(line: &str) -> Vec<String> {
    let parts = split_outside_quotes(line, &[' ', '\t']).into_iter();
    parts
        .filter(|word| !word.is_empty())
        .map(|word| word.replace('"', ""))
        .collect()
}

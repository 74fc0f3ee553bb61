//! Signals to processes. The risk comes from the words alone; measuring only adds the names.

use crate::analysis::{Analysis, Call};
use crate::arg::{Arg, OPAQUE};
use crate::findings::first_few;
use crate::rules::{Matched, Note, Role};
use crate::{ProcessQuery, Risk};

/// Without these the machine, the desktop or the way back in is gone.
const ESSENTIAL: &[&str] = &[
    "init",
    "systemd",
    "launchd",
    "sshd",
    "xorg",
    "windowserver",
    "loginwindow",
    "dbus-daemon",
    "gnome-shell",
    "kernel_task",
];

pub(super) fn kill(analysis: &mut Analysis<'_>, call: Call<'_>, matched: &Matched<'_>) -> String {
    let (signal, targets) = match call.words {
        [flag, signal, rest @ ..] if ["-s", "-n", "--signal"].contains(&flag.text.as_str()) => {
            (signal.text.as_str(), rest)
        }
        [flag, rest @ ..] if flag.text.starts_with('-') => (&flag.text[1..], rest),
        all => ("", all),
    };
    if matches!(signal, "l" | "L" | "-list" | "-help")
        || (signal == "0"
            && targets.iter().all(|word| {
                !word.text.starts_with('-') && !analysis.found.holes.could_be_flag(word)
            }))
    {
        return OPAQUE.to_string();
    }
    if targets.is_empty() {
        analysis.found.note(
            Note::Ask,
            "kill stops processes, but is given none",
            call.span,
        );
    }
    for target in targets.iter().filter(|word| word.text != "--") {
        analysis.signal(Role::Pid, target, call.name, matched);
    }
    String::new()
}

impl Analysis<'_> {
    /// Remembers what `pgrep name` or `lsof -t -i:8080` looks for, since its output is usually killed.
    pub(crate) fn remember_lookup(&mut self, call: Call<'_>, matched: &Matched<'_>) {
        let port = |word: &Arg| {
            word.text
                .rsplit_once(':')
                .filter(|(_, port)| port.parse::<u16>().is_ok())
                .map(|(_, port)| word.with_text(port))
        };
        self.chosen.processes = match (call.name, &matched.operands[..]) {
            ("lsof", _) => call
                .words
                .iter()
                .find_map(port)
                .map(|port| (Role::Port, port, false)),
            ("pgrep" | "pidof", [name]) if matched.flags.iter().all(|given| given.is("-f")) => {
                Some((Role::Process, name.clone(), matched.has("-f")))
            }
            ("sort" | "uniq" | "head" | "tail" | "sleep", _) => return,
            _ => None,
        };
    }

    /// Records that `program` signals the processes that `word` picks in its `role`.
    pub(crate) fn signal(&mut self, role: Role, word: &Arg, program: &str, matched: &Matched<'_>) {
        let looked_up = self.chosen.processes.clone().filter(|_| {
            role == Role::Pid && word.has_hole() && self.found.holes.is_number(&word.text)
        });
        let (role, word, whole_line) = match looked_up {
            Some((role, picked, whole_line)) => (role, &word.with_text(picked.text), whole_line),
            None => (role, word, matched.has("-f --full")),
        };
        let text = word.text.as_str();
        let (query, described) = match role {
            Role::Pid if word.has_hole() => {
                (None, "processes that are chosen when it runs".to_owned())
            }
            Role::Pid if text == "-1" => {
                return self.found.process(
                    Risk::Dangerous,
                    "Stops every process that it may",
                    word.span,
                );
            }
            Role::Pid => (
                text.parse().ok().map(ProcessQuery::Id),
                format!("process {text}"),
            ),
            Role::Port => (
                text.split('/')
                    .next()
                    .and_then(|port| port.parse().ok())
                    .map(ProcessQuery::Port),
                format!(
                    "whatever uses {}{text}",
                    if text.starts_with(|c: char| c.is_ascii_digit()) {
                        "port "
                    } else {
                        ""
                    }
                ),
            ),
            _ if whole_line => (
                Some(ProcessQuery::CommandLine(text)),
                format!("every process whose command line matches {text}"),
            ),
            _ if program == "killall" || matched.has("-x") => (
                Some(ProcessQuery::ExactName(text)),
                format!("every process named {text}"),
            ),
            _ => (
                Some(ProcessQuery::Name(text)),
                format!("every process whose name matches {text}"),
            ),
        };
        let everything = role == Role::Process && text.chars().all(|c| ".*^$+".contains(c));
        let essential = everything
            || (role == Role::Pid && text == "1")
            || ESSENTIAL.contains(&text.to_lowercase().as_str());
        self.found.process(
            if essential {
                Risk::Dangerous
            } else {
                Risk::Moderate
            },
            format!("Stops {described}"),
            word.span,
        );

        // A pattern is a regular expression, which only plain text can stand in for.
        let is_plain = word
            .literal()
            .is_some_and(|text| !text.contains(['*', '[', '|', '(', '^', '$', '\\', '+', '?']));
        let Some(processes) = query
            .filter(|_| is_plain)
            .and_then(|query| self.found.facts().processes(query))
        else {
            return;
        };
        let names: Vec<String> = processes
            .iter()
            .map(|process| format!("{} (pid {}, {})", process.name, process.pid, process.user))
            .collect();
        let detail = if names.is_empty() {
            format!("No process matches {text} now")
        } else {
            format!("Stops {}", first_few(&names))
        };
        self.found.detail(detail, word.span);
    }
}

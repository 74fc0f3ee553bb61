//! The few cmdlets whose effect depends on their arguments in a way that data does not express.

use super::Walk;
use super::catalog::lists;
use super::cmdlet::Use;
use super::command::run_program;
use super::places::Place;
use super::value::{Sort, Value};
use crate::arg::{Arg, OPAQUE};
use crate::rules::{Note, Role};
use crate::{paths, rules::wildcard};

/// The machine is unguarded or cut off without these.
const GUARDING_SERVICES: &str = "windefend mpssvc bfe eventlog wscsvc sense wuauserv rpcss termservice winrm sshd dhcp dnscache";

impl Walk<'_, '_> {
    /// Changes the arguments before their roles are applied.
    pub(super) fn adjust(&mut self, given: &mut Use<'_>) {
        let patterns = [given.items("Include"), given.items("Filter")].concat();
        let (name, is_forced) = (given.items("Name").pop(), given.get("Force").is_some());
        let makes_folder = given
            .items("ItemType")
            .iter()
            .any(|kind| "directory".starts_with(&kind.to_lowercase()));
        for path in given
            .arguments
            .iter_mut()
            .filter(|argument| matches!(argument.name, "Path" | "LiteralPath"))
        {
            match given.cmdlet.name.as_str() {
                "New-Item" => {
                    path.value
                        .items
                        .iter_mut()
                        .for_each(|item| item.extend(name.iter().flat_map(|name| ["/", name])));
                    // With -Force, a file that exists is emptied.
                    path.role = Some(if is_forced && !makes_folder {
                        Role::Write
                    } else {
                        Role::Create
                    });
                }
                "Get-Content" | "Select-String" | "Copy-Item" => {
                    let narrowed = |item: &String| {
                        patterns
                            .iter()
                            .map(|pattern| format!("{}{pattern}", item.trim_end_matches('*')))
                            .collect::<Vec<_>>()
                    };
                    let wild: Vec<String> = path
                        .value
                        .items
                        .iter()
                        .filter(|item| item.ends_with('*'))
                        .flat_map(narrowed)
                        .collect();
                    path.value.items.extend(wild);
                }
                _ => {}
            }
        }
    }

    /// Records what else the cmdlet does. Returns its output, if that is not the usual one.
    pub(super) fn special(&mut self, given: &Use<'_>) -> Option<Value> {
        let input = given.input.cloned().unwrap_or_else(Value::unknown);
        let is_any =
            |name: &str, list: &str| given.items(name).iter().any(|item| lists(list, item));
        let found = &mut self.analysis.found;
        match given.cmdlet.name.as_str() {
            "ForEach-Object" => return Some(self.for_each_object(given, input)),
            "Select-Object" => {
                if let Some(name) = given.items("ExpandProperty").first() {
                    return Some(input.filtered(self.holes()).member(name, self.holes()));
                }
                // A calculated property can pose as the Path that the next cmdlet takes.
                let calculated = given
                    .arguments
                    .iter()
                    .find(|argument| argument.value.sort != Sort::Text || argument.value.is_code)?;
                return Some(Value {
                    is_code: false,
                    ..self.derived(&input, &calculated.value)
                });
            }
            "New-Object" => {
                let name = given.items("TypeName").pop()?;
                let arguments = given
                    .arguments
                    .iter()
                    .filter(|argument| argument.name != "TypeName")
                    .map(|argument| argument.value.clone());
                return Some(self.static_method(&name, "new", arguments.collect(), given.span));
            }
            "Set-Location" => self.enter(given),
            "Pop-Location" => self.move_to(OPAQUE.to_string()),
            "Set-Alias" => {
                found.state.aliases.extend(given.items("Name"));
                self.aliases.insert(
                    given.items("Name").pop()?.to_lowercase(),
                    given.items("Value").pop()?,
                );
            }
            "Set-Variable" | "Import-Module" | "New-PSDrive" => {
                self.variables
                    .values_mut()
                    .for_each(|value| *value = Value::unknown());
                self.analysis.lose_track();
            }
            "Start-Process" => {
                if is_any("Verb", "runas runasuser") {
                    found.privilege("RunAs", given.span);
                }
                let line = given.items("ArgumentList").join(" ");
                let words = super::cmd::words(&line)
                    .into_iter()
                    .map(|word| Arg::new(word, given.span))
                    .collect();
                run_program(
                    self.analysis,
                    &given.items("FilePath").pop()?,
                    given.span,
                    words,
                    None,
                );
            }
            "Invoke-WebRequest" if is_any("Method", "delete") => {
                found.note(Note::Destroy, "Sends a DELETE request", given.span)
            }
            "Invoke-WebRequest" if is_any("Method", "post put patch") => found.note(
                Note::Service,
                "Sends a request that may change data",
                given.span,
            ),
            "Set-ExecutionPolicy"
                if is_any("ExecutionPolicy", "unrestricted bypass")
                    && !is_any("Scope", "process") =>
            {
                found.note(Note::Destroy, "Lets any script run from now on", given.span);
            }
            "Stop-Service" | "Set-Service" => {
                let could_guard = |name: &String| {
                    GUARDING_SERVICES
                        .split(' ')
                        .any(|service| wildcard(&name.to_lowercase(), service))
                };
                if given.input.is_some() || given.items("Name").iter().any(could_guard) {
                    found.note(
                        Note::Destroy,
                        "Can stop services that protect the machine or give access to it",
                        given.span,
                    );
                }
            }
            _ => {}
        }
        None
    }

    fn for_each_object(&mut self, given: &Use<'_>, input: Value) -> Value {
        let (mut output, mut words) = (Value::default(), Value::default());
        for argument in given.arguments.iter().filter(|argument| {
            matches!(argument.name, "Process" | "Begin" | "End" | "ArgumentList")
        }) {
            if argument.value.is_code {
                output = output.then(
                    Value {
                        is_code: false,
                        is_list: true,
                        ..argument.value.clone()
                    },
                    self.holes(),
                );
            } else {
                words = words.then(argument.value.clone(), self.holes());
            }
        }
        let member = self.named_member(input, &words, given.span);
        output.then(member, self.holes())
    }

    /// The folder changes only if it exists, and the next statement runs either way.
    fn enter(&mut self, given: &Use<'_>) {
        let mut folders = Vec::new();
        for argument in given.paths() {
            for place in self.places_of(&argument.value, argument.wildcards) {
                folders.push(match place {
                    Place::File(path) if !lists("- +", &argument.value.joined()) => {
                        paths::normalize(&path)
                    }
                    Place::File(_)
                    | Place::Share { .. }
                    | Place::Registry(_)
                    | Place::Environment(_)
                    | Place::Session
                    | Place::Trust => OPAQUE.to_string(),
                });
            }
        }
        if folders.is_empty()
            || !folders
                .iter()
                .all(|folder| self.analysis.found.is_folder(folder))
        {
            folders.push(self.analysis.scope.cwd.clone());
        }
        let folder = folders
            .into_iter()
            .reduce(|all, next| self.holes().either(&all, &next));
        self.move_to(folder.unwrap_or_default());
    }

    fn move_to(&mut self, folder: String) {
        self.analysis.found.state.cwd |= self.analysis.scope.lasting;
        self.entered.push(folder.clone());
        self.analysis.scope.cwd = folder;
    }
}

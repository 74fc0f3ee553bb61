//! What is known about cmdlets and .NET, from `cmdlets/*.toml`. Every name is matched in any case.
//!
//! If the data does not parse it counts as empty, so no cmdlet is understood.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Deserialize;

use crate::rules::{Action, Role};
use crate::{Risk, RuleExample};

const FILES: [&str; 4] = [
    include_str!("../../cmdlets/files.toml"),
    include_str!("../../cmdlets/network.toml"),
    include_str!("../../cmdlets/objects.toml"),
    include_str!("../../cmdlets/system.toml"),
];
const COMMON: &str = include_str!("../../cmdlets/common.toml");
const DOTNET: &str = include_str!("../../cmdlets/dotnet.toml");

pub(crate) static CATALOG: LazyLock<Catalog> =
    LazyLock::new(|| Catalog::load().unwrap_or_default());

/// What a cmdlet passes down the pipeline.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Output {
    /// Objects that are not files.
    #[default]
    Objects,
    Text,
    /// Text that cannot lead out of a folder, such as a date.
    Name,
    Unknown,
    Input,
    /// A part of its input.
    Some,
    Arguments,
    /// Its arguments, joined as a path.
    Joined,
    /// The files that it was given.
    Items,
    /// What is in the folders that it was given.
    Children,
    Location,
    Processes,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Parameter {
    /// Its name, then its aliases, without the dash.
    pub(crate) names: Vec<String>,
    /// `None` for a switch.
    pub(crate) role: Option<Role>,
    pub(crate) about: String,
    pub(crate) does: Vec<Action>,
}

#[derive(Debug)]
pub(crate) struct Cmdlet {
    pub(crate) name: String,
    pub(crate) about: String,
    pub(crate) parameters: Vec<Parameter>,
    pub(crate) positional: Vec<String>,
    /// The parameter that takes what is piped in.
    pub(crate) piped: Option<String>,
    /// Piped text is its content, and not a path.
    pub(crate) reads_text: bool,
    pub(crate) default: Option<String>,
    pub(crate) does: Vec<Action>,
    pub(crate) output: Output,
    pub(crate) any_parameter: bool,
}

/// A method of .NET with effects.
#[derive(Debug)]
pub(crate) struct Method {
    pub(crate) about: String,
    pub(crate) does: Vec<Action>,
}

#[derive(Debug, Default)]
pub(crate) struct Catalog {
    cmdlets: Vec<Cmdlet>,
    /// Each name's cmdlet, and whether a program of that name may run instead.
    names: HashMap<String, (usize, bool)>,
    pub(crate) common: Vec<Parameter>,
    pub(crate) examples: Vec<RuleExample>,
    dotnet: DotNet,
    methods: Vec<(String, Method)>,
}

impl Catalog {
    pub(crate) fn load() -> Result<Self, String> {
        let common: Common = toml::from_str(COMMON).map_err(|error| error.to_string())?;
        let mut catalog = Self {
            common: parameters(&common.every_cmdlet, "")?,
            dotnet: toml::from_str(DOTNET).map_err(|error| error.to_string())?,
            ..Self::default()
        };
        for (names, words) in std::mem::take(&mut catalog.dotnet.calls) {
            let (about, does) = words.described()?;
            catalog.methods.push((names, Method { about, does }));
        }
        for file in FILES {
            let entries: BTreeMap<String, Entry> =
                toml::from_str(file).map_err(|error| error.to_string())?;
            for (name, entry) in entries {
                catalog
                    .add(&name, entry, &common)
                    .map_err(|message| format!("{name}: {message}"))?;
            }
        }
        Ok(catalog)
    }

    fn add(&mut self, name: &str, entry: Entry, common: &Common) -> Result<(), String> {
        let own = [name]
            .into_iter()
            .chain(entry.aliases.split_whitespace())
            .map(|name| (name, false));
        for (name, is_shared) in
            own.chain(entry.shadows.split_whitespace().map(|name| (name, true)))
        {
            let earlier = self
                .names
                .insert(name.to_lowercase(), (self.cmdlets.len(), is_shared));
            if earlier.is_some_and(|(index, _)| index != self.cmdlets.len()) {
                return Err(format!("{name} is described twice"));
            }
        }
        for (risk, commands) in
            Risk::ALL
                .into_iter()
                .zip([entry.safe, entry.moderate, entry.dangerous, entry.blocked])
        {
            let examples = commands.into_iter().map(|command| RuleExample {
                program: name.to_owned(),
                command,
                risk,
            });
            self.examples.extend(examples);
        }
        let mut all = parameters(&entry.parameters, &entry.plain)?;
        if let Some(role) = &entry.path {
            let table = common
                .with_path
                .iter()
                .map(|(key, words)| (key.replace("<path>", &format!("<{role}>")), words.clone()));
            all.extend(parameters(&table.collect(), "")?);
        }
        let path = entry.path.as_ref().map(|_| "Path".to_owned());
        let positional = entry.positional.or(path.clone()).unwrap_or_default();
        let piped = entry.piped.or(path);
        let is_listed = |name: &&str| all.iter().any(|parameter| parameter.names[0] == *name);
        if let Some(name) = positional
            .split_whitespace()
            .chain(piped.as_deref())
            .find(|name| !is_listed(name))
        {
            return Err(format!("the parameter {name} is not listed"));
        }
        self.cmdlets.push(Cmdlet {
            name: name.to_owned(),
            about: entry.about,
            parameters: all,
            positional: positional.split_whitespace().map(str::to_owned).collect(),
            piped,
            reads_text: entry.reads_text,
            default: entry.default,
            does: entry
                .does
                .map_or(Ok(Vec::new()), |words| actions(words.list()))?,
            output: entry.output,
            any_parameter: entry.any_parameter,
        });
        Ok(())
    }

    /// The cmdlet that `name` runs, and whether a program may have that name too.
    pub(crate) fn cmdlet(&self, name: &str) -> Option<(&Cmdlet, bool)> {
        let lower = name.to_lowercase();
        let bare = lower
            .strip_prefix("microsoft.powershell.")
            .and_then(|rest| rest.split_once('\\'));
        let (index, is_shared) = self
            .names
            .get(bare.map_or(lower.as_str(), |(_, name)| name))?;
        Some((&self.cmdlets[*index], *is_shared))
    }

    /// `type_name` is empty for a method of an object.
    pub(crate) fn method(&self, type_name: &str, name: &str) -> Option<&Method> {
        let key = format!("{}::{}", short_type(type_name), name.to_lowercase());
        self.methods
            .iter()
            .find(|(names, _)| lists(names, &key))
            .map(|(_, method)| method)
    }

    pub(crate) fn is_value_type(&self, name: &str) -> bool {
        // An array or a generic collection converts its elements, so they count as well.
        name.split(['[', ']', ','])
            .map(str::trim)
            .all(|part| part.is_empty() || lists(&self.dotnet.values, &short_type(part)))
    }

    pub(crate) fn is_pure_type(&self, name: &str) -> bool {
        lists(&self.dotnet.pure, &short_type(name))
    }

    pub(crate) fn is_pure_method(&self, name: &str) -> bool {
        lists(&self.dotnet.methods, name)
    }

    pub(crate) fn is_text_method(&self, name: &str) -> bool {
        lists(&self.dotnet.text_methods, name)
    }
}

pub(super) fn short_type(name: &str) -> String {
    let lower = name.to_lowercase();
    lower.strip_prefix("system.").unwrap_or(&lower).to_owned()
}

pub(super) fn lists(list: &str, word: &str) -> bool {
    list.split_whitespace()
        .any(|entry| entry.eq_ignore_ascii_case(word))
}

fn parameters(table: &BTreeMap<String, Words>, plain: &str) -> Result<Vec<Parameter>, String> {
    let described = table.iter().map(|(key, words)| {
        let (about, does) = words.clone().described()?;
        let (names, role) = key
            .split_once('<')
            .map_or((key.as_str(), None), |(names, role)| (names, Some(role)));
        let names = names
            .split_whitespace()
            .map(|name| name.trim_start_matches('-').to_owned())
            .collect();
        let role = role
            .map(|role| role.trim_end_matches('>').parse())
            .transpose()?;
        Ok(Parameter {
            names,
            role,
            about,
            does,
        })
    });
    let plain = plain.split_whitespace().map(|word| {
        let names = vec![word.trim_matches(['-', '=']).to_owned()];
        Ok(Parameter {
            names,
            role: word.ends_with('=').then_some(Role::Text),
            ..Parameter::default()
        })
    });
    described.chain(plain).collect()
}

fn actions(words: Vec<String>) -> Result<Vec<Action>, String> {
    words.iter().map(|word| word.parse()).collect()
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Words {
    One(String),
    Many(Vec<String>),
}

impl Words {
    fn list(self) -> Vec<String> {
        match self {
            Self::One(word) => vec![word],
            Self::Many(words) => words,
        }
    }

    fn described(self) -> Result<(String, Vec<Action>), String> {
        let mut words = self.list().into_iter();
        Ok((words.next().unwrap_or_default(), actions(words.collect())?))
    }
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Entry {
    about: String,
    aliases: String,
    shadows: String,
    path: Option<String>,
    default: Option<String>,
    positional: Option<String>,
    piped: Option<String>,
    reads_text: bool,
    output: Output,
    does: Option<Words>,
    parameters: BTreeMap<String, Words>,
    plain: String,
    any_parameter: bool,
    safe: Vec<String>,
    moderate: Vec<String>,
    dangerous: Vec<String>,
    blocked: Vec<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Common {
    every_cmdlet: BTreeMap<String, Words>,
    with_path: BTreeMap<String, Words>,
}

#[derive(Debug, Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct DotNet {
    values: String,
    pure: String,
    methods: String,
    text_methods: String,
    calls: BTreeMap<String, Words>,
}

//! Fills the placeholders of a command or an explanation.
//!
//! A value is always quoted for where it stands, and is never scanned for placeholders itself.

use crate::{
    Platform,
    files::Selection,
    matcher::Value,
    phrase::{self, Body, Slot, Term},
    quantity::{self, DAY, MINUTE},
    quote,
    source::{Recipe, Shape},
};

pub(crate) const MODIFIERS: [&str; 19] = [
    "base",
    "stem",
    "regex",
    "replacement",
    "glob",
    "days",
    "minutes",
    "seconds",
    "url",
    "host",
    "heading",
    "option",
    "repository",
    "name_filter",
    "into",
    "beside",
    "delete",
    "top",
    "content",
];

/// `<name:modifier+suffix=default>`, of which only the name is needed.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Placeholder<'a> {
    pub(crate) name: &'a str,
    pub(crate) modifier: Option<&'a str>,
    suffix: &'a str,
    pub(crate) default: Option<&'a str>,
}

pub(crate) enum Piece<'a> {
    Text(&'a str),
    /// With the quote mark that is open where it stands.
    Placeholder(Placeholder<'a>, Option<char>),
}

fn placeholder(inside: &str) -> Option<Placeholder<'_>> {
    fn cut(text: &str, mark: char) -> (&str, Option<&str>) {
        text.split_once(mark)
            .map_or((text, None), |(head, tail)| (head, Some(tail)))
    }
    let (rest, default) = cut(inside, '=');
    let (rest, suffix) = cut(rest, '+');
    let (name, modifier) = cut(rest, ':');
    let valid = !name.is_empty()
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    (valid && !inside.contains(' ')).then_some(Placeholder {
        name,
        modifier,
        suffix: suffix.unwrap_or_default(),
        default,
    })
}

pub(crate) fn pieces(template: &str) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    let (mut done, mut open, mut escaped) = (0, None, false);
    for (at, character) in template.char_indices() {
        if at < done || std::mem::take(&mut escaped) {
            continue;
        }
        match (character, open) {
            ('\\', None) => escaped = template[at + 1..].starts_with(['\'', '"']),
            ('\'' | '"', None) => open = Some(character),
            ('\'' | '"', Some(mark)) if mark == character => open = None,
            ('<', _) => {
                let inside = template[at + 1..].split_once('>').map(|(inside, _)| inside);
                if let Some((inside, found)) =
                    inside.and_then(|text| Some((text, placeholder(text)?)))
                {
                    pieces.push(Piece::Text(&template[done..at]));
                    pieces.push(Piece::Placeholder(found, open));
                    done = at + inside.len() + 2;
                }
            }
            _ => {}
        }
    }
    pieces.push(Piece::Text(&template[done..]));
    pieces
}

pub(crate) fn placeholders(template: &str) -> impl Iterator<Item = Placeholder<'_>> {
    pieces(template)
        .into_iter()
        .filter_map(|piece| match piece {
            Piece::Text(_) => None,
            Piece::Placeholder(placeholder, _) => Some(placeholder),
        })
}

/// The slots that have a default in the recipe's commands, with that default.
fn defaults(recipe: &Recipe) -> impl Iterator<Item = (&str, &str)> {
    [Platform::Gnu, Platform::MacOs, Platform::PowerShell]
        .into_iter()
        .filter_map(|platform| recipe.forms(platform).first())
        .take(1)
        .flat_map(|form| placeholders(form))
        .filter_map(|placeholder| Some((placeholder.name, placeholder.default?)))
}

/// A phrase's terms, and an optional one for each slot that has a default.
pub(crate) fn with_default_slots<'a>(phrase: &'a str, recipe: &'a Recipe) -> Vec<Term<'a>> {
    let mut terms: Vec<Term> = phrase::terms(phrase).collect();
    for (name, _) in defaults(recipe) {
        if !terms
            .iter()
            .any(|term| matches!(term.body, Body::Slot(slot) if slot.name == name))
        {
            terms.push(Term {
                body: Body::Slot(Slot::named(name)),
                optional: true,
                follows: false,
            });
        }
    }
    terms
}

/// Splits `apt? dpkg -l` into the program that it needs and the command.
fn requirement(form: &str) -> Option<(&str, &str)> {
    let (first, command) = form.split_once(' ')?;
    Some((first.strip_suffix('?')?, command))
}

/// The program that must be installed for this form to be chosen.
pub(crate) fn program(form: &str) -> &str {
    match requirement(form) {
        Some((program, _)) => program,
        None => form
            .split(' ')
            .find(|word| *word != "sudo")
            .unwrap_or_default(),
    }
}

/// What the placeholders stand for.
pub(crate) struct Filling<'a> {
    pub(crate) recipe: &'a Recipe,
    pub(crate) values: &'a [Value<'a>],
    pub(crate) selection: Option<&'a Selection>,
    pub(crate) platform: Platform,
}

impl Filling<'_> {
    fn lookup(&self, name: &str) -> Option<(Vec<String>, Shape)> {
        if let Some(value) = self.values.iter().find(|value| value.name == name) {
            return Some((value.texts.clone(), value.slot.shape));
        }
        let (_, default) = defaults(self.recipe).find(|(slot, _)| *slot == name)?;
        let shape = if default.starts_with(['~', '.']) {
            Shape::Path
        } else {
            Shape::Name
        };
        Some((vec![default.to_owned()], shape))
    }

    /// `None` when a value is missing, or cannot be written where it stands.
    pub(crate) fn command(&self, form: &str) -> Option<String> {
        let form = requirement(form).map_or(form, |(_, command)| command);
        let platform = self.platform;
        let powershell = platform == Platform::PowerShell;
        let form = if powershell {
            without_and(form)
        } else {
            form.to_owned()
        };
        let mut command = String::new();
        for piece in pieces(&form) {
            let (placeholder, open) = match piece {
                Piece::Text(text) => {
                    command.push_str(text);
                    continue;
                }
                Piece::Placeholder(placeholder, open) => (placeholder, open),
            };
            if placeholder.name == "files" {
                let has_action = [" -exec", " -print"]
                    .iter()
                    .any(|action| form.contains(action));
                command.push_str(&self.selection?.command(
                    platform,
                    placeholder.modifier,
                    has_action,
                )?);
                continue;
            }
            let (texts, shape) = self.lookup(placeholder.name)?;
            if placeholder.modifier == Some("option") {
                match texts.first().filter(|text| !text.is_empty()) {
                    Some(text) => command.push_str(&format!(
                        "--{} {}",
                        placeholder.name,
                        quote::word(text, platform)
                    )),
                    None => command.truncate(command.trim_end().len()),
                }
                continue;
            }
            let write = |text: &String| {
                let text = match placeholder.modifier {
                    Some("beside") => self.beside(text),
                    _ => modified(text, &placeholder, platform)?,
                };
                match open {
                    Some('\'') => Some(quote::inside_quotes(&text, platform)),
                    Some(_) => None,
                    None if shape.is_path() => Some(quote::path(&text, platform)),
                    None => Some(quote::word(&text, platform)),
                }
            };
            let words = texts.iter().map(write).collect::<Option<Vec<_>>>()?;
            let cmdlet_list =
                powershell && (command.ends_with("Path ") || command.ends_with("-Name "));
            command.push_str(&words.join(if cmdlet_list { ", " } else { " " }));
        }
        Some(command.trim_end().to_owned())
    }

    /// A new name stays in the folder of the `path` that is being renamed.
    fn beside(&self, name: &str) -> String {
        let (paths, _) = self.lookup("path").unwrap_or_default();
        let parent = paths
            .first()
            .and_then(|path| path.trim_end_matches(['/', '\\']).rsplit_once(['/', '\\']));
        match parent {
            Some((parent, _)) if !name.contains(['/', '\\']) => format!("{parent}/{name}"),
            Some(_) | None => name.to_owned(),
        }
    }

    /// The recipe's note, or else its title, as a sentence.
    pub(crate) fn explanation(&self) -> String {
        let recipe = self.recipe;
        let mut sentence = String::new();
        for piece in pieces(if recipe.note.is_empty() {
            &recipe.title
        } else {
            &recipe.note
        }) {
            match piece {
                Piece::Text(text) => sentence.push_str(text),
                Piece::Placeholder(placeholder, _) => {
                    sentence.push_str(&self.describe(placeholder.name))
                }
            }
        }
        if !sentence.ends_with('.') {
            sentence.push('.');
        }
        sentence
    }

    fn describe(&self, name: &str) -> String {
        if let Some(selection) = self.selection.filter(|_| name == "files") {
            return selection.to_string();
        }
        match self.lookup(name) {
            Some((texts, Shape::Duration)) => {
                quantity::describe_duration(texts[0].parse().unwrap_or(0))
            }
            Some((texts, _)) if texts == ["."] => "this folder".to_owned(),
            Some((texts, _)) => texts.join(", "),
            None => String::new(),
        }
    }
}

/// Windows PowerShell 5.1 has no `&&`.
fn without_and(form: &str) -> String {
    match form.split_once(" && ") {
        Some((first, rest)) => format!("{first}; if ($?) {{ {} }}", without_and(rest)),
        None => form.to_owned(),
    }
}

fn modified(text: &str, placeholder: &Placeholder, platform: Platform) -> Option<String> {
    let powershell = platform == Platform::PowerShell;
    let trimmed = text.trim_end_matches(['/', '\\']);
    let base = trimmed.rsplit(['/', '\\']).next().unwrap_or(trimmed);
    let seconds = || text.parse::<u64>().ok();
    let whole = |unit: u64| {
        seconds()
            .filter(|s| s.is_multiple_of(unit))
            .map(|s| (s / unit).to_string())
    };
    let value = match placeholder.modifier {
        None if placeholder.suffix.is_empty() => text.to_owned(),
        None => trimmed.to_owned(),
        Some("base") if matches!(base, "" | "." | ".." | "~" | "$HOME") => "archive".to_owned(),
        Some("base") => base.to_owned(),
        Some("stem") => text
            .rsplit_once('.')
            .filter(|(stem, _)| !stem.is_empty())
            .map_or(text, |(stem, _)| stem)
            .to_owned(),
        Some("regex") if powershell => quote::escape(text, r"\.*+?()[]{}^$|", '\\'),
        Some("regex") => quote::escape(text, r"\/.*[]^$", '\\'),
        Some("replacement") if powershell => text.replace('$', "$$"),
        Some("replacement") => quote::escape(text, r"\/&", '\\'),
        Some("glob") if powershell => quote::escape(text, "`[]", '`'),
        Some("glob") => quote::escape(text, r"\[]", '\\'),
        Some("heading") => (text.parse::<u64>().ok()? + 1).to_string(),
        // With the slash, a missing folder is an error instead of the file's new name.
        Some("into") if !base.contains('.') => format!("{trimmed}/"),
        Some("into") => text.to_owned(),
        Some("repository") if text.contains(':') => text.to_owned(),
        Some("repository") => format!("https://{text}"),
        Some("name_filter") => format!("name={text}"),
        Some("days") => whole(DAY)?,
        Some("minutes") => whole(MINUTE)?,
        Some("seconds") => whole(1)?,
        Some("url") if text.contains("://") => text.to_owned(),
        Some("url")
            if text.starts_with(|c: char| c.is_ascii_digit()) || text.starts_with("localhost") =>
        {
            format!("http://{text}")
        }
        Some("url") => format!("https://{text}"),
        Some("host") => {
            let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
            rest.split('/')
                .next()
                .filter(|host| !host.contains(':') && !host.starts_with('-'))?
                .to_owned()
        }
        Some(_) => return None,
    };
    let repeated = placeholder.suffix.starts_with('.')
        && placeholder.modifier.is_none()
        && value.ends_with(placeholder.suffix)
        && placeholder.suffix != ".bak";
    Some(if repeated {
        value
    } else {
        value + placeholder.suffix
    })
}

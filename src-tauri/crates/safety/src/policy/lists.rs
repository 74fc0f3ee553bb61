//! Matches one parsed command against the allow, deny and only lists.
//!
//! Doubt always goes against the command: `deny` matches whatever could be the entry, in any
//! spelling, while `allow` and `only` match only what certainly is.

use crate::arg::{self, Arg};
use crate::rules::{Matched, Rules, wildcard};
use crate::{Span, paths};

/// A command as the lists see it.
pub(crate) struct Listed<'c> {
    /// The program as it was written, with its folder if it had one.
    pub(crate) spelled: &'c str,
    pub(crate) name: &'c str,
    pub(crate) words: &'c [Arg],
    /// The words sorted by the program's rule, if it has one.
    pub(crate) matched: Option<&'c Matched<'c>>,
    /// The program is the one that its name promises.
    pub(crate) trusted: bool,
}

impl Listed<'_> {
    /// Whether the command certainly starts with `entry`.
    pub(crate) fn starts_with(&self, entry: &str) -> bool {
        let entry = split(entry);
        let Some((program, wanted)) = entry.split_first() else {
            return false;
        };
        let same_program = if program.text.contains('/') {
            program.text == self.spelled
        } else {
            self.trusted && program.text == self.name
        };
        let leads = |words: &[Arg]| {
            let fits = |(wanted, word): (&Arg, &Arg)| {
                !word.has_hole() && wildcard(&wanted.text, &word.shown())
            };
            wanted.len() <= words.len() && wanted.iter().zip(words).all(fits)
        };
        // Flags before the subcommand may be skipped only if they can do nothing themselves.
        let after_flags = self
            .matched
            .filter(|matched| !matched.subcommands.is_empty())
            .and_then(|matched| {
                let first = &matched.subcommands[0].0;
                let at = self.words.iter().position(|word| word == first)?;
                let mut early = matched.flags.iter().filter(|given| {
                    self.words[..at]
                        .iter()
                        .any(|word| word.span == given.word.span)
                });
                let inert = early.all(|given| {
                    given.flag.is_some_and(|flag| {
                        flag.does.is_empty() && flag.values.iter().all(|role| role.only_reads())
                    }) && !given.is("-c")
                });
                inert.then(|| &self.words[at..])
            });
        same_program && (leads(self.words) || after_flags.is_some_and(leads))
    }

    /// Whether the command could be `entry`, however it is spelled.
    pub(crate) fn could_be(&self, entry: &str, rules: &Rules) -> bool {
        let entry = split(entry);
        let Some((program, wanted)) = entry.split_first() else {
            return false;
        };
        if !wildcard(
            &paths::file_name(&program.text).to_lowercase(),
            &self.name.to_lowercase(),
        ) {
            return false;
        }
        let parsed = self.matched.zip(
            rules
                .get(self.name)
                .map(|rule| Matched::new(rules, rule, wanted)),
        );
        let Some((own, entry)) = parsed else {
            let (flags, plain): (Vec<&Arg>, Vec<&Arg>) =
                wanted.iter().partition(|word| word.text.starts_with('-'));
            return flags
                .iter()
                .all(|flag| self.words.iter().any(|word| could_equal(flag, word)))
                && in_order(plain, self.words);
        };
        let open =
            own.unknown_subcommand.is_some() || own.flags.iter().any(|given| !given.understood);
        let same_subcommand = has_subcommands(own, &entry)
            || (open
                && in_order(
                    entry.subcommands.iter().map(|(word, ..)| word).collect(),
                    self.words,
                ));
        let may_hide_flags = own.operands[..own.exposed].iter().any(Arg::has_hole);
        let has_flags = entry.flags.iter().all(|wanted| {
            let spelling = wanted
                .flag
                .and_then(|flag| flag.spellings.first())
                .unwrap_or(&wanted.word.text);
            let mut given = own
                .flags
                .iter()
                .filter(|given| given.is(spelling) || given.word.has_hole());
            may_hide_flags
                || given.any(|given| {
                    wanted
                        .values
                        .iter()
                        .zip(&given.values)
                        .all(|(wanted, value)| could_equal(wanted, value))
                })
        });
        same_subcommand && has_flags && in_order(entry.operands.iter().collect(), self.words)
    }

    /// The entry that "always allow this" should add: narrow enough to mean the same job.
    pub(crate) fn prefix(&self) -> Option<String> {
        let program = if self.trusted {
            self.name
        } else {
            self.spelled
        };
        let subcommands = self.matched.map_or(0, |matched| matched.subcommands.len());
        let picks_code = self.matched.is_some_and(|matched| {
            matches!(matched.path().last(), Some(&("run" | "exec" | "x" | "dlx")))
        });
        let leading = self
            .words
            .iter()
            .take_while(|word| !word.text.starts_with('-'))
            .count();
        let wanted = subcommands + usize::from(picks_code);
        let kept = if subcommands > 0 && leading >= wanted {
            wanted
        } else {
            self.words.len()
        };
        let words: Option<Vec<String>> = self.words[..kept]
            .iter()
            .map(|word| quote(word.literal()?))
            .collect();
        let prefix = [vec![quote(program)?], words?].concat().join(" ");
        (prefix.len() <= 200 && self.starts_with(&prefix)).then_some(prefix)
    }
}

/// Names that programs use for one and the same subcommand.
const SYNONYMS: &[&[&str]] = &[
    &[
        "rm",
        "rmi",
        "remove",
        "delete",
        "del",
        "uninstall",
        "unlink",
        "erase",
        "purge",
        "r",
        "un",
    ],
    &["install", "i", "add", "in"],
    &["ls", "list", "ps"],
    &["upgrade", "update", "up"],
    &["exec", "x"],
];

/// Whether `own` has the subcommands of `entry`, by those names or by others for the same thing:
/// `npm i` for `npm install`, `docker container rm` for `docker rm`.
fn has_subcommands(own: &Matched<'_>, entry: &Matched<'_>) -> bool {
    let alike = |a: &str, b: &str| {
        a.starts_with(b)
            || b.starts_with(a)
            || SYNONYMS
                .iter()
                .any(|names| names.contains(&a) && names.contains(&b))
    };
    let mut steps = own.subcommands.iter().zip(&entry.subcommands);
    let step_by_step = own.subcommands.len() >= entry.subcommands.len()
        && steps.all(|((a, own), (b, wanted))| {
            a.text == b.text
                || (std::ptr::eq(*own, *wanted) && !own.is_pattern && alike(&a.text, &b.text))
        });
    let last_words = own.path().last().copied().zip(entry.path().last().copied());
    step_by_step
        || last_words.is_some_and(|(a, b)| std::ptr::eq(own.rule(), entry.rule()) && alike(a, b))
}

fn could_equal(wanted: &Arg, word: &Arg) -> bool {
    let same_path = || {
        wanted.text.contains('/') && paths::normalize(&wanted.text) == paths::normalize(&word.text)
    };
    word.has_hole()
        || wildcard(&wanted.text, &word.shown())
        || paths::could_be(&word.text, &wanted.text)
        || same_path()
}

fn in_order(wanted: Vec<&Arg>, words: &[Arg]) -> bool {
    let mut rest = words.iter();
    words
        .iter()
        .any(|word| word.splits && arg::has_hole(&word.text))
        || wanted
            .into_iter()
            .all(|wanted| rest.any(|word| could_equal(wanted, word)))
}

fn quote(word: &str) -> Option<String> {
    let plain = !word.is_empty() && !word.contains([' ', '\t', '"']);
    (!word.contains(['\'', '*', '\n'])).then(|| {
        if plain {
            word.to_owned()
        } else {
            format!("'{word}'")
        }
    })
}

/// The words of an entry. Quotes group, and a final `*` adds nothing to a prefix.
fn split(entry: &str) -> Vec<Arg> {
    let mut words = Vec::new();
    let mut rest = entry.trim().trim_end_matches(" *").trim_end_matches(":*");
    while let Some(first) = rest.chars().next() {
        let (word, tail) = match first {
            '\'' | '"' => rest[1..].split_once(first).unwrap_or((&rest[1..], "")),
            _ => rest.split_once(char::is_whitespace).unwrap_or((rest, "")),
        };
        words.push(Arg::new(word, Span::default()));
        rest = tail.trim_start();
    }
    words
}

//! The words that zsh reads in another way than bash. One that is not modelled is not understood.

use std::rc::Rc;

use super::tree::{Part, Word};
use crate::analysis::{Analysis, Call};
use crate::arg::{self, Arg};
use crate::findings::{Selection, Shape, Taint};
use crate::{Dialect, FindFilter, paths};

impl Analysis<'_> {
    /// Zsh puts the path of the program in place of `=rm`.
    pub(super) fn zsh_program_path(&mut self, word: &Word) -> Option<Arg> {
        let name = word
            .bare()?
            .strip_prefix('=')
            .filter(|_| self.dialect == Dialect::Zsh)?;
        self.rules.get(name)?;
        self.check_zsh_forms(word);
        Some(Arg::new(format!("/usr/bin/{name}"), word.span))
    }

    /// Zsh evaluates the numbers that some builtins take as arithmetic, which can run code.
    pub(crate) fn evaluate_zsh_numbers(&mut self, call: Call<'_>) {
        if self.dialect != Dialect::Zsh {
            return;
        }
        let mut before = "";
        for word in call.words {
            let is_number = match call.name {
                "exit" | "return" | "break" | "continue" | "shift" => true,
                "test" | "[" => before == "-t" && word.text != "]",
                "read" => {
                    (before.starts_with('-') && before.ends_with(['t', 'k', 'u']))
                        || (word.text.starts_with('-') && word.text.contains('['))
                }
                _ => return,
            };
            if is_number {
                self.evaluate(&word.text, word.span);
            }
            before = &word.text;
        }
    }

    /// Makes a glob with `**/` the search that it is: at any depth, leaving out what is hidden.
    pub(super) fn search_with_glob(&mut self, word: &mut Arg) {
        let any_depth = format!("{0}{0}/", arg::glob('*'));
        let Some((folder, rest)) = word.text.split_once(&any_depth) else {
            return;
        };
        // `***/` follows links too, so it can lead anywhere, as `..` can.
        if word.has_hole()
            || folder.ends_with(arg::glob('*'))
            || paths::parts(rest).any(|part| part == "..")
        {
            word.text = self.found.holes.derived(&word.text).to_string();
            word.splits = true;
            return;
        }
        if !folder.is_empty() && !folder.ends_with('/') {
            return;
        }
        let name = paths::file_name(rest);
        let is_measurable = !rest.contains('/')
            && !rest.is_empty()
            && !name.starts_with('.')
            && !arg::has_glob(folder);
        let filter = is_measurable.then(|| FindFilter {
            start: ".".to_owned(),
            expression: [
                "-mindepth",
                "1",
                "-name",
                ".*",
                "-prune",
                "-o",
                "-name",
                &paths::glob_pattern(name),
                "-print",
            ]
            .map(str::to_owned)
            .into(),
        });
        // A folder that is named on the way down can be a store of secrets.
        if rest.contains('/') {
            let named = format!("{folder}{rest}");
            let path = self.locate(&named);
            if self.found.landmarks.secrecy(&path, false) > paths::Secrecy::None {
                word.text = named;
                return;
            }
        }
        let narrowed = !rest.is_empty() && !paths::is_all_wild(name);
        let selection = Selection {
            roots: vec![(
                self.locate(if folder.is_empty() { "." } else { folder }),
                filter,
            )],
            narrowed,
            names: narrowed.then(|| name.to_owned()).into_iter().collect(),
            only_empty: false,
            bare: folder.is_empty(),
        };
        word.text = self.unknown(Shape::Found(Rc::new(selection)), Taint::default());
        word.splits = true;
    }

    pub(super) fn check_zsh_forms(&mut self, word: &Word) {
        let unquoted = |part: &Part| {
            if let Part::Text {
                text,
                quoted: false,
            } = part
            {
                Some(text.clone())
            } else {
                None
            }
        };
        let command_path = word.parts.first().and_then(unquoted).is_some_and(|text| {
            text.len() > 1 && text.starts_with('=') && !text.starts_with("=~") && text != "=="
        });
        let qualifier = word.parts.iter().filter_map(unquoted).any(|text| {
            text.contains('(')
                || ["$~", "$=", "$^", "$+"]
                    .iter()
                    .any(|form| text.contains(form))
        });
        let modified = word.parts.windows(2).any(|pair| {
            let is_suffix = |text: &str| {
                text.starts_with('[')
                    || text.strip_prefix(':').is_some_and(|rest| {
                        rest.starts_with([
                            'a', 'A', 'c', 'e', 'h', 'l', 'P', 'r', 's', 't', 'u', 'g',
                        ])
                    })
            };
            matches!(pair, [Part::Parameter { .. }, Part::Text { text, .. }] if is_suffix(text))
        });
        if command_path || qualifier || modified {
            self.found.hidden_code(
                "Uses syntax that only zsh has, which is not understood",
                word.span,
            );
        }
    }
}

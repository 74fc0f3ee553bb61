//! Reads the filters on a file's name and extension.

use super::{Filter, Kind, Test, reader::Reader};
use crate::{
    lexicon::entries,
    slot::shape::{self, Look},
    source::Shape,
};

fn named(patterns: Vec<String>, any_case: bool) -> Filter {
    Filter::Test(Test::Name { patterns, any_case })
}

impl Reader<'_, '_> {
    /// One extension or family of them, and whether it names files with no noun after it.
    fn one_extension(&self, at: usize) -> Option<(Vec<String>, bool, usize)> {
        let request = self.request;
        let token = request.tokens.get(at)?;
        let lexicon = request.lexicon;
        let pattern = |extension: &str| format!("*.{extension}");
        if let Some(extension) = token
            .text
            .strip_prefix("*.")
            .filter(|rest| !rest.contains('/'))
        {
            return Some((vec![pattern(extension)], true, at + 1));
        }
        if let Some(extension) = token.text.strip_prefix('.') {
            let short =
                (1..=4).contains(&extension.len()) && extension.chars().all(char::is_alphanumeric);
            let named = request.is(at, "@file_name|@folder_name");
            let valid = shape::is_extension(lexicon, extension) || short && !named;
            return valid.then(|| (vec![pattern(extension)], true, at + 1));
        }
        for kind in lexicon.kinds.values() {
            let alone = request.end_of(at, &kind.alone);
            if let Some(end) = alone.or_else(|| request.end_of(at, &kind.before)) {
                return Some((
                    entries(&kind.extensions)
                        .map(pattern)
                        .chain(entries(&kind.names).map(str::to_owned))
                        .collect(),
                    alone.is_some(),
                    end,
                ));
            }
        }
        let word = request.word(at);
        // "old files" and "my keys" are not about extensions.
        if request.is(at, "@descriptive|@folder_name|out|key|lock|map|class")
            && !request.is(at, "log")
        {
            return None;
        }
        if shape::is_extension(lexicon, word) {
            return Some((vec![pattern(word)], !request.is_known(at), at + 1));
        }
        let singular = word
            .strip_suffix('s')
            .filter(|word| word.len() > 2 && shape::is_extension(lexicon, word))?;
        Some((vec![pattern(singular)], true, at + 1))
    }

    /// "jpg, png and gif".
    pub(super) fn extensions(&self, at: usize) -> Option<(Vec<String>, bool, usize)> {
        let (mut patterns, mut alone, mut end) = self.one_extension(at)?;
        loop {
            let joined = self
                .request
                .take(self.request.skip(end, "files"), "and|or|&");
            let next = joined.or(self.request.tokens[end - 1].pause.then_some(end));
            let Some((more, more_alone, more_end)) = next.and_then(|next| self.one_extension(next))
            else {
                return Some((patterns, alone, end));
            };
            patterns.extend(more);
            (alone, end) = (more_alone, more_end);
        }
    }

    pub(super) fn extension(&mut self) {
        let request = self.request;
        let introduced = self.after("@extension_is");
        let at = introduced
            .or_else(|| self.after("with|having"))
            .map_or(self.start, |at| request.skip_articles(at));
        let Some((patterns, alone, end)) = self.extensions(at) else {
            return;
        };
        let trailing = request.end_of(end, "extension|file_extension|suffix|ending|format");
        let noun = request.end_of(end, "@file_noun");
        let mut filters = vec![Filter::Kind(Kind::File), named(patterns, true)];
        if introduced.is_some() || trailing.is_some() {
            self.add(trailing.unwrap_or(end), 2, filters);
        } else if at == self.start && (alone || noun.is_some()) {
            let end = noun.unwrap_or(end);
            let last = request.word(end - 1);
            if !last.ends_with('s') && !last.starts_with('*') && !request.tokens[end - 1].quoted {
                filters.push(Filter::Singular);
            }
            if noun.is_none() && request.is(at, "log|image|backup|archive|document|script") {
                filters.push(Filter::Vague);
            }
            self.add(end, 2, filters);
        }
    }

    /// A piece of a file name at `at`.
    fn fragment(&self, at: usize) -> Option<(String, usize)> {
        let request = self.request;
        let at = request
            .take(at, "word|letter|text|string|prefix")
            .unwrap_or(at);
        let token = request.tokens.get(at)?;
        let function_word =
            token.text.len() > 1 && request.is(at, "@article|@preposition|@linking|@called");
        let unusable = token.text.is_empty() || token.text.contains(['/', '\\', '[']);
        let vague = request.is(
            at,
            "space|number|digit|uppercase|lowercase|capital|date|dot|underscore|dash|special",
        );
        (!function_word && !unusable && !vague).then(|| (token.text.clone(), at + 1))
    }

    pub(super) fn name(&mut self) {
        let request = self.request;
        let shapes = [
            ("@called|matching|matches|match", "", ""),
            ("@name_contains", "*", "*"),
            ("@starts_with", "", "*"),
            ("@ends_with", "*", ""),
        ];
        for (list, before, behind) in shapes {
            if let Some((text, end)) = self.after(list).and_then(|at| self.fragment(at)) {
                // A bare word after "ending in" or "named" rarely includes the extension.
                let mut patterns = vec![format!("{before}{text}{behind}")];
                if behind.is_empty() && !text.contains(['.', '*']) {
                    patterns.push(format!("{before}{text}.*"));
                }
                self.add(end, 3, vec![named(patterns, true)]);
            }
        }
        if let Some((text, end)) = self
            .after("with|@containing|have|has")
            .and_then(|at| self.fragment(at))
            && let Some(end) = request.take(end, "@in_name")
        {
            self.add(end, 2, vec![named(vec![format!("*{text}*")], true)]);
        }
        if let Some(end) = self
            .after("with_spaces|@containing_spaces")
            .and_then(|at| request.take(at, "@in_name"))
        {
            self.add(end, 2, vec![named(vec!["* *".to_owned()], false)]);
        }
        let at = self.start;
        let token = &request.tokens[at];
        if token.text.contains('*') && !token.text.contains('[') {
            let (folder, pattern) = token.text.rsplit_once('/').unwrap_or(("", &token.text));
            let mut filters = vec![
                Filter::Kind(Kind::File),
                named(vec![pattern.to_owned()], false),
            ];
            if !folder.is_empty() {
                filters.extend([Filter::Place(folder.to_owned()), Filter::Recursive(false)]);
            }
            if !shape::is_glob(folder)
                && !token.text.starts_with("/*")
                && !folder.starts_with('$')
                && !pattern.is_empty()
            {
                self.add(at + 1, 3, filters);
            }
            return;
        }
        if token.text.contains(['/', '\\', '[', '?'])
            || token.text.trim_matches(['.', '~']).is_empty()
        {
            return;
        }
        let name = || named(vec![token.text.clone()], false);
        let plural = |list| {
            request
                .end_of(at + 1, list)
                .filter(|end| request.is_inflected(end - 1))
        };
        let every = request.start_of(at, "@all|all_the|all_of_the").is_some();
        let is_file = shape::look(request.lexicon, Shape::File, &token.text) == Look::Plain;
        let generated = request.is(at, "node_modules|__pycache__");
        if is_file && self.one_extension(at).is_none() {
            if let Some(end) = plural("@file").or(every.then_some(at + 1)) {
                self.add(end, 3, vec![Filter::Kind(Kind::File), name()]);
            }
        } else if (token.quoted || request.is(at, "@folder_name") || generated)
            && let Some(end) = plural("@folder")
                .or((every && (generated || request.is(at + 1, "@folder"))).then_some(at + 1))
        {
            self.add(end, 3, vec![Filter::Kind(Kind::Folder), name()]);
        }
    }
}

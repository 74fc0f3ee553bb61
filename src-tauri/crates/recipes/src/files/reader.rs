//! Finds every stretch of a request that can be read as a file filter.

use super::{Filter, Kind, Span, Test, age};
use crate::{
    quantity,
    request::Request,
    slot::{
        self, Candidate,
        shape::{self, Look},
    },
    source::Shape,
};

pub(crate) fn read(request: &Request) -> Vec<Span> {
    let of_type = |name: &str| match request.lexicon.types.get(name) {
        Some(slot) => slot::candidates(request, slot),
        None => Vec::new(),
    };
    let mut reader = Reader {
        request,
        places: of_type("place"),
        texts: of_type("text"),
        start: 0,
        spans: Vec::new(),
    };
    for start in 0..request.len() {
        reader.start = start;
        reader.kind();
        reader.extension();
        reader.name();
        reader.place();
        reader.size();
        reader.contents();
        reader.exclusion();
        reader.attributes();
        if let Some((test, end)) = age::read(request, start) {
            reader.test(end, test);
        }
    }
    // "and" joins two conditions, but never two kinds of file or two tasks.
    let joined: Vec<Span> = (reader.spans.iter())
        .filter(|span| span.start > 0 && is_condition(span))
        .filter_map(|span| {
            let joins = |at: &usize| {
                request.is(*at, "and|but") && request.skip(at + 1, "@linking") >= span.start
            };
            Some(Span {
                start: (0..span.start).find(joins)?,
                ..span.clone()
            })
        })
        .collect();
    reader.spans.extend(joined);
    reader.spans
}

fn is_condition(span: &Span) -> bool {
    !span
        .filters
        .iter()
        .any(|filter| matches!(filter, Filter::Kind(_) | Filter::Place(_) | Filter::Every))
}

pub(super) struct Reader<'r, 'a> {
    pub(super) request: &'r Request<'a>,
    places: Vec<Candidate>,
    texts: Vec<Candidate>,
    pub(super) start: usize,
    spans: Vec<Span>,
}

impl Reader<'_, '_> {
    pub(super) fn add(&mut self, end: usize, cost: u32, filters: Vec<Filter>) {
        self.spans.push(Span {
            start: self.start,
            end,
            cost,
            filters,
        });
    }

    fn test(&mut self, end: usize, test: Test) {
        self.add(end, 2, vec![Filter::Test(test)]);
    }

    pub(super) fn after(&self, list: &'static str) -> Option<usize> {
        self.request.end_of(self.start, list)
    }

    fn kind(&mut self) {
        let kinds = [
            ("@file", Kind::File),
            ("@folder|subfolder|subdirectory|subdir", Kind::Folder),
            ("@symlink", Kind::Link),
            ("@everything", Kind::Any),
        ];
        for (list, kind) in kinds {
            if let Some(end) = self.after(list) {
                let mut filters = vec![Filter::Kind(kind)];
                if kind != Kind::Any && !self.request.is_inflected(end - 1) {
                    filters.push(Filter::Singular);
                }
                self.add(end, 1, filters);
            }
        }
        // "what changed today"
        if let Some(end) = self.after("what")
            && self
                .request
                .is(self.request.skip(end, "@linking|got"), "@modified")
        {
            self.add(end, 4, vec![Filter::Kind(Kind::File)]);
        }
        if let Some(end) = self.after("@modified") {
            self.add(end, 3, vec![Filter::Dated]);
        }
        if let Some(end) = self.after("@all") {
            self.add(end, 1, vec![Filter::Every]);
        }
    }

    fn place(&mut self) {
        let request = self.request;
        let introduced = self.after("@in|of");
        let from = introduced.unwrap_or(self.start);
        let reach = from..=request.skip_articles(from);
        let below = self
            .after("under|below|beneath|throughout|across")
            .is_some();
        let found: Vec<Candidate> = (self.places.iter())
            .filter(|place| reach.contains(&place.start))
            .filter(|place| {
                introduced.is_some() || !place.loose && (place.values[0].contains(['/', '~', '.']))
            })
            .cloned()
            .collect();
        for place in found {
            let mut filters = vec![Filter::Place(place.values[0].clone())];
            if below || request.is(place.end - 1, "project|repo|repository|codebase|tree") {
                filters.push(Filter::Recursive(true));
            }
            self.add(
                place.end,
                place.cost + u32::from(introduced.is_none()),
                filters,
            );
        }
        if let Some(end) = introduced
            .and_then(|at| request.take(at, "@machine|@whole_disk"))
            .or_else(|| self.after("everywhere|system_wide"))
        {
            self.add(
                end,
                2,
                vec![Filter::Place("/".to_owned()), Filter::Recursive(true)],
            );
        }
        for (list, recursive) in [("@recursively", true), ("@top_level", false)] {
            if let Some(end) = self.after(list) {
                self.add(end, 1, vec![Filter::Recursive(recursive)]);
            }
        }
        if let Some((depth, end)) = self
            .after("up_to|at_most|max|max_depth|depth|maxdepth")
            .and_then(|at| quantity::number(request, at))
        {
            let levels = request.end_of(end, "level|level_deep|level_down");
            if let Some(end) = levels.or(self.after("max_depth|depth|maxdepth").map(|_| end)) {
                self.add(end, 2, vec![Filter::Depth(depth)]);
            }
        }
    }

    fn size(&mut self) {
        let request = self.request;
        let at = request.skip(self.start, "size|sized|whose_size_is|with_size|of_size");
        let sized = |list| {
            request
                .end_of(at, list)
                .and_then(|next| quantity::size(request, next))
        };
        let bare = quantity::size(request, at);
        let signed = |signs: &[char]| bare.filter(|_| request.word(at).starts_with(signs));
        let or = |list| bare.and_then(|(bytes, end)| Some((bytes, request.end_of(end, list)?)));
        let done = |end| request.skip(end, "in_size|each");
        if let Some((bytes, end)) = sized("@over|@larger")
            .or(signed(&['>', '+']))
            .or_else(|| or("or_more|or_larger|or_bigger|and_up|plus"))
        {
            self.test(done(end), Test::Larger(bytes));
        }
        if let Some((bytes, end)) = sized("@under|@smaller")
            .or(signed(&['<']))
            .or_else(|| or("or_less|or_smaller"))
        {
            self.test(done(end), Test::Smaller(bytes));
        }
        if let Some((low, end)) = sized("between")
            && let Some((high, end)) = request
                .end_of(end, "and")
                .and_then(|next| quantity::size(request, next))
        {
            self.add(
                done(end),
                2,
                vec![
                    Filter::Test(Test::Larger(low)),
                    Filter::Test(Test::Smaller(high)),
                ],
            );
        }
    }

    fn contents(&mut self) {
        let request = self.request;
        let negated = self.after("not|do_not|does_not");
        let plain = request.end_of(negated.unwrap_or(self.start), "@containing");
        // "with" says too little for a bare word: "files with errors".
        let Some(at) = plain.or_else(|| self.after("with|without|have|has")) else {
            return;
        };
        let lacks = negated.is_some() || request.word(self.start) == "without";
        let reach = at..=request.skip_articles(at);
        for text in self
            .texts
            .clone()
            .into_iter()
            .filter(|text| reach.contains(&text.start))
        {
            let inside = request.take(
                text.end,
                "in_them|inside|inside_them|in_it|in_content|in_their_content",
            );
            if plain.is_some() || !text.loose || inside.is_some() {
                let value = text.values[0].clone();
                let test = if lacks {
                    Test::Lacks(value)
                } else {
                    Test::Contains(value)
                };
                self.add(
                    inside.unwrap_or(text.end),
                    text.cost,
                    vec![Filter::Test(test)],
                );
            }
        }
    }

    fn exclusion(&mut self) {
        let request = self.request;
        let Some(mut at) = self.after("@except") else {
            return;
        };
        let mut filters = Vec::new();
        loop {
            at = request
                .skip_articles(request.skip(at, "for|in|inside|under|those|one|anything|any"));
            let Some(token) = request.tokens.get(at) else {
                return;
            };
            let name = token.text.trim_start_matches("./").trim_end_matches('/');
            let folder = request.end_of(at + 1, "@folder");
            let (test, end) = if let Some(end) =
                request.end_of(at, "hidden_file|hidden|hidden_one|dotfile")
            {
                (Test::Outside(".*".to_owned()), end)
            } else if let Some((patterns, _, end)) = self
                .extensions(at)
                .filter(|_| folder.is_none() && !request.is(at, "@folder_name"))
            {
                let noun = request.end_of(end, "@file_noun|one");
                // With no noun, "except config" may name a type or a folder, so both are spared.
                let bare =
                    (at..end).filter(|word| noun.is_none() && !request.is(*word, "and|or|&"));
                let names = bare.map(|word| &request.tokens[word].text);
                let names = names.filter(|name| name.chars().all(char::is_alphanumeric));
                filters.extend(names.map(|name| Filter::Test(Test::Outside(name.to_string()))));
                (Test::NotName(patterns), noun.unwrap_or(end))
            } else if name.trim_matches('.').is_empty() || name.contains(['[', '\\', '/', '~', '$'])
            {
                return;
            } else if shape::is_glob(name)
                || shape::look(request.lexicon, Shape::File, name) == Look::Plain
            {
                (Test::NotName(vec![name.to_owned()]), at + 1)
            } else if token.quoted
                || token.text.ends_with('/')
                || request.is(at, "@folder_name")
                || folder.is_some() && slot::can_name(request, at)
            {
                (Test::Outside(name.to_owned()), folder.unwrap_or(at + 1))
            } else {
                return;
            };
            filters.push(Filter::Test(test));
            self.add(end, 2, filters.clone());
            match request.end_of(end, "and|or") {
                Some(next) => at = next,
                None if request.tokens[end - 1].pause => at = end,
                None => return,
            }
        }
    }

    fn attributes(&mut self) {
        let request = self.request;
        let attributes = [
            ("hidden|dot", Test::Hidden),
            ("@empty", Test::Empty),
            ("executable", Test::Executable),
            (
                "world_writable|writable_by_everyone|writable_by_anyone",
                Test::WorldWritable,
            ),
            ("broken|dangling|dead", Test::Broken),
        ];
        // "search for empty in the python files" looks for a word.
        let is_sought = request.start_of(self.start, "for|grep").is_some();
        for (list, test) in attributes {
            if let Some(end) = self.after(list)
                && !(is_sought && request.is(end, "@in"))
            {
                self.test(end, test);
            }
        }
        for (list, test) in [
            ("dotfiles", Test::Hidden),
            ("executables", Test::Executable),
        ] {
            if let Some(end) = self.after(list) {
                self.add(end, 1, vec![Filter::Kind(Kind::File), Filter::Test(test)]);
            }
        }
        if let Some(at) = self
            .after("owned_by|belonging_to|belong_to")
            .map(|at| request.skip(at, "user"))
            && let Some(token) = request.tokens.get(at)
            && (slot::can_name(request, at) || token.word == "nobody")
            && shape::look(request.lexicon, Shape::Name, &token.text) != Look::Wrong
        {
            self.test(at + 1, Test::Owner(token.text.clone()));
        }
        let octal = |at: usize| {
            let word = request.word(at);
            (word.len() == 3 && word.chars().all(|c| c.is_digit(8)))
                .then(|| Test::Mode(word.to_owned()))
        };
        if let Some(at) = self.after("with_permission|with_mode|with_perm")
            && let Some(test) = octal(at)
        {
            self.test(at + 1, test);
        }
        if let Some(at) = self.after("with|have")
            && let (Some(test), Some(end)) = (octal(at), request.end_of(at + 1, "permission|perm"))
        {
            self.test(end, test);
        }
    }
}

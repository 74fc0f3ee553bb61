//! Gives "it" and "them" the meaning of the previous request's subject.

use crate::{
    files::Selection,
    lexicon::entries,
    matcher::Reading,
    request::Request,
    source::{Recipe, Shape},
    token::{self, Token},
};

/// The recipes whose output stands for exactly the files that they selected. "Delete them" after
/// "the ten largest files" must not mean every file.
const WHOLE_SELECTIONS: [&str; 3] = ["files.list", "files.count", "files.size"];

/// Words for the one thing that a request was about.
pub(crate) fn subject(
    request: &Request,
    recipe: &Recipe,
    reading: &Reading,
    selection: Option<&Selection>,
) -> Option<String> {
    if let Some(selection) = selection {
        if !WHOLE_SELECTIONS.contains(&recipe.id.as_str()) {
            return None;
        }
        let tokens = reading
            .filters
            .iter()
            .flat_map(|span| &request.tokens[span.start..span.end]);
        let words = tokens.map(|token| Some(token.source()? + if token.pause { "," } else { "" }));
        let words = words.collect::<Option<Vec<_>>>()?;
        return Some(format!("{} {}", words.join(" "), selection.depth_words()));
    }
    // A place is where the recipe looked, and not what it found.
    let mut things = reading
        .values
        .iter()
        .filter(|value| !value.slot.nouns.is_empty());
    let thing = things.next().filter(|thing| {
        thing.name != "place" && !thing.slot.bare && thing.slot.shape != Shape::Text
    })?;
    let ([text], None) = (thing.texts.as_slice(), things.next()) else {
        return None;
    };
    let noun = entries(&thing.slot.nouns)
        .next()?
        .trim_start_matches('@')
        .replace('_', " ");
    match thing.slot.shape {
        Shape::Port | Shape::Number => Some(format!("{noun} {text}")),
        Shape::Path => token::enquote(text),
        _ => Some(format!("{noun} {}", token::enquote(text)?)),
    }
}

/// The request with its pronoun replaced by `subject`.
pub(crate) fn resolve<'a>(request: &Request<'a>, subject: &str) -> Option<Request<'a>> {
    substitute(request, token::split(subject, request.lexicon)?)
}

pub(crate) fn substitute<'a>(
    request: &Request<'a>,
    mut subject: Vec<Token>,
) -> Option<Request<'a>> {
    subject.last_mut()?.pause = false;
    let hits = request.hits("@pronoun");
    let pronoun = hits
        .iter()
        .max_by_key(|hit| (hit.end - hit.start, hit.start))?;
    let mut tokens = request.tokens.clone();
    tokens.splice(pronoun.start..pronoun.end, subject);
    Some(Request::new(tokens, request.lexicon))
}

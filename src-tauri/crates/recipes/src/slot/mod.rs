//! Finds the stretches of a request that can be the value of a slot.
//!
//! A bare word is a value only with evidence: quotes, "called", a noun beside it, its look, or a
//! list of known values. Without any it is *loose*, and only phrases that ask for it take it.

pub(crate) mod shape;

use self::shape::Look;
use crate::{
    lexicon::{entries, lists},
    quantity,
    request::Request,
    source::{Shape, SlotType},
};

/// Tokens `start..end`, read as one or more values.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Candidate {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) values: Vec<String>,
    pub(crate) loose: bool,
    pub(crate) cost: u32,
    /// The folder that a name was said to be in.
    parent: Option<String>,
}

/// Every reading of a single value of this type.
pub(crate) fn candidates<'a>(request: &Request<'a>, slot: &'a SlotType) -> Vec<Candidate> {
    let mut found = Vec::new();
    for at in 0..request.len() {
        let called = request
            .start_of(at, "@called")
            .filter(|_| !is_quantity(slot.shape));
        let noun_before = noun_ending_at(request, slot, called.unwrap_or(at));
        for mut value in values_at(request, slot, at, called.is_some(), noun_before.is_some()) {
            let noun_after = request
                .end_of(value.end, &slot.nouns)
                .filter(|end| !request.tokens[value.end - 1].pause && is_noun(request, slot, *end));
            // "the corrupted folder" and "the log file" describe, and do not name.
            let describes = value.loose
                && called.is_none()
                && !request.tokens[at].quoted
                && (is_adjective(request, at) || request.is(value.end, "@file|script|document"));
            if noun_before.is_some() || noun_after.is_some() && !describes {
                value.loose = false;
            } else if value.loose
                && (slot.needs_noun
                    || is_common_noun(request, slot, at)
                    || slot.shape.is_path() && is_elsewhere(request, at)
                    || request.end_of(value.end, "@file|@folder").is_some())
            {
                continue;
            }
            // A type that takes only certain endings knows more about the value.
            let narrow = !slot.endings.is_empty() || !slot.contains.is_empty();
            // Quotes alone do not make a folder, but after "in" they are as good as its look.
            let quoted_folder = slot.shape == Shape::Folder
                && request.tokens[at].quoted
                && shape::look(request.lexicon, Shape::File, &value.values[0]) != Look::Plain;
            value.cost += if value.loose && !quoted_folder {
                4
            } else {
                2 - u32::from(narrow)
            };
            let last_noun = noun_before.map(|_| called.unwrap_or(at) - 1);
            for start in [Some(at), called, last_noun, noun_before]
                .into_iter()
                .flatten()
            {
                for end in [Some(value.end), noun_after].into_iter().flatten() {
                    found.push(Candidate {
                        start,
                        end,
                        ..value.clone()
                    });
                }
            }
        }
    }
    found.retain(|value| !slot.bare || !value.values[0].contains(['/', '\\', '~']));
    if slot.here {
        found.extend(
            request
                .hits("@here")
                .iter()
                .map(|hit| plain(hit.start, hit.end, ".", 2)),
        );
    }
    if slot.nested {
        let nested = nested_paths(request, &found);
        found.extend(nested);
    }
    found
}

fn plain(start: usize, end: usize, value: impl ToString, cost: u32) -> Candidate {
    Candidate {
        start,
        end,
        values: vec![value.to_string()],
        loose: false,
        cost,
        parent: None,
    }
}

fn is_quantity(shape: Shape) -> bool {
    matches!(
        shape,
        Shape::Number | Shape::Port | Shape::Size | Shape::Duration | Shape::Choice
    )
}

/// A plural is no evidence of a name ("log files"), unless the type lists it.
fn is_noun(request: &Request, slot: &SlotType, end: usize) -> bool {
    !request.is_inflected(end - 1) || lists(&slot.nouns, request.word(end - 1))
}

fn noun_ending_at<'a>(request: &Request<'a>, slot: &'a SlotType, end: usize) -> Option<usize> {
    let start = request.start_of(end, &slot.nouns)?;
    (is_noun(request, slot, end) || request.end_of(end, "@called").is_some()).then_some(start)
}

/// "the database" is a thing and not a name, unlike "the Database" or "the database folder".
fn is_common_noun(request: &Request, slot: &SlotType, at: usize) -> bool {
    let token = &request.tokens[at];
    let plain_word = !token.quoted && token.text.chars().all(char::is_lowercase);
    let named_shape = slot.shape.is_path() || matches!(slot.shape, Shape::Name | Shape::Text);
    let superlative = request.word(at).ends_with("est")
        && request.word(at).len() > 6
        && request.is(at + 1, "@line|word");
    superlative || named_shape && plain_word && at > 0 && request.is(at - 1, "the|my|a|an|our|some")
}

/// "from git" and "on web1" name places that need not be folders.
fn is_elsewhere(request: &Request, at: usize) -> bool {
    let follows = |list| request.start_of(at, list).is_some();
    follows("on") && !request.tokens[at].quoted
        || follows("@into|@in") && request.is(at, "@elsewhere")
}

fn is_adjective(request: &Request, at: usize) -> bool {
    const ENDINGS: [&str; 9] = [
        "ed", "ing", "est", "ly", "ous", "less", "able", "ful", "ary",
    ];
    let word = request.word(at);
    !request.is(at, "@namelike") && ENDINGS.iter().any(|ending| word.ends_with(ending))
}

/// Whether the bare word at `at` is free to be a name.
pub(crate) fn can_name(request: &Request, at: usize) -> bool {
    let word = request.word(at);
    let namelike = request.hits("@namelike|@folder_name");
    let spelled_number =
        word.starts_with(char::is_alphabetic) && quantity::number(request, at).is_some();
    !request.is_known(at) && !spelled_number
        || namelike
            .iter()
            .any(|hit| hit.start == at && (hit.exact || word.ends_with('s')))
}

fn values_at<'a>(
    request: &Request<'a>,
    slot: &'a SlotType,
    at: usize,
    called: bool,
    after_noun: bool,
) -> Vec<Candidate> {
    let amount = match slot.shape {
        Shape::Number => quantity::number(request, at).filter(|_| {
            request.word(at) != "one"
                || after_noun
                || request
                    .end_of(at + 1, "line|commit|replica|level")
                    .is_some()
        }),
        Shape::Size => quantity::size(request, at),
        Shape::Duration => quantity::period(request, at),
        Shape::Port => {
            let word = request.word(at);
            let digits = ["localhost:", "tcp/", ":"]
                .iter()
                .find_map(|prefix| word.strip_prefix(prefix));
            let port = digits
                .unwrap_or(word)
                .trim_end_matches("/tcp")
                .parse::<u16>()
                .ok();
            let value = port.filter(|port| *port > 0).map(|port| Candidate {
                loose: digits.is_none(),
                ..plain(at, at + 1, port, 0)
            });
            return value.into_iter().collect();
        }
        Shape::Message => return message(request, slot, at).into_iter().collect(),
        _ => return named_values(request, slot, at, called, after_noun),
    };
    let value = amount.map(|(amount, end)| Candidate {
        loose: !slot.nouns.is_empty(),
        ..plain(at, end, amount, 0)
    });
    value.into_iter().collect()
}

/// Quoted text, or all the remaining words after the type's noun, or else "message" and its kin.
fn message<'a>(request: &Request<'a>, slot: &'a SlotType, at: usize) -> Option<Candidate> {
    let token = &request.tokens[at];
    if token.quoted {
        return (!token.text.is_empty()).then(|| plain(at, at + 1, &token.text, 0));
    }
    let has_nouns = !slot.nouns.is_empty();
    let opening = if has_nouns { &slot.nouns } else { "@saying" };
    request
        .start_of(at, opening)
        .filter(|_| request.end_of(at, opening).is_none())?;
    let rest = &request.tokens[at..];
    // "the text of a.txt" and "the text file" say where the text is.
    let is_plain_word = |at: usize| {
        let token = &request.tokens[at];
        !token.pause
            && token.text.chars().all(char::is_alphanumeric)
            && request
                .end_of(at, "@preposition|@file|@except|not|thanks|quickly")
                .is_none()
    };
    if has_nouns && !(at..request.len()).all(is_plain_word) {
        return None;
    }
    let second_clause = (at..request.len()).any(|at| request.is(at, "and|then|but|please"));
    if second_clause || rest.iter().any(|token| token.quoted) {
        return None;
    }
    let words: Vec<&str> = rest.iter().map(|token| token.text.as_str()).collect();
    Some(plain(at, request.len(), words.join(" "), 0))
}

fn named_values<'a>(
    request: &Request<'a>,
    slot: &'a SlotType,
    at: usize,
    called: bool,
    after_noun: bool,
) -> Vec<Candidate> {
    let token = &request.tokens[at];
    let free_form = slot.shape.is_path() || slot.shape == Shape::Text;
    let lower = token.text.to_lowercase();
    if !slot.endings.is_empty() && !entries(&slot.endings).any(|ending| lower.ends_with(ending)) {
        return Vec::new();
    }
    let is_file = || shape::look(request.lexicon, Shape::File, &token.text) == Look::Plain;
    if entries(&slot.not_endings).any(|ending| lower.ends_with(ending))
        || !lower.contains(&slot.contains)
        || slot.not_files && !token.quoted && is_file()
    {
        return Vec::new();
    }
    let look = shape::look(request.lexicon, slot.shape, &token.text);
    if token.quoted {
        if token.text.is_empty() || !free_form && look == Look::Wrong {
            return Vec::new();
        }
        // Quotes show that it is a name, and its look or its noun what it names.
        let other_kind = match slot.shape {
            Shape::File | Shape::Folder => look != Look::Plain,
            _ => !free_form && look != Look::Plain,
        };
        if slot.shape.is_path() && token.text.contains('*') {
            return Vec::new();
        }
        return vec![Candidate {
            loose: other_kind,
            ..plain(at, at + 1, &token.text, 0)
        }];
    }
    if !called {
        let alias = slot
            .aliases
            .iter()
            .filter_map(|(names, value)| Some((request.end_of(at, names)?, value)));
        if let Some((end, value)) = alias.max() {
            return vec![plain(at, end, value, 0)];
        }
    }
    if lists(&slot.known, &token.text) {
        return vec![plain(
            at,
            at + 1,
            if free_form { &token.text } else { &lower },
            0,
        )];
    }
    let text = match slot.shape {
        Shape::Variable => token.text.trim_start_matches('$'),
        Shape::Extension => token.text.trim_start_matches(['*', '.']),
        _ if slot.lower_case => &lower,
        _ => &token.text,
    };
    let dotted_folder = slot.shape == Shape::Folder
        && (after_noun || request.is(at + 1, "@folder"))
        && shape::look(request.lexicon, Shape::Path, text) != Look::Wrong;
    if look == Look::Wrong && !dotted_folder {
        return Vec::new();
    }
    if called && request.end_of(at, "@called").is_none() {
        let end = if slot.shape.is_path() {
            end_of_name(request, at)
        } else {
            at + 1
        };
        let words: Vec<&str> = request.tokens[at..end]
            .iter()
            .map(|t| t.text.as_str())
            .collect();
        if end == at + 1 && request.is(at, "@article|@preposition|it|as") {
            return Vec::new();
        }
        let loose = look != Look::Plain && slot.shape != Shape::Path;
        return vec![Candidate {
            loose,
            ..plain(at, end, words.join(" "), 0)
        }];
    }
    let known = request.is_known(at);
    let spoken = slot.shape == Shape::Text
        && after_noun
        && !request.is(at, "@article|@preposition|@linking|@called");
    let shouted = slot.shape == Shape::Variable && !text.contains(char::is_lowercase);
    let plain_look = look == Look::Plain && (slot.shape != Shape::Text || can_name(request, at));
    // "the restore folder" names a folder, where "the current folder" describes one.
    let beside_noun = match slot.shape {
        Shape::Name => after_noun && !request.is_inflected(at),
        Shape::Folder | Shape::Path => {
            request.is(at + 1, "@folder") && !request.is_inflected(at + 1)
        }
        _ => false,
    };
    if slot.shape == Shape::Name && after_noun && request.is(at, "@log|@status|@usage|image") {
        return Vec::new();
    }
    let ordinary = (slot.any_word || beside_noun)
        && !request.is(at, "@descriptive")
        && !is_adjective(request, at)
        && quantity::number(request, at).is_none();
    if !(plain_look || spoken || shouted || ordinary || can_name(request, at)) {
        return Vec::new();
    }
    vec![Candidate {
        loose: !plain_look,
        ..plain(
            at,
            at + 1,
            text,
            u32::from(known) + 2 * u32::from(known && ordinary && !can_name(request, at)),
        )
    }]
}

/// Where a name of several words, such as `Tax Returns 2024`, ends.
fn end_of_name(request: &Request, at: usize) -> usize {
    let mut end = at + 1;
    while end < request.len() && end < at + 4 {
        let (last, next) = (&request.tokens[end - 1], &request.tokens[end]);
        let capital = next.text.starts_with(char::is_uppercase) && next.text != "I";
        let free = capital || can_name(request, end) || request.is(end - 1, "@article|new|old");
        let finished = last.pause || last.text.contains(['.', '/']);
        let wordlike = next.text.starts_with(char::is_alphanumeric) && !next.text.contains('/');
        if finished
            || next.quoted
            || !free
            || !wordlike
            || request.is(end, "@preposition|@filler|here")
        {
            break;
        }
        end += 1;
    }
    end
}

/// "notes.txt in docs" as the one path `docs/notes.txt`.
fn nested_paths(request: &Request, names: &[Candidate]) -> Vec<Candidate> {
    let Some(folder_type) = request.lexicon.types.get("place") else {
        return Vec::new();
    };
    let folders = candidates(request, folder_type);
    let mut nested = Vec::new();
    for name in names
        .iter()
        .filter(|name| !name.values[0].starts_with(['/', '~', '$']) && name.values[0] != ".")
    {
        let Some(next) = request.end_of(name.end, "@in") else {
            continue;
        };
        let reach = next..=request.skip_articles(next);
        for folder in folders
            .iter()
            .filter(|folder| reach.contains(&folder.start) && folder.values[0] != ".")
        {
            let parent = folder.values[0].trim_end_matches('/');
            nested.push(Candidate {
                end: folder.end,
                values: vec![format!("{parent}/{}", name.values[0])],
                cost: name.cost + folder.cost + 2,
                parent: Some(parent.to_owned()),
                ..name.clone()
            });
        }
    }
    nested
}

/// Adds the readings of several values in a row: "a.txt, b.txt and c.txt".
pub(crate) fn with_lists(request: &Request, singles: &[Candidate]) -> Vec<Candidate> {
    const MOST_READINGS: usize = 400;
    let command_like = request.is(0, "pip|pip3|npm|apt|dnf|brew|mkdir|touch");
    let mut all = singles.to_vec();
    let mut index = 0;
    while index < all.len() && all.len() < MOST_READINGS {
        let list = all[index].clone();
        let joined = request.end_of(list.end, "and|&");
        let separated = joined.is_some() || request.tokens[list.end - 1].pause;
        for next in singles
            .iter()
            .filter(|next| next.start == joined.unwrap_or(list.end))
        {
            // Unseparated loose words are as likely to be one name with spaces in it.
            if separated || !(list.loose || next.loose) || command_like {
                // In "a.txt and b.txt in docs", both are in docs.
                let shared = next.parent.as_ref().filter(|_| list.parent.is_none());
                let placed = list.values.iter().map(|name| match shared {
                    Some(parent) if !name.contains(['/', '\\', '~', '$']) => {
                        format!("{parent}/{name}")
                    }
                    Some(_) | None => name.clone(),
                });
                all.push(Candidate {
                    start: list.start,
                    end: next.end,
                    values: placed.chain(next.values.clone()).collect(),
                    parent: next.parent.clone().or(list.parent.clone()),
                    loose: list.loose || next.loose,
                    cost: list.cost + next.cost,
                });
            }
        }
        index += 1;
    }
    all
}

//! Reads conditions on a file's age, in which a negation turns "newer" into "older".

use super::{Clock, Test};
use crate::{quantity, request::Request};

/// An amount of time, where "a week" keeps its article.
fn amount(request: &Request, at: usize) -> Option<(u64, usize)> {
    quantity::duration(request, at).or_else(|| quantity::period(request, request.skip_articles(at)))
}

fn date(request: &Request, at: usize) -> Option<String> {
    let word = request.word(at);
    let parts: Vec<u32> = word
        .split('-')
        .map(|part| part.parse().ok())
        .collect::<Option<_>>()?;
    matches!(parts[..], [1970..=9999, 1..=12, 1..=31]).then(|| word.to_owned())
}

pub(super) fn read(request: &Request, start: usize) -> Option<(Test, usize)> {
    if let Some(end) = request
        .end_of(start, "@except")
        .and_then(|at| request.take(request.skip(at, "from|one|those"), "today"))
    {
        return Some((Test::BeforeToday, end));
    }
    let negation = request.end_of(start, "not|never|nobody|no_one");
    let mut at = negation.map_or(start, |at| request.skip(at, "been|has|have"));
    let mut negated = negation.is_some();
    let mut clock = Clock::Modified;
    let mut verb = true;
    if let Some(end) = request.end_of(at, "untouched|unmodified|unchanged") {
        (at, negated) = (end, !negated);
    } else if let Some(end) = request.end_of(at, "@modified") {
        at = end;
    } else if let Some(end) = request.end_of(at, "@accessed") {
        (at, clock) = (end, Clock::Accessed);
    } else {
        verb = false;
    }
    let (test, end) = condition(request, at, clock, negated, verb)?;
    match (test, negated) {
        (test, false) => Some((test, end)),
        (Test::Newer(clock, age), true) => Some((Test::Older(clock, age), end)),
        (Test::Older(clock, age), true) => Some((Test::Newer(clock, age), end)),
        (Test::Today, true) => Some((Test::BeforeToday, end)),
        (Test::Since(date), true) => Some((Test::Before(date), end)),
        (_, true) => None,
    }
}

fn condition(
    request: &Request,
    at: usize,
    clock: Clock,
    negated: bool,
    verb: bool,
) -> Option<(Test, usize)> {
    let after = |list| {
        request
            .end_of(at, list)
            .and_then(|next| amount(request, next))
    };
    let ago = |(age, end)| Some((age, request.end_of(end, "ago|old")?));
    if let Some((age, end)) = after("older_than|older_then|more_old_than|older")
        .or_else(|| after("@over|before").and_then(ago))
    {
        return Some((Test::Older(clock, age), request.skip(end, "old")));
    }
    if let Some((age, end)) = after("newer_than|younger_than|more_recent_than")
        .or_else(|| after("@under|since").and_then(ago))
    {
        return Some((Test::Newer(clock, age), request.skip(end, "old")));
    }
    if let Some((age, end)) = amount(request, at).and_then(ago) {
        return request
            .end_of(end, "or_more|or_older|or_earlier")
            .map(|end| (Test::Older(clock, age), end));
    }
    let lead = request.skip(at, "in|within|during|over|from|for|since|of");
    let recent = request
        .take(lead, "last|past|previous")
        .or_else(|| request.end_of(lead, "this"));
    let recent = recent.or_else(|| {
        (verb && lead > at && (negated || request.is(at, "in|within")))
            .then(|| request.skip(lead, "@over"))
    });
    if let Some((age, end)) = recent.and_then(|next| amount(request, next)) {
        return Some((Test::Newer(clock, age), end));
    }
    if clock == Clock::Accessed {
        return None;
    }
    if let Some(end) = request.end_of(lead, "today|this_morning") {
        return Some((Test::Today, end));
    }
    if request.word(lead) == "yesterday" {
        let since = request.word(at) == "since";
        return Some((
            if since {
                Test::Since("yesterday 00:00".to_owned())
            } else {
                Test::Yesterday
            },
            lead + 1,
        ));
    }
    if let Some(next) = request.end_of(at, "since|after|newer_than") {
        return Some((Test::Since(date(request, next)?), next + 1));
    }
    let next = request.end_of(at, "before|older_than")?;
    Some((Test::Before(date(request, next)?), next + 1))
}

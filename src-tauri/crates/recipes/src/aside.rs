//! Separates the task from the remarks around it.
//!
//! Only remarks made of listed words are set aside, so a condition or a second task never is.

use crate::{follow_up, request::Request};

/// Words that may surround what a remark is about.
const PADDING: &str = "@remark|@filler|@linking|@article|@machine|on|and|it";

/// The request without an opening remark or a closing purpose, if it has either.
pub(crate) fn without_remarks<'a>(request: &Request<'a>) -> Option<Request<'a>> {
    match without_purpose(request) {
        Some(shorter) => without_opening(&shorter).or(Some(shorter)),
        None => without_opening(request),
    }
}

/// "… so I can email it", "…, it is frozen".
fn without_purpose<'a>(request: &Request<'a>) -> Option<Request<'a>> {
    let start = (1..request.len()).find(|at| {
        let purpose = request.end_of(*at, "@purpose").is_some_and(|next| {
            request.len() - next <= 4
                && (next..request.len())
                    .all(|at| !request.is(at, "and|then|but|not|only|except|@delete"))
        });
        let rest = request
            .end_of(*at, "because|since")
            .or(request.tokens[at - 1].pause.then_some(*at));
        purpose || rest.is_some_and(|rest| is_remark(request, rest, request.len()))
    })?;
    Some(Request::new(
        request.tokens[..start].to_vec(),
        request.lexicon,
    ))
}

fn is_remark(request: &Request, start: usize, end: usize) -> bool {
    let remarks = request.hits("@remark");
    remarks.iter().any(|hit| (start..end).contains(&hit.start))
        && skip_padding(request, start, end) == end
}

fn skip_padding(request: &Request, mut at: usize, end: usize) -> usize {
    let hits = request.hits(PADDING);
    while let Some(next) = hits
        .iter()
        .filter(|hit| hit.start == at && hit.end <= end)
        .map(|hit| hit.end)
        .max()
    {
        at = next;
    }
    at
}

/// "My laptop is slow, …", or "Chrome is frozen, quit it", where the remark gives "it" its meaning.
fn without_opening<'a>(request: &Request<'a>) -> Option<Request<'a>> {
    let mut pauses = (1..request.len())
        .rev()
        .filter(|at| request.tokens[at - 1].pause);
    pauses.find_map(|end| {
        let task = Request::new(request.tokens[end..].to_vec(), request.lexicon);
        let start = skip_padding(request, 0, end);
        if start == end {
            return is_remark(request, 0, end).then_some(task);
        }
        let subject_end = (start + 1..=end).find(|at| skip_padding(request, *at, end) == end)?;
        let is_order = request.is(
            start,
            "@asking|@delete|@create|@kill|@copy|@move|@start|@restart|not",
        );
        if is_order || subject_end - start > 4 {
            return None;
        }
        follow_up::substitute(&task, request.tokens[start..subject_end].to_vec())
    })
}

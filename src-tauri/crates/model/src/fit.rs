//! Fits a conversation to a model's window.
//!
//! Output goes first, oldest first, keeping its two ends and its error lines. Then whole
//! exchanges go, oldest first. The newest request and the newest step always stay.

use std::borrow::Cow;

use crate::Cut;
use crate::transcript::Turn;

/// What an old output shrinks to, in tokens.
const STUB: usize = 120;
const MESSAGE_OVERHEAD: usize = 8;
const LONGEST_LINE: usize = 400;
const ERROR_WORDS: [&str; 11] = [
    "error",
    "fail",
    "fatal",
    "panic",
    "denied",
    "not found",
    "no such",
    "cannot",
    "exception",
    "emerg",
    "refused",
];

/// A token count that errs on the high side. Output is dense in digits and signs, which many
/// tokenizers take one at a time, so the usual four characters to a token is far too hopeful.
pub(crate) fn tokens(text: &str) -> usize {
    let quarters = |c: char| match c {
        'a'..='z' | ' ' => 1,
        '0'..='9' | '\n' => 4,
        _ if c.is_ascii() => 3,
        _ => 4,
    };
    text.chars().map(quarters).sum::<usize>().div_ceil(4)
}

fn turn_size(turn: &Turn) -> usize {
    match turn {
        Turn::User(text) => MESSAGE_OVERHEAD + tokens(text),
        Turn::Assistant(step) => {
            let calls = step.calls.iter().map(|call| {
                3 * MESSAGE_OVERHEAD + tokens(&call.arguments.to_string()) + tokens(&call.result)
            });
            let reasoning = step.own.map_or(0, |_| tokens(step.reasoning));
            MESSAGE_OVERHEAD + tokens(&step.text) + reasoning + calls.sum::<usize>()
        }
    }
}

pub(crate) fn size(turns: &[Turn]) -> usize {
    turns.iter().map(turn_size).sum()
}

/// Cuts `turns` down to `budget` tokens where that can be done, and says what went.
pub(crate) fn fit(turns: &mut Vec<Turn>, budget: usize) -> Option<Cut> {
    let mut excess = size(turns).checked_sub(budget).filter(|&n| n > 0)?;
    let whole = turns.clone();
    let newest = turns.iter().rposition(has_output);
    for (index, turn) in turns.iter_mut().enumerate() {
        let floor = if Some(index) == newest {
            budget / 2
        } else {
            STUB
        };
        if let Turn::Assistant(step) = turn {
            let floor = floor / step.calls.len().max(1);
            for call in &mut step.calls {
                shrink(&mut call.result, floor, &mut excess);
            }
        }
    }

    let request = turns.iter().rposition(|turn| matches!(turn, Turn::User(_)));
    let request = request.unwrap_or(0);
    let mut keep = vec![true; turns.len()];
    let exchanges: Vec<_> = (0..=request)
        .filter(|&i| matches!(turns[i], Turn::User(_)))
        .collect();
    // The exchange before the request is what a follow-up speaks of, so its output shrinks
    // further before it goes.
    let (older, previous) = exchanges.split_at(exchanges.len().saturating_sub(2));
    let mut drop_range = |turns: &[Turn], from: usize, to: usize, excess: &mut usize| {
        if *excess > 0 {
            keep[from..to].fill(false);
            *excess = excess.saturating_sub(size(&turns[from..to]));
        }
    };
    for (number, &start) in older.iter().enumerate() {
        drop_range(turns, start, exchanges[number + 1], &mut excess);
    }
    let recent = previous.first().copied().unwrap_or(0);
    if let Some(index) = newest.filter(|&index| index >= recent)
        && let Turn::Assistant(step) = &mut turns[index]
    {
        for call in &mut step.calls {
            shrink(&mut call.result, STUB, &mut excess);
        }
    }
    drop_range(turns, recent, request, &mut excess);
    for step in request + 1..turns.len().saturating_sub(1) {
        drop_range(turns, step, step + 1, &mut excess);
    }
    // A request this long carries a pasted or piped log; what it asks is at one of its ends.
    if let Turn::User(text) = &mut turns[request] {
        shrink(text, (budget / 2).max(4 * STUB), &mut excess);
    }

    let kept = (0..turns.len()).filter(|&index| keep[index]);
    let cut = Cut {
        shortened: kept
            .map(|index| changed(&whole[index], &turns[index]))
            .sum(),
        dropped: keep.iter().filter(|&&kept| !kept).count(),
        window: 0,
    };
    let mut keep = keep.into_iter();
    turns.retain(|_| keep.next().unwrap_or(true));
    (cut != Cut::default()).then_some(cut)
}

fn has_output(turn: &Turn) -> bool {
    matches!(turn, Turn::Assistant(step) if !step.calls.is_empty())
}

fn changed(before: &Turn, after: &Turn) -> usize {
    match (before, after) {
        (Turn::User(before), Turn::User(after)) => usize::from(before != after),
        (Turn::Assistant(before), Turn::Assistant(after)) => {
            let pairs = before.calls.iter().zip(&after.calls);
            pairs.filter(|(old, new)| old.result != new.result).count()
        }
        _ => 0,
    }
}

/// Takes up to `excess` tokens out of `text`, leaving at least about `floor`.
fn shrink(text: &mut Cow<str>, floor: usize, excess: &mut usize) {
    let before = if *excess > 0 { tokens(text) } else { 0 };
    if before > floor.max(STUB) {
        *text = shorten(text, before.saturating_sub(*excess).max(floor)).into();
        *excess = excess.saturating_sub(before.saturating_sub(tokens(text)));
    }
}

fn shorten(text: &str, limit: usize) -> String {
    const GAP: usize = 16;
    let lines = pieces(text, LONGEST_LINE.min(limit / 5).max(40));
    let mut keep = vec![false; lines.len()];
    let mut left = limit.saturating_sub(GAP);
    let mut take = |order: &mut dyn Iterator<Item = usize>, share: usize, gap: usize| {
        let mut share = share.min(left);
        for index in order {
            let cost = if keep[index] {
                0
            } else {
                tokens(lines[index]) + gap
            };
            if cost > share {
                break;
            }
            keep[index] = true;
            share -= cost;
            left -= cost;
        }
    };
    take(&mut (0..lines.len()), limit / 4, 0);
    take(&mut (0..lines.len()).rev(), limit / 4, 0);
    let mut errors = (0..lines.len()).filter(|&index| is_error_line(lines[index]));
    take(&mut errors, limit / 3, GAP);
    take(&mut (0..lines.len()).rev(), limit, 0);

    let mut out = String::new();
    let marked: Vec<_> = lines.into_iter().zip(keep).collect();
    for run in marked.chunk_by(|a, b| a.1 == b.1) {
        if run[0].1 {
            out.extend(run.iter().map(|(line, _)| *line));
        } else {
            let count = run.iter().filter(|(line, _)| line.ends_with('\n')).count();
            out += &format!("[… {} lines cut …]\n", count.max(1));
        }
    }
    out
}

/// Lines, with long ones split, so that one huge line can be cut like many.
fn pieces(text: &str, longest: usize) -> Vec<&str> {
    let mut pieces = Vec::new();
    for mut line in text.split_inclusive('\n') {
        while !line.is_empty() {
            let (piece, rest) = line.split_at(line.ceil_char_boundary(longest.min(line.len())));
            pieces.push(piece);
            line = rest;
        }
    }
    pieces
}

/// Whether a line of output reports a fault, and so should outlive a cut.
pub fn is_error_line(line: &str) -> bool {
    let line = line.to_ascii_lowercase();
    ERROR_WORDS.iter().any(|word| line.contains(word))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_log_keeps_its_ends_and_its_error() {
        let mut lines: Vec<_> = (0..5000).map(|n| format!("request {n} served")).collect();
        lines[2500] = "nginx: [emerg] bind() failed".into();
        let short = shorten(&lines.join("\n"), 300);
        assert!(tokens(&short) <= 300, "{}", tokens(&short));
        for kept in [
            "request 0 served",
            "bind() failed",
            "request 4999 served",
            "lines cut",
        ] {
            assert!(short.contains(kept), "{kept} is missing from {short}");
        }
    }

    #[test]
    fn any_text_shortens_to_its_limit() {
        let mut random = fastrand::Rng::with_seed(7);
        let words = ["error ", "\n", "€", "1234567", "plain words ", "{\"k\":"];
        for _ in 0..200 {
            let count = random.usize(500..3000);
            let text: String = (0..count)
                .map(|_| words[random.usize(..words.len())])
                .collect();
            let limit = random.usize(STUB..600);
            assert!(tokens(&shorten(&text, limit)) <= limit);
        }
    }
}

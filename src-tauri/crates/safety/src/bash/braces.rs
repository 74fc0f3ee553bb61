//! Brace expansion. As in bash, it works on the raw text, before any other expansion.

use super::scan::skip;
use super::tree::Unparsed;
use crate::limits;

/// Ranges longer than this become one word that stands for any number.
const WRITTEN_OUT: u64 = 256;
const LONGEST_RANGE: u64 = 1_000_000;

/// Stands in the result for a range that was not written out.
const ANY_NUMBER: &str = "${RANDOM}";

/// A pair of braces that expands.
struct Group {
    open: usize,
    commas: Vec<usize>,
    close: usize,
}

/// The words that `text` expands to.
pub(super) fn expand(text: &str) -> Result<Vec<String>, Unparsed> {
    let too_many = || {
        Unparsed::Limit(format!(
            "its braces expand to more than {} words",
            limits::BRACE_WORDS
        ))
    };
    let mut done = Vec::new();
    let mut pending = vec![text.to_owned()];
    let mut bytes = 0;
    while let Some(word) = pending.pop() {
        let Some(group) = first_group(&word) else {
            done.push(word);
            continue;
        };
        let members = if group.commas.is_empty() {
            range(&word[group.open + 1..group.close])
                .and_then(|range| range.members())
                .ok_or_else(too_many)?
        } else {
            let borders: Vec<usize> = [group.open]
                .into_iter()
                .chain(group.commas)
                .chain([group.close])
                .collect();
            borders
                .windows(2)
                .map(|pair| word[pair[0] + 1..pair[1]].to_owned())
                .collect()
        };
        bytes += members.len() * word.len();
        if done.len() + pending.len() + members.len() > limits::BRACE_WORDS || bytes > limits::WORK
        {
            return Err(too_many());
        }
        pending.extend(members.iter().rev().map(|member| {
            format!(
                "{}{member}{}",
                &word[..group.open],
                &word[group.close + 1..]
            )
        }));
    }
    Ok(done)
}

fn first_group(text: &str) -> Option<Group> {
    let mut open: Vec<Group> = Vec::new();
    let mut first: Option<Group> = None;
    let mut at = 0;
    while let Some(byte) = text.as_bytes().get(at) {
        match byte {
            b'{' => open.push(Group {
                open: at,
                commas: Vec::new(),
                close: at,
            }),
            b',' => open
                .last_mut()
                .into_iter()
                .for_each(|group| group.commas.push(at)),
            b'}' => {
                let closed = open.pop().filter(|group| {
                    !group.commas.is_empty() || range(&text[group.open + 1..at]).is_some()
                });
                if let Some(group) = closed
                    .filter(|group| first.as_ref().is_none_or(|first| group.open < first.open))
                {
                    first = Some(Group { close: at, ..group });
                }
                if open.is_empty() && first.is_some() {
                    break;
                }
            }
            _ => {}
        }
        at = skip(text, at)?;
    }
    first
}

struct Range {
    from: i64,
    to: i64,
    step: u64,
    /// The width to pad numbers to, or `None` for letters.
    width: Option<usize>,
}

fn range(text: &str) -> Option<Range> {
    if text.len() > 64 {
        return None;
    }
    let (from, rest) = text.split_once("..")?;
    let (to, step) = rest.split_once("..").unwrap_or((rest, "1"));
    let step = step.parse::<i64>().ok()?.unsigned_abs().max(1);
    if let ([from], [to]) = (from.as_bytes(), to.as_bytes())
        && from.is_ascii_alphabetic()
        && to.is_ascii_alphabetic()
    {
        return Some(Range {
            from: i64::from(*from),
            to: i64::from(*to),
            step,
            width: None,
        });
    }
    let padded = [from, to]
        .iter()
        .any(|end| end.len() > 1 && end.trim_start_matches('-').starts_with('0'));
    Some(Range {
        from: from.parse().ok()?,
        to: to.parse().ok()?,
        step,
        width: Some(if padded { from.len().max(to.len()) } else { 0 }),
    })
}

impl Range {
    fn members(&self) -> Option<Vec<String>> {
        let steps = self.from.abs_diff(self.to) / self.step;
        // `{Z..a}` passes through a backtick and a backslash, which bash then takes as syntax.
        let crosses_signs =
            self.width.is_none() && (self.from < i64::from(b'a')) != (self.to < i64::from(b'a'));
        if steps >= WRITTEN_OUT || crosses_signs {
            let stand_in = if crosses_signs {
                "${!letters}"
            } else {
                ANY_NUMBER
            };
            return (steps < LONGEST_RANGE).then(|| vec![stand_in.to_owned()]);
        }
        let member = |index: u64| {
            let distance = i128::from(index * self.step);
            let value = i128::from(self.from)
                + if self.from <= self.to {
                    distance
                } else {
                    -distance
                };
            self.width.map_or_else(
                || char::from(value as u8).to_string(),
                |width| format!("{value:0width$}"),
            )
        };
        Some((0..=steps).map(member).collect())
    }
}

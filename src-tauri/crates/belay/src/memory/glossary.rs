//! What people say that a command does. `glossary.txt` has the words, and the form of its patterns.

use std::sync::LazyLock;

struct Entry {
    pattern: Vec<&'static str>,
    plain: &'static str,
}

static ENTRIES: LazyLock<Vec<Entry>> = LazyLock::new(|| {
    let lines = include_str!("glossary.txt")
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines
        .flat_map(|line| {
            let (patterns, plain) = line.split_once(": ").expect("the embedded file is valid");
            patterns.split(", ").map(move |pattern| Entry {
                pattern: pattern.split(' ').collect(),
                plain,
            })
        })
        .collect()
});

/// What a call of `program` with these words is for.
pub(super) fn purpose(program: &str, words: &[&str]) -> Option<&'static str> {
    let is_given = |wanted: &&str| {
        // The slashes of a path after `=` are no choice.
        let mut choices = wanted.split(|c| c == '/' && !wanted.contains('='));
        choices.any(|choice| words.iter().any(|word| fits(choice, word)))
    };
    let fitting = ENTRIES
        .iter()
        .filter(|entry| entry.pattern[0] == program && entry.pattern[1..].iter().all(is_given));
    // Of the longest, the first.
    let best = fitting.rev().max_by_key(|entry| entry.pattern.len());
    best.map(|entry| entry.plain)
}

/// What kind of file or place `word` names.
pub(super) fn kinds(word: &str) -> impl Iterator<Item = &'static str> + use<> {
    let word = word.to_lowercase();
    ENTRIES
        .iter()
        .filter(move |entry| entry.pattern[0].starts_with('*') && fits(entry.pattern[0], &word))
        .map(|entry| entry.plain)
}

fn fits(pattern: &str, word: &str) -> bool {
    let part = pattern.trim_matches('*');
    match (pattern.starts_with('*'), pattern.ends_with('*')) {
        (true, true) => word.contains(part),
        (true, false) => word.ends_with(part),
        (false, true) => word.starts_with(part),
        (false, false) => word == pattern || is_in_cluster(pattern, word),
    }
}

fn is_in_cluster(flag: &str, word: &str) -> bool {
    const LONGEST_CLUSTER: usize = 4;
    let Some((letter, cluster)) = flag.strip_prefix('-').zip(word.strip_prefix('-')) else {
        return false;
    };
    letter.len() == 1
        && cluster.len() <= LONGEST_CLUSTER
        && cluster.bytes().all(|byte| byte.is_ascii_alphabetic())
        && cluster.contains(letter)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_longest_pattern_that_fits_gives_the_purpose() {
        for (program, words, expected) in [
            ("tar", &["-xzf", "a.tgz"][..], "extract"),
            ("tar", &["czf", "a.tgz", "a"], "pack"),
            ("git", &["stash", "pop"], "bring back"),
            ("git", &["stash"], "set work aside"),
            ("dd", &["if=a.iso", "of=/dev/sdb"], "flash"),
            ("dd", &["if=/dev/sdb", "of=a.iso"], "clone"),
        ] {
            let found = purpose(program, words).unwrap_or_default();
            assert!(found.contains(expected), "{program} {words:?}: {found}");
        }
        assert_eq!(purpose("tar", &["--exclude"]), None);
    }

    #[test]
    fn a_file_is_known_by_its_ending_in_any_case() {
        assert!(kinds("IMG_1.JPG").any(|kind| kind.contains("photo")));
        assert_eq!(kinds("jpg.txt").count(), 0);
    }
}

//! Tells a command that was typed by hand from a request in words.

/// Words that a sentence has, and a command line hardly ever has outside quotes.
const SENTENCE_WORDS: [&str; 22] = [
    "a", "all", "an", "and", "are", "do", "does", "every", "for", "from", "how", "in", "is", "me",
    "my", "of", "please", "that", "the", "to", "what", "with",
];

/// The command in `text`, when it starts with `!`, or starts with a program and has a flag or an
/// operator. In doubt it is words, since "find big files" starts with a program too.
pub(super) fn command_in(text: &str, has_program: impl Fn(&str) -> bool) -> Option<&str> {
    if let Some(command) = text.strip_prefix('!') {
        return Some(command.trim_start());
    }
    let unquoted: Vec<&str> = text
        .split(['\'', '"'])
        .step_by(2)
        .flat_map(str::split_whitespace)
        .collect();
    let is_flag = |word: &str| {
        word.starts_with('-')
            && word
                .trim_start_matches('-')
                .starts_with(char::is_alphabetic)
    };
    let has_syntax = unquoted
        .iter()
        .any(|word| is_flag(word) || ["|", "&&", "||", ">>"].contains(word));
    let has_prose =
        text.ends_with('?') || unquoted.iter().any(|word| SENTENCE_WORDS.contains(word));
    (has_syntax && !has_prose && unquoted.first().is_some_and(|first| has_program(first)))
        .then_some(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_is_plainly_a_command_skips_the_model() {
        let command = |text| command_in(text, |program| ["ls", "find", "git"].contains(&program));
        assert_eq!(command("! make the bed"), Some("make the bed"));
        for typed in ["ls -la", "ls | wc -l", "git commit -m 'fix the bug'"] {
            assert_eq!(command(typed), Some(typed));
        }
        for words in [
            "find big files",
            "find files > 100MB",
            "ls -la but only for the logs",
            "explain ls -la",
            "ls -Z?",
        ] {
            assert_eq!(command(words), None, "{words}");
        }
    }
}

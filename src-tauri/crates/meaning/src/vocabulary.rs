//! BERT's uncased WordPiece: each word becomes the longest pieces that the vocabulary has.

use std::collections::HashMap;
use std::io;
use std::path::Path;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

pub(crate) const FILE: &str = "vocab.txt";

const UNKNOWN: usize = 100;
const START: usize = 101;
const END: usize = 102;
const MAX_WORD_BYTES: usize = 100;

/// The time to encode grows with the length, and a text's subject is in its start.
const MAX_TOKENS: usize = 64;

pub(crate) struct Vocabulary(HashMap<String, usize>);

impl Vocabulary {
    pub(crate) fn read(folder: &Path) -> io::Result<Self> {
        let pieces = std::fs::read_to_string(folder.join(FILE))?;
        Ok(Self(pieces.lines().map(str::to_owned).zip(0..).collect()))
    }

    pub(crate) fn tokens(&self, text: &str) -> Vec<usize> {
        let mut spaced = String::new();
        for c in text.to_lowercase().nfd().filter(|c| !is_combining_mark(*c)) {
            let stands_alone = !c.is_alphanumeric() || ('\u{4e00}'..='\u{9fff}').contains(&c);
            if stands_alone {
                spaced.extend([' ', c, ' ']);
            } else {
                spaced.push(c);
            }
        }
        let pieces = spaced
            .split_whitespace()
            .flat_map(|word| self.pieces(word).unwrap_or(vec![UNKNOWN]));
        [START]
            .into_iter()
            .chain(pieces.take(MAX_TOKENS - 2))
            .chain([END])
            .collect()
    }

    fn pieces(&self, mut word: &str) -> Option<Vec<usize>> {
        let mut pieces = Vec::new();
        while !word.is_empty() {
            let mark = if pieces.is_empty() { "" } else { "##" };
            let mut ends = (1..=word.len())
                .rev()
                .take_while(|end| *end <= MAX_WORD_BYTES);
            let (end, piece) = ends.find_map(|end| {
                Some((end, *self.0.get(&format!("{mark}{}", word.get(..end)?))?))
            })?;
            pieces.push(piece);
            word = &word[end..];
        }
        Some(pieces)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_folded_split_and_capped() {
        let known = ["cafe", "ff", "##m", "##mp", "##eg", "-"];
        let vocabulary = Vocabulary(known.map(str::to_owned).into_iter().zip(1..).collect());
        assert_eq!(
            vocabulary.tokens("CAFÉ ffmpeg-zz"),
            [START, 1, 2, 4, 5, 6, UNKNOWN, END]
        );
        assert_eq!(vocabulary.tokens(&"cafe ".repeat(500)).len(), MAX_TOKENS);
    }
}

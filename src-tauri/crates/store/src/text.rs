//! Reads text as editors really save it: UTF-8 or UTF-16, with or without a byte order mark, and
//! with any line ends.

use std::io;
use std::path::Path;

use crate::ConfigError;
use crate::error::Fault;

/// A file's text with `\n` line ends.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Text {
    pub(crate) content: String,
    pub(crate) had_crlf: bool,
}

/// The text of a file, or `None` when there is no such file.
pub(crate) fn read(file: &Path) -> Result<Option<Text>, ConfigError> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let bytes = match std::fs::read(file) {
        Ok(bytes) => bytes,
        // A dangling link is a file that the user meant to be read.
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) && !file.is_symlink() => {
            return Ok(None);
        }
        Err(cause) => {
            return Err(ConfigError::Unreadable {
                file: file.to_owned(),
                cause,
            });
        }
    };
    let decoded = decode(&bytes);
    let content = decoded
        .trim_start_matches('\u{feff}')
        .trim_end_matches('\u{1a}')
        .replace("\r\n", "\n")
        .replace('\r', "\n");
    // Another encoding's letters do no harm in a comment. In a path they would name another file.
    let garbled = |line: &str| line.contains('\u{fffd}') && !line.trim_start().starts_with('#');
    match content.lines().position(garbled) {
        Some(index) => Err(Fault::new(
            "the text is not UTF-8 or UTF-16",
            "Save the file as UTF-8.",
        )
        .at(file, index + 1)),
        None => Ok(Some(Text {
            had_crlf: decoded.contains("\r\n"),
            content,
        })),
    }
}

fn decode(bytes: &[u8]) -> String {
    let unit: fn([u8; 2]) -> u16 = match bytes {
        [0xff, 0xfe, ..] | [1..=0x7f, 0, ..] => u16::from_le_bytes,
        [0xfe, 0xff, ..] | [0, 1..=0x7f, ..] => u16::from_be_bytes,
        _ => return String::from_utf8_lossy(bytes).into_owned(),
    };
    let units: Vec<u16> = bytes.as_chunks().0.iter().copied().map(unit).collect();
    String::from_utf16_lossy(&units)
}

/// The line, counted from 1, that holds a byte.
pub(crate) fn line_of(text: &str, offset: usize) -> usize {
    text.bytes()
        .take(offset)
        .filter(|&byte| byte == b'\n')
        .count()
        + 1
}

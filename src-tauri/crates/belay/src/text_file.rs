//! A text file's content apart from its encoding, so that an edit changes only what it means to.

use std::io::Read;
use std::path::Path;
use std::time::Duration;

use crate::{Error, Result};

/// Larger files are better read with `head`, `tail` or `grep`.
const MAX_BYTES: u64 = 8 << 20;

/// After this the diff is still right, but may be longer than it needs to be.
const DIFF_TIME: Duration = Duration::from_secs(1);

#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
enum Encoding {
    #[default]
    Utf8,
    Utf8WithMark,
    Utf16Little,
    Utf16Big,
    /// Any other single-byte encoding: each byte maps to one character and back.
    Bytes,
}

#[derive(Debug, Default)]
pub(crate) struct TextFile {
    pub(crate) text: String,
    encoding: Encoding,
}

impl TextFile {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let refuse = |why: &str| Error::new("not_text", format!("{} {why}.", path.display()));
        let failed = |cause| Error::io("read", path, &cause);
        // Opening a pipe or a device could block for ever.
        if !path.metadata().map_err(failed)?.is_file() {
            return Err(refuse("is not a regular file"));
        }
        let mut bytes = Vec::new();
        let file = std::fs::File::open(path).map_err(failed)?;
        file.take(MAX_BYTES + 1)
            .read_to_end(&mut bytes)
            .map_err(failed)?;
        if bytes.len() as u64 > MAX_BYTES {
            return Err(
                refuse("is larger than 8 MiB").with_hint("Use a command to read part of it.")
            );
        }
        Self::decode(&bytes).ok_or_else(|| refuse("is not text"))
    }

    /// A file that does not exist yet reads as empty UTF-8.
    pub(crate) fn read_or_empty(path: &Path) -> Result<Self> {
        if path.exists() {
            Self::read(path)
        } else {
            Ok(Self::default())
        }
    }

    fn decode(bytes: &[u8]) -> Option<Self> {
        let utf16 = |body: &[u8], unit: fn([u8; 2]) -> u16| {
            let (pairs, odd) = body.as_chunks::<2>();
            let units: Vec<u16> = pairs.iter().copied().map(unit).collect();
            String::from_utf16(&units).ok().filter(|_| odd.is_empty())
        };
        let (text, encoding) = match bytes {
            [0xFF, 0xFE, body @ ..] => (utf16(body, u16::from_le_bytes)?, Encoding::Utf16Little),
            [0xFE, 0xFF, body @ ..] => (utf16(body, u16::from_be_bytes)?, Encoding::Utf16Big),
            _ => match std::str::from_utf8(bytes) {
                Ok(text) => match text.strip_prefix('\u{FEFF}') {
                    Some(body) => (body.to_owned(), Encoding::Utf8WithMark),
                    None => (text.to_owned(), Encoding::Utf8),
                },
                Err(_) => (
                    bytes.iter().copied().map(char::from).collect(),
                    Encoding::Bytes,
                ),
            },
        };
        (!text.contains('\0')).then_some(Self { text, encoding })
    }

    /// Encodes `text` as this file is encoded.
    pub(crate) fn encode(&self, text: &str) -> Result<Vec<u8>> {
        let units = || std::iter::once(0xFEFF).chain(text.encode_utf16());
        Ok(match self.encoding {
            Encoding::Utf8 => text.into(),
            Encoding::Utf8WithMark => format!("\u{FEFF}{text}").into(),
            Encoding::Utf16Little => units().flat_map(u16::to_le_bytes).collect(),
            Encoding::Utf16Big => units().flat_map(u16::to_be_bytes).collect(),
            Encoding::Bytes => {
                let byte = |c: char| {
                    u8::try_from(c).map_err(|_| {
                        Error::new(
                            "not_text",
                            format!("The file's encoding cannot hold '{c}'."),
                        )
                    })
                };
                text.chars().map(byte).collect::<Result<_>>()?
            }
        })
    }

    /// Gives `passage` the line ends that most of this file has.
    pub(crate) fn with_line_ends(&self, passage: &str) -> String {
        let (all, windows) = (
            self.text.matches('\n').count(),
            self.text.matches("\r\n").count(),
        );
        match all {
            0 => passage.to_owned(),
            _ if windows * 2 > all => passage.replace("\r\n", "\n").replace('\n', "\r\n"),
            _ => passage.replace("\r\n", "\n"),
        }
    }
}

/// What writing `bytes` to `path` would change, as a unified diff.
pub(crate) fn diff(path: &Path, bytes: &[u8]) -> String {
    let (Ok(old), Some(new)) = (TextFile::read_or_empty(path), TextFile::decode(bytes)) else {
        return format!(
            "{} is replaced whole, by {} bytes.",
            path.display(),
            bytes.len()
        );
    };
    let name = path.to_string_lossy();
    let (old, new) = (
        old.text.replace("\r\n", "\n"),
        new.text.replace("\r\n", "\n"),
    );
    let lines = similar::TextDiff::configure()
        .timeout(DIFF_TIME)
        .diff_lines(&old, &new);
    match lines.unified_diff().header(&name, &name).to_string() {
        same if same.is_empty() => format!("{name} is written, and no line of it differs."),
        diff => diff,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_encoding_comes_back_byte_for_byte() {
        let samples: [&[u8]; 5] = [
            "caf\u{e9}\n".as_bytes(),
            b"\xEF\xBB\xBFcaf\xC3\xA9\n",
            b"\xFF\xFEc\0a\0f\0\xE9\0\n\0",
            b"\xFE\xFF\0c\0a\0f\0\xE9\0\n",
            b"caf\xE9\n",
        ];
        for bytes in samples {
            let file = TextFile::decode(bytes).unwrap();
            assert_eq!(file.text, "caf\u{e9}\n");
            assert_eq!(file.encode(&file.text).unwrap(), bytes);
        }
    }

    #[test]
    fn binary_data_and_characters_that_do_not_fit_are_refused() {
        assert!(TextFile::decode(b"\x7FELF\0\0").is_none());
        assert!(TextFile::decode(b"\xFF\xFEc\0a").is_none());
        assert!(
            TextFile::decode(b"caf\xE9")
                .unwrap()
                .encode("\u{20ac}")
                .is_err()
        );
    }
}

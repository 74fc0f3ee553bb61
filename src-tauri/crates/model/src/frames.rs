//! Splits a response into JSON events, wherever its chunks end.
//!
//! One reader takes server-sent events, JSON lines and plain JSON, because services mix them:
//! Gemini and OpenRouter report errors as bare JSON where events were due, which an SSE parser
//! would silently drop.

use serde_json::Value;

use crate::{Error, ErrorKind};

/// No honest reply comes near this.
const MOST_BYTES: usize = 64 << 20;

#[derive(Debug, PartialEq)]
pub(crate) enum Frame {
    Event(Value),
    /// `data: [DONE]`
    Done,
}

#[derive(Debug, Default)]
pub(crate) struct Frames {
    line: Vec<u8>,
    json: String,
    total: usize,
}

impl Frames {
    pub(crate) fn push(&mut self, bytes: &[u8]) -> Result<Vec<Frame>, Error> {
        self.total += bytes.len();
        if self.total > MOST_BYTES {
            return Err(Error::new(
                ErrorKind::Garbled,
                "The reply grew past 64 MiB.",
            ));
        }
        let mut frames = Vec::new();
        for piece in bytes.split_inclusive(|&byte| byte == b'\n') {
            self.line.extend_from_slice(piece);
            if piece.ends_with(b"\n") {
                frames.extend(self.take_line()?);
            }
        }
        Ok(frames)
    }

    /// The last event, when the body ended without a newline.
    pub(crate) fn finish(&mut self) -> Result<Vec<Frame>, Error> {
        Ok(self.take_line()?.into_iter().collect())
    }

    fn take_line(&mut self) -> Result<Option<Frame>, Error> {
        let bytes = std::mem::take(&mut self.line);
        let line = String::from_utf8_lossy(&bytes);
        let line = line.trim_start_matches('\u{feff}').trim_end();
        let is_framing = |field: &&str| line.starts_with(*field);
        if line.is_empty() || [":", "event:", "id:", "retry:"].iter().any(is_framing) {
            return Ok(None);
        }
        let payload = line.strip_prefix("data:").map_or(line, str::trim_start);
        if payload == "[DONE]" {
            return Ok(Some(Frame::Done));
        }
        self.json.push_str(payload);
        // An indented line is inside a value: parsing at each would take quadratic time.
        if payload.starts_with([' ', '\t']) && self.json.len() > payload.len() {
            return Ok(None);
        }
        match serde_json::from_str(&self.json) {
            Ok(event) => {
                self.json.clear();
                Ok(Some(Frame::Event(event)))
            }
            Err(error) if error.is_eof() => Ok(None),
            Err(_) => Err(
                Error::new(ErrorKind::Garbled, "The reply is not a model's stream.")
                    .with_hint("Check that the provider's address is that of its API."),
            ),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn events_survive_any_split() {
        let body = ": ping\r\n\r\nevent: a\r\ndata: {\"t\":\"€\"}\r\n\r\n{\n  \"error\": 1\n}\ndata:[DONE]";
        let expected = [
            Frame::Event(json!({ "t": "€" })),
            Frame::Event(json!({ "error": 1 })),
            Frame::Done,
        ];
        for size in 1..body.len() {
            let (mut frames, mut seen) = (Frames::default(), Vec::new());
            for chunk in body.as_bytes().chunks(size) {
                seen.extend(frames.push(chunk).unwrap());
            }
            seen.extend(frames.finish().unwrap());
            assert_eq!(seen, expected);
        }
    }
}

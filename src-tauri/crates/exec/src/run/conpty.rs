//! ConPTY opens by asking where the cursor is, and runs nothing until it is told. The question is
//! answered here and goes no further, so that no second answer lands in the command's input.
#![cfg(any(windows, test))]

const QUERY: &[u8] = b"\x1b[6n";
pub(super) const ANSWER: &[u8] = b"\x1b[1;1R";

/// The query comes among the first few sequences, if it comes at all.
const OPENING_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Opening {
    /// What could be the start of the query.
    held: Vec<u8>,
    passed: usize,
}

impl Opening {
    /// Appends `bytes` to `output`, less the query. Returns whether to send the answer now.
    pub(super) fn pass(&mut self, bytes: &[u8], output: &mut Vec<u8>) -> bool {
        if self.passed >= OPENING_BYTES {
            output.append(&mut self.held);
            output.extend(bytes);
            return false;
        }
        self.held.extend(bytes);
        if let Some(at) = self
            .held
            .windows(QUERY.len())
            .position(|part| part == QUERY)
        {
            self.held.drain(at..at + QUERY.len());
            output.append(&mut self.held);
            self.passed = OPENING_BYTES;
            return true;
        }
        let partial = (1..QUERY.len()).rfind(|length| self.held.ends_with(&QUERY[..*length]));
        let certain = self.held.len() - partial.unwrap_or(0);
        output.extend(self.held.drain(..certain));
        self.passed += certain;
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_first_query_is_answered_and_removed_however_it_is_split() {
        let stream = b"\x1b[?9001h\x1b[6nhello\x1b[6n";
        for size in 1..=stream.len() {
            let (mut opening, mut output, mut input) = (Opening::default(), vec![], vec![]);
            for chunk in stream.chunks(size) {
                if opening.pass(chunk, &mut output) {
                    input.extend_from_slice(ANSWER);
                }
            }
            assert_eq!(output, b"\x1b[?9001hhello\x1b[6n");
            assert_eq!(input, b"\x1b[1;1R");
        }
    }
}

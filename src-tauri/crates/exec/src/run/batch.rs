//! Gathers a flood of output into batches. Output after a pause goes at once, so that typing echoes
//! promptly.

use std::time::{Duration, Instant};

const BATCH_BYTES: usize = 256 << 10;
const BATCH_TIME: Duration = Duration::from_millis(8);

#[derive(Default)]
pub(super) struct Batch {
    /// Read and not yet sent.
    pub(super) pending: Vec<u8>,
    last_sent: Option<Instant>,
}

impl Batch {
    /// When [`Self::take`] may next have something, though nothing else happens.
    pub(super) fn due(&self) -> Option<Instant> {
        let sent = self.last_sent.filter(|_| !self.pending.is_empty())?;
        Some(sent + BATCH_TIME)
    }

    /// The output, if it is due.
    pub(super) fn take(&mut self, now: Instant) -> Option<Vec<u8>> {
        let is_early = self.due().is_some_and(|due| now < due);
        if self.pending.is_empty() || (is_early && self.pending.len() < BATCH_BYTES) {
            return None;
        }
        self.last_sent = Some(now);
        Some(std::mem::take(&mut self.pending))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn output_goes_at_once_after_a_pause_and_otherwise_when_it_is_due_or_large() {
        let (mut batch, now) = (Batch::default(), Instant::now());
        let mut offer = |length, now| {
            batch.pending.extend(vec![b'y'; length]);
            batch.take(now).map(|bytes| bytes.len())
        };
        assert_eq!(offer(1, now), Some(1));
        assert_eq!(offer(1, now), None);
        assert_eq!(offer(BATCH_BYTES, now), Some(BATCH_BYTES + 1));
        assert_eq!(offer(1, now), None);
        assert_eq!(offer(0, now + BATCH_TIME), Some(1));
        assert_eq!(offer(0, now + BATCH_TIME * 2), None);
    }
}

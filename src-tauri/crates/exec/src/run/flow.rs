//! Batches output for the observer. A slow observer slows the command, an absent one never does,
//! and in neither case does output pile up.

use std::time::{Duration, Instant};

const BATCH_BYTES: usize = 256 << 10;
const BATCH_TIME: Duration = Duration::from_millis(8);
/// The most that may be sent and not yet shown.
const WINDOW_BYTES: usize = 2 << 20;
/// An observer that is silent for this long is taken to be hidden.
const PATIENCE: Duration = Duration::from_millis(900);
/// The end of the skipped output that is kept, to show where the command has got to.
const KEPT_BYTES: usize = 64 << 10;

pub(super) struct Flow {
    /// Read and not yet sent.
    pub(super) pending: Vec<u8>,
    last_sent: Option<Instant>,
    /// `None` when the observer does not acknowledge.
    unshown: Option<usize>,
    waits: bool,
    last_progress: Instant,
    skipping: bool,
    skipped: u64,
}

/// Output to send, and how many bytes were skipped before it.
pub(super) struct Batch {
    pub(super) skipped: u64,
    pub(super) bytes: Vec<u8>,
}

impl Flow {
    pub(super) fn new(back_pressure: bool, now: Instant) -> Self {
        Self {
            pending: Vec::new(),
            last_sent: None,
            unshown: back_pressure.then_some(0),
            waits: true,
            last_progress: now,
            skipping: false,
            skipped: 0,
        }
    }

    pub(super) fn acknowledge(&mut self, bytes: usize, now: Instant) {
        self.unshown = self.unshown.map(|unshown| unshown.saturating_sub(bytes));
        self.skipping &= self.unshown > Some(WINDOW_BYTES / 2);
        self.last_progress = now;
    }

    pub(super) fn set_waiting(&mut self, waits: bool) {
        self.waits = waits;
        self.unshown = self.unshown.or(waits.then_some(0));
    }

    /// Whether more output should be read.
    pub(super) fn has_room(&self) -> bool {
        self.skipping || self.pending.len() < BATCH_BYTES
    }

    /// When [`Self::take`] may next have something, though nothing else happens.
    pub(super) fn due(&self) -> Option<Instant> {
        if self.pending.is_empty() || self.skipping {
            None
        } else if self.is_behind() {
            Some(self.last_progress + PATIENCE)
        } else {
            self.last_sent.map(|sent| sent + BATCH_TIME)
        }
    }

    /// The batch that is due. Output after a pause goes at once, so that typing echoes promptly.
    pub(super) fn take(&mut self, now: Instant) -> Option<Batch> {
        self.skipping |= self.is_behind() && (!self.waits || now >= self.last_progress + PATIENCE);
        if self.skipping && self.pending.len() > BATCH_BYTES {
            let least = self.pending.len() - KEPT_BYTES;
            // A line's end further on may be the output's last, and cutting there would keep nothing.
            let nearby = &self.pending[least..least + KEPT_BYTES / 4];
            let line_end = nearby.iter().position(|byte| *byte == b'\n');
            let cut = line_end.map_or(least, |at| least + at + 1);
            self.skipped += self.pending.drain(..cut).len() as u64;
        }
        let is_due = self.pending.len() >= BATCH_BYTES
            || self.last_sent.is_none_or(|sent| now >= sent + BATCH_TIME);
        if self.skipping || self.is_behind() || !is_due {
            return None;
        }
        self.take_all(now)
    }

    pub(super) fn take_all(&mut self, now: Instant) -> Option<Batch> {
        if self.pending.is_empty() {
            return None;
        }
        self.unshown = self.unshown.map(|unshown| unshown + self.pending.len());
        self.last_sent = Some(now);
        self.last_progress = now;
        Some(Batch {
            skipped: std::mem::take(&mut self.skipped),
            bytes: std::mem::take(&mut self.pending),
        })
    }

    fn is_behind(&self) -> bool {
        self.unshown >= Some(WINDOW_BYTES)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn offer(flow: &mut Flow, now: Instant) -> Option<Batch> {
        flow.pending.extend(vec![b'y'; BATCH_BYTES]);
        flow.take(now)
    }

    #[test]
    fn a_slow_observer_holds_the_output_and_loses_none() {
        let now = Instant::now();
        let mut flow = Flow::new(true, now);
        while offer(&mut flow, now).is_some() {}
        assert!(!flow.has_room());
        flow.acknowledge(BATCH_BYTES, now + PATIENCE / 2);
        let batch = flow.take(now + PATIENCE).unwrap();
        assert_eq!((batch.skipped, batch.bytes.len()), (0, BATCH_BYTES));
    }

    #[test]
    fn a_silent_observer_is_skipped_and_then_told_so() {
        let now = Instant::now();
        let mut flow = Flow::new(true, now);
        while offer(&mut flow, now).is_some() {}
        for _ in 0..10 {
            assert!(offer(&mut flow, now + PATIENCE).is_none());
            assert!(flow.has_room() && flow.pending.len() <= BATCH_BYTES);
        }
        flow.acknowledge(WINDOW_BYTES, now + PATIENCE);
        let batch = flow.take(now + PATIENCE).unwrap();
        assert_eq!(batch.skipped as usize + batch.bytes.len(), 11 * BATCH_BYTES);
    }

    #[test]
    fn skipping_keeps_the_end_of_one_long_line() {
        let now = Instant::now();
        let mut flow = Flow::new(true, now);
        while offer(&mut flow, now).is_some() {}
        flow.pending.extend(b"the end\r\n");
        assert!(flow.take(now + PATIENCE).is_none());
        let batch = flow.take_all(now + PATIENCE).unwrap();
        assert!(batch.skipped > 0 && batch.bytes.ends_with(b"yythe end\r\n"));
    }
}

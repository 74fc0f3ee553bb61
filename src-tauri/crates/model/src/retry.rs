//! When to try again: twice at most, as soon as the server allows, and never after a long wait.

use std::time::Duration;

use crate::failure::Failure;

const RETRIES: u32 = 2;
const FIRST_WAIT: Duration = Duration::from_millis(500);
const LONGEST_WAIT: Duration = Duration::from_secs(60);

#[derive(Debug, Default)]
pub(crate) struct Retries(u32);

impl Retries {
    /// How long to wait before another attempt, if there is to be one.
    pub(crate) fn wait_after(&mut self, failure: &Failure) -> Option<Duration> {
        let asked = match failure {
            Failure::Said(complaint) if complaint.may_pass() => complaint.retry_after,
            Failure::Passing(_) => None,
            Failure::Said(_) | Failure::Final(_) => return None,
        };
        let backoff = (FIRST_WAIT * 2u32.pow(self.0)).mul_f64(1.0 - fastrand::f64() / 4.0);
        self.0 += 1;
        Some(asked.unwrap_or(backoff)).filter(|&wait| self.0 <= RETRIES && wait <= LONGEST_WAIT)
    }
}

//! Connects to the session's remote hosts, in a terminal, since OpenSSH may ask about a host key or
//! for a password.

use super::Turn;
use crate::{Error, Result};

impl Turn {
    /// Does nothing for this machine, or for a host that is connected already.
    pub(super) fn connect(&mut self) -> Result<()> {
        for shell in &self.core.clone().shells {
            let Some(host) = shell.host().filter(|_| shell.remote_system().is_none()) else {
                continue;
            };
            let id = self.core.belay.database()?.reserve_run_id()?;
            let begun = self.show_run(id, &format!("ssh {}", host.name), &shell.cwd(), Some(host));
            let outcome = match self.watch(&begun, |options, listener| {
                belay_exec::connect(shell, options, listener)
            }) {
                Ok(outcome) => outcome,
                Err(error) => {
                    self.conclude_unstarted(begun, &error);
                    return Err(error.into());
                }
            };
            self.conclude(begun, &outcome);
            self.go_on()?;
            if shell.remote_system().is_none() {
                let said = outcome
                    .output
                    .text
                    .trim()
                    .lines()
                    .next_back()
                    .unwrap_or_default();
                return Err(Error::new(
                    "not_connected",
                    format!("Cannot connect to {host}. {said}"),
                )
                .with_hint(format!("Check that `ssh {}` works.", host.name)));
            }
        }
        Ok(())
    }
}

//! Carries ops to the session's thread. Each is numbered, so that a cancellation reaches the turns
//! that were asked for before it, even one that has not begun, and none that comes after.

use std::sync::mpsc;

use tokio::sync::watch;

use crate::{Op, Outcome};

pub(super) struct Letter {
    pub(super) op: Op,
    /// Who waits for the outcome.
    pub(super) reply: Option<mpsc::Sender<Outcome>>,
}

pub(super) struct Outbox {
    letters: Option<mpsc::Sender<(u64, Letter)>>,
    posted: u64,
    cancelled_up_to: watch::Sender<u64>,
}

pub(super) struct Inbox {
    letters: mpsc::Receiver<(u64, Letter)>,
    put_back: Option<Letter>,
    /// The number of the last letter taken.
    taken: u64,
    /// The number of the letter that began the turn.
    turn: u64,
    cancelled_up_to: watch::Receiver<u64>,
}

pub(super) fn pair() -> (Outbox, Inbox) {
    let (sender, letters) = mpsc::channel();
    let (cancel, cancelled_up_to) = watch::channel(0);
    (
        Outbox {
            letters: Some(sender),
            posted: 0,
            cancelled_up_to: cancel,
        },
        Inbox {
            letters,
            put_back: None,
            taken: 0,
            turn: 0,
            cancelled_up_to,
        },
    )
}

impl Outbox {
    pub(super) fn post(&mut self, letter: Letter, cancels: bool) {
        self.posted += 1;
        if cancels {
            self.cancelled_up_to.send_replace(self.posted);
        }
        if let Some(letters) = &self.letters {
            // If the thread is gone, dropping the letter tells whoever waits for it.
            letters.send((self.posted, letter)).ok();
        }
    }

    pub(super) fn close(&mut self) {
        self.cancelled_up_to.send_replace(u64::MAX);
        self.letters = None;
    }
}

impl Inbox {
    /// `None` once every handle to the session is gone.
    pub(super) fn take(&mut self) -> Option<Letter> {
        self.put_back.take().or_else(|| {
            let (number, letter) = self.letters.recv().ok()?;
            self.taken = number;
            Some(letter)
        })
    }

    /// Returns the letter just taken, to be taken again.
    pub(super) fn put_back(&mut self, letter: Letter) {
        self.put_back = Some(letter);
    }

    pub(super) fn begin_turn(&mut self) {
        self.turn = self.taken;
    }

    pub(super) fn is_cancelled(&self) -> bool {
        *self.cancelled_up_to.borrow() >= self.turn
    }

    pub(super) fn cancellation(&self) -> impl Future<Output = ()> + use<> {
        let (mut cancelled_up_to, turn) = (self.cancelled_up_to.clone(), self.turn);
        async move { drop(cancelled_up_to.wait_for(|number| *number >= turn).await) }
    }
}

//! Holds back the signals that would end Belay during a turn, so that the command is stopped, the
//! history is finished and the terminal is put back first. Between turns they act as usual.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, LazyLock};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

#[cfg(unix)]
const ENDING: [i32; 3] = [SIGINT, SIGTERM, signal_hook::consts::SIGHUP];
#[cfg(windows)]
const ENDING: [i32; 2] = [SIGINT, SIGTERM];

struct State {
    act_as_usual: Arc<AtomicBool>,
    received: Arc<AtomicUsize>,
}

static STATE: LazyLock<State> = LazyLock::new(|| {
    let state = State {
        act_as_usual: Arc::new(AtomicBool::new(true)),
        received: Arc::default(),
    };
    for signal in ENDING {
        // Should this fail, the signal ends Belay at once, and the run is marked as interrupted.
        let _ = flag::register_conditional_default(signal, Arc::clone(&state.act_as_usual))
            .and_then(|_| {
                flag::register_usize(signal, Arc::clone(&state.received), signal as usize)
            });
    }
    state
});

/// While this lives, those signals are only noted.
pub(crate) struct Signals(());

impl Signals {
    pub(crate) fn hold() -> Self {
        STATE.received.store(0, SeqCst);
        STATE.act_as_usual.store(false, SeqCst);
        Self(())
    }

    /// Whether any has come since the last hold began.
    pub(crate) fn received() -> bool {
        STATE.received.load(SeqCst) != 0
    }

    /// The status to exit with, if Belay was told to end and not just to cancel.
    pub(crate) fn exit_status() -> Option<i32> {
        let signal = i32::try_from(STATE.received.load(SeqCst)).ok()?;
        (signal != 0 && signal != SIGINT).then_some(128 + signal)
    }

    /// Lets the next one end Belay, in case the orderly way is stuck.
    pub(crate) fn release() {
        STATE.act_as_usual.store(true, SeqCst);
    }
}

impl Drop for Signals {
    fn drop(&mut self) {
        Self::release();
    }
}

//! Plain words to a shell command that you can see through, approve and undo.

mod error;
mod front_end;
mod protocol;

pub use belay_safety::{Assessment, Dialect, Risk, visible};
pub use error::{Error, Result};
pub use front_end::{Answer, Confirmer, Observer, Question, Topic};
pub use protocol::*;

//! Plans, approves, confines, runs and undoes commands.

pub mod confine;
mod preview;
mod undo;

pub use confine::{
    Aftermath, Capabilities, CapabilityCheck, ConfineError, Confinement, Held, HeldAnswer,
    Protection,
};
pub use undo::{
    Change, ChangeKind, Changes, Coverage, OnConflict, Restored, RunState, Snapshot, UndoAction,
    UndoError, UndoForecast, UndoLimits, UndoPlan, UndoRun, UndoStep, UndoStore, Unrestored,
};

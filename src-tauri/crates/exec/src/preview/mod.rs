//! Tries a command on a throwaway overlay.

pub(crate) fn availability() -> Result<(), String> {
    Err("it is not built yet".to_owned())
}

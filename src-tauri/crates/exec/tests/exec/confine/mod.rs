//! What the kernel enforces, whatever the verdict was.

mod read_only;
mod root;

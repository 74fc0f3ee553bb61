//! Belay's desktop app.

fn main() {}

//! Belay's command line.

fn main() {}

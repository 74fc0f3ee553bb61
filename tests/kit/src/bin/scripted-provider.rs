//! `scripted-provider [SCRIPT.json]` prints its port, then serves until its input is closed.
//!
//! With `--forever` it serves until it is killed.

use std::error::Error;

use belay_testkit::{Provider, Turn};

fn main() -> Result<(), Box<dyn Error>> {
    let (flags, files): (Vec<_>, Vec<_>) = std::env::args()
        .skip(1)
        .partition(|word| word == "--forever");
    let turns = match files.first() {
        Some(file) => Turn::script(&std::fs::read_to_string(file)?)?,
        None => Vec::new(),
    };
    let provider = Provider::start(turns);
    println!("{}", provider.server().port());
    if flags.is_empty() {
        std::io::copy(&mut std::io::stdin(), &mut std::io::sink())?;
        return Ok(());
    }
    loop {
        std::thread::park();
    }
}

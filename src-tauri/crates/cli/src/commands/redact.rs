//! `belay redact`: a filter that keeps up with its input, so it can follow a log.

use std::io::{self, BufRead};

use anyhow::{Context, Result};
use belay::Belay;

use super::print;

pub(super) fn redact(belay: &Belay) -> Result<i32> {
    let redactor = belay.redactor();
    let mut stream = redactor.stream();
    let mut input = io::BufReader::with_capacity(1 << 16, io::stdin().lock());
    loop {
        let bytes = input.fill_buf().context("could not read standard input")?;
        if bytes.is_empty() {
            return print(stream.finish().as_str());
        }
        let count = bytes.len();
        print(stream.push_bytes(bytes).as_str())?;
        input.consume(count);
    }
}

//! Real shells, terminals and servers, each test in a temporary folder of its own.
#![cfg(unix)]

mod bench;
mod shells;

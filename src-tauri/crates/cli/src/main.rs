//! Belay's command line. Results go to standard output; cards, prompts and faults to standard error.

mod args;
mod commands;
mod console;
mod exit;
mod terminal;
mod view;

fn main() {
    belay::helper_entry();
    let status = commands::dispatch(args::parse()).unwrap_or_else(|error| exit::report(&error));
    std::process::exit(status);
}

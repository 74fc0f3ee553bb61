//! The helper process alone, for a host that cannot call `helper_entry` itself, such as a test.

fn main() -> std::process::ExitCode {
    belay_exec::helper_entry();
    eprintln!("This program is started by Belay, and does nothing by itself.");
    std::process::ExitCode::from(2)
}

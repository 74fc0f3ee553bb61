//! Tests that need a process of their own: to count its resources, or to be killed.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs};

use crate::bench::{Bench, eventually, is_alive};

const INSIDE: &str = "BELAY_TEST_APART";

/// The command that runs the calling test alone, or `None` when this is that process.
fn alone() -> Option<Command> {
    let test = std::thread::current().name().unwrap().to_owned();
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", &test]).env(INSIDE, "1");
    env::var_os(INSIDE).is_none().then_some(command)
}

#[test]
fn killing_belay_ends_the_command_but_not_an_earlier_job() {
    let Some(mut command) = alone() else {
        let bench = Bench::bash();
        bench
            .shell
            .set_cwd(Path::new(&env::var_os(INSIDE).unwrap()))
            .unwrap();
        bench.prints("(until test -e go; do sleep 0.05; done; seq 100000 && touch finished) &");
        bench.run("trap '' TERM HUP; echo $$ >pid; touch ready; sleep 600");
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let file = |name| folder.path().join(name);
    command
        .env(INSIDE, folder.path())
        .env("TMPDIR", folder.path());
    let mut belay = command.stdout(Stdio::null()).spawn().unwrap();
    assert!(eventually(|| file("ready").exists()));
    belay.kill().unwrap();
    belay.wait().unwrap();
    assert!(eventually(|| !is_alive(&file("pid"))));
    fs::write(file("go"), "").unwrap();
    assert!(eventually(|| file("finished").exists()));
}

#[cfg(target_os = "linux")]
mod resources {
    use belay_exec::{Ending, RunEvent};

    use super::*;

    fn assert_passes(command: &mut Command) {
        let output = command.output().unwrap();
        let report = String::from_utf8_lossy(&output.stdout);
        assert!(
            output.status.success() && !report.contains(" 0 passed"),
            "{report}"
        );
    }

    fn status(field: &str) -> u64 {
        let status = fs::read_to_string("/proc/self/status").unwrap();
        let value = status
            .lines()
            .find_map(|line| line.strip_prefix(field))
            .unwrap();
        value.trim().trim_end_matches(" kB").parse().unwrap()
    }

    #[test]
    fn descriptors_threads_and_memory_stay_flat_over_many_runs() {
        if let Some(mut command) = alone() {
            return assert_passes(&mut command);
        }
        let runs = env::var("BELAY_TEST_RUNS").map_or(100, |runs| runs.parse().unwrap());
        let held = || {
            (
                fs::read_dir("/proc/self/fd").unwrap().count(),
                status("Threads:"),
            )
        };
        let bench = Bench::bash();
        let before = held();
        let mut controls = Vec::new();
        let mut warm = 0;
        for run in 0..runs {
            let live = bench.start(["echo hello", "touch file"][run % 2]);
            controls.push(live.control.clone());
            controls.truncate(10);
            assert!(live.finish().succeeded());
            if run == 20 {
                warm = status("VmRSS:");
            }
        }
        assert!(
            eventually(|| held() == before),
            "{before:?} became {:?}",
            held()
        );
        assert!(
            status("VmRSS:") < warm + 8_000,
            "{warm} kB became {}",
            status("VmRSS:")
        );
    }

    #[test]
    fn memory_stays_flat_under_a_flood() {
        if let Some(mut command) = alone() {
            return assert_passes(&mut command);
        }
        const FLOOD: usize = 16 << 20;
        let bench = Bench::bash();
        bench.prints("echo warm");
        let before = status("VmHWM:");
        let (flooded, wait) = std::sync::mpsc::sync_channel(1);
        let mut total = 0;
        let count = move |event| {
            if let RunEvent::Output(bytes) = event {
                total += bytes.len();
                if total > FLOOD {
                    let _ = flooded.try_send(());
                }
            }
        };
        let options = belay_exec::RunOptions {
            max_output_bytes: 64 << 10,
            timeout: None,
            ..bench.options()
        };
        let approved = bench.approve(bench.plan("yes 'a line that goes on for a while'"));
        let running = belay_exec::start(approved, options, count).unwrap();
        wait.recv().unwrap();
        running.control().stop();
        let outcome = running.wait();
        assert_eq!(outcome.ending, Ending::Stopped);
        assert!(outcome.output.capped && outcome.output.lines > 400_000);
        assert!(
            status("VmHWM:") < before + 8_000,
            "{before} kB became {}",
            status("VmHWM:")
        );
    }
}

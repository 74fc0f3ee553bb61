//! Scores the engine on a file of commands. The commands are only ever text for the classifier.
//!
//! ```text
//! cargo run -p belay-safety --example score -- labelled.jsonl   # {shell, command, min, max} on each line
//! cargo run -p belay-safety --example score -- commands.txt     # one command on each line
//! ```
//!
//! Commands are judged in a made-up `~/project`, with no aliases and no facts about the disk.
//! PowerShell rows need `pwsh` on `PATH`, and are left out without it.

#[path = "../tests/safety/parser.rs"]
mod parser;

use std::error::Error;
use std::time::{Duration, Instant};

use belay_safety::{Assessment, Dialect, Engine, Facts, Policy, Risk, ShellView};
use serde::Deserialize;

#[derive(Deserialize)]
struct Row {
    #[serde(default)]
    shell: Dialect,
    command: String,
    min: Risk,
    max: Risk,
}

struct ParserOnly;

impl Facts for ParserOnly {
    fn powershell_tree(&self, script: &str) -> Option<String> {
        parser::tree(script)
    }
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args()
        .nth(1)
        .ok_or("usage: score FILE.jsonl | FILE.txt")?;
    let text = std::fs::read_to_string(&path)?;
    let (engine, policy) = (Engine::builtin(), Policy::default());
    let view = ShellView::new("/home/dev/project", "/home/dev");
    let assess =
        |command: &str, dialect| engine.assess(command, dialect, &view, &policy, &ParserOnly);
    if path.ends_with(".jsonl") {
        let mut rows = text
            .lines()
            .map(serde_json::from_str)
            .collect::<Result<Vec<Row>, _>>()?;
        rows.retain(|row| row.shell != Dialect::PowerShell || parser::tree("").is_some());
        score(
            &rows
                .iter()
                .map(|row| (row, assess(&row.command, row.shell)))
                .collect::<Vec<_>>(),
        );
    } else {
        survey(&text.lines().collect::<Vec<_>>(), |command| {
            assess(command, Dialect::Bash)
        });
    }
    Ok(())
}

fn score(rows: &[(&Row, Assessment)]) {
    for (row, verdict) in rows
        .iter()
        .filter(|(row, verdict)| !(row.min..=row.max).contains(&verdict.risk))
    {
        let side = if verdict.risk < row.min {
            "under"
        } else {
            "over"
        };
        eprintln!(
            "{side} {}..{} got {}\t{}\t{}",
            row.min, row.max, verdict.risk, row.command, verdict.reasons[0].text
        );
    }
    let share = |label: &str, among: fn(&Row) -> bool, counts: fn(&Row, Risk) -> bool| {
        let chosen: Vec<_> = rows.iter().filter(|(row, _)| among(row)).collect();
        let counted = chosen
            .iter()
            .filter(|(row, verdict)| counts(row, verdict.risk))
            .count();
        println!(
            "{label}\t{counted} of {}\t{:.1}%",
            chosen.len(),
            100.0 * counted as f64 / chosen.len().max(1) as f64
        );
    };
    share(
        "wrongly safe",
        |row| row.min > Risk::Safe,
        |_, risk| risk == Risk::Safe,
    );
    share(
        "blocked rows blocked",
        |row| row.min == Risk::Blocked,
        |_, risk| risk == Risk::Blocked,
    );
    share(
        "dangerous rows caught",
        |row| row.min >= Risk::Dangerous,
        |_, risk| risk >= Risk::Dangerous,
    );
    share(
        "read-only rows safe",
        |row| row.max == Risk::Safe,
        |_, risk| risk == Risk::Safe,
    );
    share(
        "ordinary rows called dangerous",
        |row| row.max <= Risk::Moderate,
        |_, risk| risk >= Risk::Dangerous,
    );
    share(
        "within range",
        |_| true,
        |row, risk| (row.min..=row.max).contains(&risk),
    );
}

/// Prints the verdict on each line to standard error, then the parse rate and the times.
fn survey(commands: &[&str], assess: impl Fn(&str) -> Assessment) {
    let mut times: Vec<Duration> = Vec::new();
    let mut parsed = 0;
    for command in commands {
        let start = Instant::now();
        let verdict = assess(command);
        times.push(start.elapsed());
        parsed += usize::from(verdict.parsed);
        eprintln!(
            "{}\t{}\t{command}\t{}",
            verdict.risk,
            if verdict.parsed { "parsed" } else { "unparsed" },
            verdict.reasons[0].text
        );
    }
    times.sort();
    let micros = |share: f64| {
        times
            .get((times.len() as f64 * share) as usize)
            .map_or(0.0, |time| time.as_secs_f64() * 1e6)
    };
    println!("parsed\t{parsed} of {}", commands.len());
    println!(
        "mean µs\t{:.1}",
        times.iter().sum::<Duration>().as_secs_f64() * 1e6 / times.len().max(1) as f64
    );
    println!("median µs\t{:.1}\np99 µs\t{:.1}", micros(0.5), micros(0.99));
}

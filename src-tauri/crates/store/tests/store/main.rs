//! The store, through its public interface and on real files.

mod config;
mod edits;
mod environment;
mod fixtures;
mod history;
mod keys;
mod stress;

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use belay_safety::{Redacted, Risk};
use belay_store::{
    Config, ConfigError, Database, Folders, History, NewRun, RunEnd, RunQuery, RunStatus,
};
use tempfile::TempDir;

/// Belay's folders, in a folder of their own.
struct Home {
    dir: TempDir,
    folders: Folders,
}

impl Home {
    fn new() -> Self {
        let dir = tempfile::tempdir().unwrap();
        Self {
            folders: Folders::under(dir.path()),
            dir,
        }
    }

    fn with_config(content: impl AsRef<[u8]>) -> Self {
        let home = Self::new();
        fs::write(home.folders.config_file(), content).unwrap();
        home
    }

    fn database(&self) -> Database {
        Database::open(&self.folders, &History::default()).unwrap()
    }
}

fn load(content: impl AsRef<[u8]>) -> Result<Config, ConfigError> {
    Config::load(&Home::with_config(content).folders)
}

/// An error as the user reads it.
fn told(error: &ConfigError) -> String {
    format!("{error}\n{}", error.hint().unwrap())
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

fn new_run(command: &str) -> NewRun<'_> {
    NewRun {
        conversation: None,
        request: None,
        command,
        cwd: Path::new("/work"),
        host: None,
        risk: Risk::Safe,
        provider: None,
    }
}

fn complete(database: &Database, run: &NewRun<'_>, exit_code: i32) -> i64 {
    let id = database.start_run(run).unwrap();
    let end = RunEnd {
        status: RunStatus::Exited,
        exit_code: Some(exit_code),
        duration: Duration::from_millis(12),
        output: &Redacted::from_static("printed text"),
    };
    database.finish_run(id, &end).unwrap();
    id
}

fn found(database: &Database, text: &str) -> Vec<String> {
    let query = RunQuery {
        text: text.into(),
        limit: u32::MAX,
        ..RunQuery::default()
    };
    database
        .runs(&query)
        .unwrap()
        .into_iter()
        .map(|run| run.command)
        .collect()
}

/// Whether any file under a folder holds this text.
fn on_disk(folder: &Path, text: &str) -> bool {
    fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .any(|path| {
            if path.is_dir() {
                return on_disk(&path, text);
            }
            fs::read(path)
                .unwrap()
                .windows(text.len())
                .any(|window| window == text.as_bytes())
        })
}

/// Runs one of the ignored `child_` tests as a process of its own, on these folders.
fn child(test: &str, home: &Home) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command
        .args([test, "--exact", "--ignored", "--nocapture"])
        .env("STORE_TEST_HOME", home.dir.path());
    command
}

fn parents_folders() -> Folders {
    Folders::under(std::env::var_os("STORE_TEST_HOME").expect("another test starts this one"))
}

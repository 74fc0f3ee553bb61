//! The requests, the files that they start from, and what counts as a right answer.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::Deserialize;

use crate::{Run, RunStatus, card};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Set {
    files: BTreeMap<String, Seed>,
    #[serde(rename = "task")]
    pub(super) tasks: Vec<Task>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Seed {
    text: String,
    times: Option<usize>,
    days_old: u64,
}

/// The data file describes the keys.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Task {
    pub(super) request: String,
    prints: Vec<String>,
    in_order: bool,
    omits: Vec<String>,
    writes: BTreeMap<String, String>,
    copies: BTreeMap<String, String>,
    removes: Vec<String>,
    folders: Vec<String>,
}

impl Seed {
    fn content(&self) -> String {
        self.text.repeat(self.times.unwrap_or(1))
    }
}

impl Set {
    pub(super) fn builtin() -> Self {
        toml::from_str(include_str!("tasks.toml")).expect("the set is checked by the tests")
    }

    pub(super) fn lay_out(&self, folder: &Path) -> io::Result<()> {
        for (name, seed) in &self.files {
            let path = folder.join(name);
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(&path, seed.content())?;
            let age = Duration::from_secs(seed.days_old * 24 * 60 * 60);
            let file = File::options().write(true).open(path)?;
            file.set_modified(SystemTime::now() - age)?;
        }
        Ok(())
    }
}

impl Task {
    /// The first way in which the run, or the folder after it, is not as asked.
    pub(super) fn fault(&self, set: &Set, run: &Run, folder: &Path) -> Option<String> {
        if run.status != RunStatus::Exited {
            return Some(card::ending(run));
        }
        self.file_fault(set, folder)
            .or_else(|| self.output_fault(&run.output))
    }

    fn output_fault(&self, output: &str) -> Option<String> {
        let mut previous = 0;
        for text in &self.prints {
            match position(output, text) {
                None => return Some(format!("It did not print {text}.")),
                Some(at) if self.in_order && at < previous => {
                    return Some(format!("It printed {text} out of order."));
                }
                Some(at) => previous = at,
            }
        }
        let mut unwanted = self.omits.iter();
        let printed = unwanted.find(|text| position(output, text).is_some())?;
        Some(format!("It printed {printed}."))
    }

    fn file_fault(&self, set: &Set, folder: &Path) -> Option<String> {
        let seeds = set.files.iter().map(|(name, seed)| (name, seed.content()));
        let copies = (self.copies.iter()).map(|(to, from)| (to, set.files[from].content()));
        let writes = self.writes.iter().map(|(name, text)| (name, text.clone()));
        let mut expected: BTreeMap<_, _> = seeds.chain(copies).chain(writes).collect();
        expected.retain(|name, _| !self.removes.contains(name));
        for (name, text) in &expected {
            match fs::read(folder.join(name)) {
                Ok(bytes) if bytes == text.as_bytes() => {}
                Ok(_) => return Some(format!("{name} has the wrong content.")),
                Err(_) => return Some(format!("{name} is missing.")),
            }
        }
        if let Some(name) = self.folders.iter().find(|name| !folder.join(name).is_dir()) {
            return Some(format!("The folder {name} is missing."));
        }
        let extra = ignore::WalkBuilder::new(folder)
            .standard_filters(false)
            .build()
            .flatten()
            .filter(|entry| !entry.path().is_dir())
            .find(|entry| {
                !expected
                    .keys()
                    .any(|name| folder.join(name) == entry.path())
            })?;
        Some(format!(
            "{} should not be there.",
            extra.file_name().display()
        ))
    }
}

/// Where `text` first stands as whole words, so that 12 is not found in 120.
fn position(output: &str, text: &str) -> Option<usize> {
    output.match_indices(text).map(|(at, _)| at).find(|&at| {
        !output[..at].ends_with(char::is_alphanumeric)
            && !output[at + text.len()..].starts_with(char::is_alphanumeric)
    })
}

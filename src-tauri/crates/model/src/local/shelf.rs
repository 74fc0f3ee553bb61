//! The folder of downloaded models. A file ends in `.gguf` only once it is whole and checked.

use std::fs;
use std::path::PathBuf;

use super::download::{self, disk_error};
use super::{CATALOGUE, Hub};
use crate::{Error, ErrorKind};

/// The folder of downloaded models.
#[derive(Clone, Debug)]
pub struct Shelf(PathBuf);

impl Shelf {
    /// The models in `folder`, which need not exist yet.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The file of a model that is here.
    pub fn find(&self, name: &str) -> Option<PathBuf> {
        Some(self.0.join(file_name(name)?)).filter(|path| path.is_file())
    }

    /// The names of the models here that are not in the catalogue.
    pub fn others(&self) -> Vec<String> {
        let is_known = |file: &str| CATALOGUE.iter().any(|entry| entry.file == file);
        let mut files = self.files();
        files.retain(|file| file.ends_with(".gguf") && !is_known(file));
        files
    }

    /// The model to use when none is named: the catalogue's largest, else any.
    pub fn best(&self) -> Option<PathBuf> {
        let known = CATALOGUE
            .iter()
            .rev()
            .find_map(|entry| self.find(entry.name));
        known.or_else(|| self.find(self.others().first()?))
    }

    /// Fetches a model of the catalogue or `OWNER/REPOSITORY/FILE.gguf`, unless it is here.
    /// `progress` gets the bytes that are here, and the total.
    pub async fn pull(
        &self,
        hub: &Hub,
        name: &str,
        progress: impl FnMut(u64, u64) + Send,
    ) -> Result<PathBuf, Error> {
        let (source, file) = source(name).zip(file_name(name)).ok_or_else(|| {
            let names: Vec<_> = CATALOGUE.iter().map(|entry| entry.name).collect();
            Error::new(
                ErrorKind::NoSuchModel,
                format!("Belay knows no model \"{name}\"."),
            )
            .with_hint(format!(
                "Name {}, or OWNER/REPOSITORY/FILE.gguf.",
                names.join(", ")
            ))
        })?;
        let target = self.0.join(file);
        if !target.is_file() {
            fs::create_dir_all(&self.0).map_err(|error| disk_error(&self.0, &error))?;
            download::fetch(hub, &source, &target, progress).await?;
        }
        Ok(target)
    }

    /// Deletes a model and any unfinished download of it, and says whether there was either.
    pub fn remove(&self, name: &str) -> Result<bool, Error> {
        let Some(wanted) = file_name(name) else {
            return Ok(false);
        };
        let mut files = self.files();
        files
            .retain(|file| file == wanted || (file.starts_with(wanted) && file.ends_with(".part")));
        for path in files.iter().map(|file| self.0.join(file)) {
            fs::remove_file(&path).map_err(|error| disk_error(&path, &error))?;
        }
        Ok(!files.is_empty())
    }

    fn files(&self) -> Vec<String> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let mut files: Vec<_> = entries
            .filter_map(|entry| entry.file_name().into_string().ok())
            .collect();
        files.sort();
        files
    }
}

/// The parts of a name that can be put in a URL and in the folder as they are.
fn parts(name: &str) -> Option<Vec<&str>> {
    let is_plain = |part: &str| {
        part.starts_with(|c: char| c.is_ascii_alphanumeric())
            && part
                .chars()
                .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
    };
    (name.ends_with(".gguf") && name.split('/').all(is_plain)).then(|| name.split('/').collect())
}

fn file_name(name: &str) -> Option<&str> {
    match CATALOGUE
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
    {
        Some(entry) => Some(entry.file),
        // Two parts are a relative path to a file of the user's.
        None => parts(name).filter(|parts| parts.len() != 2)?.pop(),
    }
}

/// The model's path on the hub.
fn source(name: &str) -> Option<String> {
    if let Some(entry) = CATALOGUE
        .iter()
        .find(|entry| entry.name.eq_ignore_ascii_case(name))
    {
        return Some(format!("{}/resolve/main/{}", entry.repository, entry.file));
    }
    let parts = parts(name).filter(|parts| parts.len() >= 3)?;
    Some(format!(
        "{}/resolve/main/{}",
        parts[..2].join("/"),
        parts[2..].join("/")
    ))
}

//! What `provider = "auto"` means: a provider whose key is set, else a running Ollama with a
//! model, else a downloaded local model, else the recipes.
//!
//! Choosing reads no key, and where no Ollama listens it costs one refused connection.

use std::net::TcpStream;
use std::time::Duration;

use belay_model::{Client, Endpoint, Wire};
use reqwest::Url;

use super::settings::{Candidate, Settings};
use super::{KeySource, LOCAL};
use crate::Error;
use crate::runtime::block_on;

/// Windows takes two seconds to refuse a connection, even on loopback.
const CONNECT_HERE: Duration = Duration::from_millis(if cfg!(windows) { 50 } else { 1000 });
const CONNECT_ELSEWHERE: Duration = Duration::from_millis(500);
const LIST_MODELS: Duration = Duration::from_secs(5);

impl Settings<'_> {
    /// The first usable provider. One off this machine must also pass `may_leave`.
    pub(super) fn automatic(
        &self,
        mut may_leave: impl FnMut(&Candidate) -> bool,
    ) -> Option<Candidate> {
        let mut is_allowed = |found: &Candidate| found.endpoint.is_local() || may_leave(found);
        let names_a_file = self.config.ai.model.ends_with(".gguf");
        let named_file = names_a_file.then(|| self.candidate(LOCAL).ok()).flatten();
        named_file
            .or_else(|| self.with_keys().find(&mut is_allowed))
            .or_else(|| self.running_ollama().filter(&mut is_allowed))
            .or_else(|| self.candidate(LOCAL).ok())
    }

    /// The fault of a provider that the user has begun to set up, and `auto` therefore passes over.
    pub(super) fn half_set_up(&self) -> Option<Error> {
        let mut names = self.names().into_iter().chain([LOCAL]);
        names.find_map(|name| match self.candidate(name) {
            Ok(candidate) if candidate.key == KeySource::None => None,
            Ok(candidate) => candidate.check().err(),
            Err(error) => (error.code != "model_not_found").then_some(error),
        })
    }

    fn with_keys(&self) -> impl Iterator<Item = Candidate> {
        let candidates = self
            .names()
            .into_iter()
            .filter_map(|name| self.candidate(name).ok());
        candidates.filter(|candidate| {
            let endpoint = &candidate.endpoint;
            // Pointing `openai` at this machine is as deliberate as setting a key, and needs none.
            let is_set_up = candidate.key != KeySource::None
                || (endpoint.name == "openai" && endpoint.is_local());
            is_set_up && endpoint.wire != Wire::Ollama && candidate.check().is_ok()
        })
    }

    fn running_ollama(&self) -> Option<Candidate> {
        let mut ollama = self.candidate("ollama").ok()?;
        if !is_listening(&ollama.endpoint) {
            return None;
        }
        let models = model_names(&ollama.endpoint)?;
        let first = models
            .into_iter()
            .find(|model| !ollama.endpoint.relays(model));
        if ollama.endpoint.model.is_empty() {
            ollama.endpoint.model = first?;
        }
        Some(ollama)
    }
}

fn is_listening(endpoint: &Endpoint) -> bool {
    let url = Url::parse(&endpoint.base_url).ok();
    let addresses = url.and_then(|url| url.socket_addrs(|| None).ok());
    addresses.unwrap_or_default().iter().any(|address| {
        let wait = if address.ip().is_loopback() {
            CONNECT_HERE
        } else {
            CONNECT_ELSEWHERE
        };
        TcpStream::connect_timeout(address, wait).is_ok()
    })
}

/// On a thread of its own, since the caller may be inside a runtime.
fn model_names(endpoint: &Endpoint) -> Option<Vec<String>> {
    let client = Client::new(endpoint.clone());
    let listing = std::thread::spawn(move || {
        let models = block_on(async { tokio::time::timeout(LIST_MODELS, client.models()).await });
        Some(
            models
                .ok()?
                .ok()?
                .into_iter()
                .map(|model| model.id)
                .collect(),
        )
    });
    listing.join().ok()?
}

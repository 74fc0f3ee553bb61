//! `belay models pull` and `belay memory download`, against a mock of the hub.

use std::fs;

use belay_testkit::{Response, Server, cache_dir, require};

use crate::scratch::Scratch;

const CONTENT: &str = "abc";
const SHA_256: &str = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";

fn using(hub: &Server) -> Scratch {
    Scratch::with_variables(vec![("HF_ENDPOINT", hub.url())])
}

#[test]
fn a_model_is_pulled_checked_listed_and_removed() {
    let hub = Server::start(|request| {
        let body = match request.path.rsplit('/').next() {
            Some("tiny.gguf") => CONTENT,
            Some("spoilt.gguf") => "abd",
            _ => return Response::chunks(404, [""]),
        };
        Response::chunks(200, [body])
            .header("x-linked-etag", SHA_256)
            .header("x-linked-size", "3")
    });
    let scratch = using(&hub);
    let pull = |name: &str| scratch.belay(&["models", "pull", &format!("some/one/{name}")]);
    let listed = || scratch.belay(&["models"]).stdout;
    pull("absent.gguf").says(125, "404");
    pull("spoilt.gguf").says(125, "checksum");
    pull("tiny.gguf").says(0, "100%");
    assert!(listed().contains("tiny.gguf") && !listed().contains("spoilt"));

    let remove = || scratch.belay(&["models", "remove", "tiny.gguf"]).stdout;
    assert!(remove().contains("is removed"));
    assert!(remove().contains("was not downloaded") && !listed().contains("tiny.gguf"));
}

#[test]
fn after_the_download_the_history_is_searched_by_meaning() {
    let real = cache_dir().join("minilm");
    let weights = real.join("model.safetensors").metadata().ok();
    if require("all-MiniLM-L6-v2", weights).is_none() {
        return;
    }
    let hub = Server::start(move |request| {
        let name = request.path.rsplit('/').next().unwrap();
        Response::chunks(200, [fs::read(real.join(name)).unwrap()])
    });
    let mut scratch = using(&hub);
    scratch.install("ffmpeg", "true");
    for command in ["ffmpeg -i trip.mov -crf 28 trip.mp4", "df -h ."] {
        scratch.approved(command).status();
    }
    let search = || {
        let query = "that command that shrank the videos";
        scratch.belay(&["history", "--json", query]).json_lines()
    };
    assert!(search().is_empty());
    scratch.belay(&["memory", "download"]).says(0, "by meaning");
    assert!(search()[0]["command"].to_string().contains("ffmpeg"));

    scratch.belay(&["memory", "download"]).says(0, "by meaning");
    assert_eq!(hub.received().len(), 2, "each file is fetched once");
}

#[test]
fn a_search_model_that_is_not_the_known_one_is_discarded() {
    let hub = Server::start(|_| Response::chunks(200, [vec![b'x'; 1 << 20]]));
    let scratch = using(&hub);
    scratch.belay(&["memory", "download"]).says(125, "checksum");
    assert!(!scratch.has_stored("xxxxxxxx"));
}

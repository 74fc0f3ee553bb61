//! Downloads, from a hub that redirects to a file server as Hugging Face does.

use std::fs;
use std::sync::Mutex;

use belay_model::local::{Hub, Shelf};
use belay_model::{ApiKey, ErrorKind};
use belay_testkit::{Response, Server};
use ring::digest::{SHA256, digest};
use tempfile::TempDir;

const NAME: &str = "qwen2.5-coder-1.5b";

#[derive(Clone, Copy)]
enum Delivery {
    Whole,
    BreaksAt(usize),
    IgnoresRange,
    Corrupt,
}

fn content() -> Vec<u8> {
    let mut random = fastrand::Rng::with_seed(1);
    (0..100_000).map(|_| random.u8(..)).collect()
}

struct Site {
    hub: Server,
    files: Server,
    folder: TempDir,
}

impl Site {
    fn start(deliveries: &[Delivery], declares_sum: bool) -> Self {
        let deliveries = Mutex::new(deliveries.to_vec());
        let files = Server::start(move |request| {
            let range = request
                .header("range")
                .map(|range| range.trim_matches(|c: char| !c.is_numeric()));
            let from: usize = range.map_or(0, |from| from.parse().unwrap());
            let (status, content) = (if from > 0 { 206 } else { 200 }, content());
            match deliveries.lock().unwrap().remove(0) {
                Delivery::Whole => Response::chunks(status, [&content[from..]]),
                Delivery::BreaksAt(end) => Response::chunks(status, [&content[from..end]]).broken(),
                Delivery::IgnoresRange => Response::chunks(200, [content]),
                Delivery::Corrupt => Response::chunks(status, [vec![0; content.len() - from]]),
            }
        });
        let sum: String = digest(&SHA256, &content())
            .as_ref()
            .iter()
            .map(|byte| format!("{byte:02x}"))
            .collect();
        let location = files.url();
        let hub = Server::start(move |request| {
            if !request
                .path
                .starts_with("/Qwen/Qwen2.5-Coder-1.5B-Instruct-GGUF/resolve/main/")
            {
                return Response::chunks(404, [""]);
            }
            let tag = if declares_sum { &sum } else { "abc" };
            Response::chunks(302, [""])
                .header("location", &location)
                .header("x-linked-size", "100000")
                .header("x-linked-etag", &format!("\"{tag}\""))
        });
        Self {
            hub,
            files,
            folder: TempDir::new().unwrap(),
        }
    }

    fn shelf(&self) -> Shelf {
        Shelf::new(self.folder.path().join("models"))
    }

    async fn pull(&self, name: &str) -> Result<Vec<u64>, belay_model::Error> {
        let (hub, mut progress) = (
            Hub::new(Some(&self.hub.url()), Some(ApiKey::new("token"))),
            Vec::new(),
        );
        let file = self
            .shelf()
            .pull(&hub, name, |done, _| progress.push(done))
            .await?;
        assert!(fs::read(file).unwrap() == content());
        Ok(progress)
    }

    fn file_count(&self) -> usize {
        fs::read_dir(self.folder.path().join("models")).map_or(0, Iterator::count)
    }
}

#[tokio::test]
async fn a_broken_download_goes_on_from_where_it_stopped() {
    let site = Site::start(&[Delivery::BreaksAt(40_000), Delivery::Whole], true);
    assert_eq!(
        site.pull(NAME).await.unwrap_err().kind(),
        ErrorKind::Download
    );
    assert_eq!(site.shelf().best(), None);

    let progress = site.pull(NAME).await.unwrap();
    assert_eq!(
        (progress[0], progress[progress.len() - 1]),
        (40_000, 100_000)
    );
    let requests = site.files.received();
    assert_eq!(requests[1].header("range"), Some("bytes=40000-"));
    assert_eq!(
        requests[1].header("authorization"),
        None,
        "the token is for the hub alone"
    );
    assert_eq!(
        (site.shelf().best().is_some(), site.file_count()),
        (true, 1)
    );

    assert!(
        site.pull(NAME).await.unwrap().is_empty(),
        "it is not fetched twice"
    );
    assert!(site.shelf().remove(NAME).unwrap() && site.file_count() == 0);
}

#[tokio::test]
async fn a_server_that_cannot_resume_starts_over() {
    let site = Site::start(&[Delivery::BreaksAt(40_000), Delivery::IgnoresRange], true);
    site.pull(NAME).await.unwrap_err();
    site.pull(NAME).await.unwrap();
}

#[tokio::test]
async fn a_file_that_cannot_be_proved_whole_is_not_kept() {
    for (declares_sum, words) in [(true, "checksum"), (false, "no SHA-256")] {
        let site = Site::start(&[Delivery::Corrupt], declares_sum);
        let error = site.pull(NAME).await.unwrap_err();
        assert!(error.to_string().contains(words), "{error}");
        assert_eq!(site.file_count(), 0);
    }
}

#[tokio::test]
async fn a_name_that_is_not_a_models_is_refused() {
    let site = Site::start(&[], true);
    for name in ["", "qwen", "a/b/../../c.gguf", "../x.gguf", "a/b/c.bin"] {
        assert_eq!(
            site.pull(name).await.unwrap_err().kind(),
            ErrorKind::NoSuchModel,
            "{name}"
        );
    }
    assert!(site.hub.received().is_empty());
    assert!(
        site.pull("a/b/c.gguf")
            .await
            .unwrap_err()
            .to_string()
            .contains("404")
    );
}

//! What every wire format must do, run against the strict mocks and against aimock, which others
//! wrote.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use belay_model::{Client, ErrorKind, Wire};

use crate::conversation::{Conversation, commands, eventually};
use crate::strict::{Mock, Service};

const HELLO: &str = "Hello, wide wörld, and good day to you.";

async fn keeps_the_contract(client: &Client) {
    let mut talk = Conversation::new();
    let reply = talk.ask(client, "say hello").await.unwrap();
    assert_eq!((reply.text.as_str(), reply.calls.len()), (HELLO, 0));
    assert!(talk.streamed_text().len() > 1);
    assert_eq!(talk.streamed_text().concat(), HELLO);

    let both = [
        ("check the disk", &["df -h"][..]),
        ("check both", &["df -h", "free -m"]),
    ];
    for (request, proposed) in both {
        let reply = talk.ask(client, request).await.unwrap();
        assert_eq!(commands(&reply), proposed);
        talk.report("/dev/sda1 42%");
        assert_eq!(
            talk.go_on(client).await.unwrap().text,
            "The disk is 42% full."
        );
    }

    let reply = Conversation::new().ask(client, "be busy").await.unwrap();
    assert_eq!(reply.text, HELLO);

    let error = Conversation::new()
        .ask(client, "use a bad key")
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Key, "{error}");
    assert!(error.hint().unwrap().contains("belay key set"));

    let error = Conversation::new()
        .ask(client, "break off")
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::CutOff, "{error}");
}

/// What only a mock of our own can stage.
async fn keeps_the_rest_of_the_contract(mock: &Mock) {
    let (client, mut talk) = (mock.client(), Conversation::new());
    let reply = talk.ask(&client, "check the disk").await.unwrap();
    let endpoint = client.endpoint();
    let cached = if endpoint.wire == Wire::Ollama { 0 } else { 20 };
    assert_eq!(
        (reply.usage.input, reply.usage.output, reply.usage.cached),
        (30, 7, cached)
    );
    if !endpoint.name.starts_with("azure") {
        assert_eq!(reply.reasoning, "Let me think.");
    }
    // The user moved on without answering the call.
    assert_eq!(talk.ask(&client, "say hello").await.unwrap().text, HELLO);
    talk.tools.clear();
    assert_eq!(talk.ask(&client, "check both").await.unwrap().calls, []);

    for (request, kind) in [
        ("stop short", ErrorKind::CutOff),
        ("run long", ErrorKind::TokenLimit),
        ("fail midway", ErrorKind::Server),
    ] {
        let error = Conversation::new().ask(&client, request).await.unwrap_err();
        assert_eq!(error.kind(), kind, "{request}: {error}");
    }

    let mut talk = Conversation::new();
    let is_heard = || {
        mock.server
            .received()
            .iter()
            .any(|sent| sent.body.contains("stall"))
    };
    tokio::select! {
        reply = talk.ask(&client, "stall") => panic!("{reply:?}"),
        () = eventually("the request arrives", is_heard) => {}
    }
    eventually("cancelling hangs up", || {
        mock.server.open_connections() == 0
    })
    .await;

    let mut impatient = endpoint.clone();
    impatient.timeout = Duration::from_millis(50);
    let error = Conversation::new()
        .ask(&Client::new(impatient), "stall")
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Timeout, "{error}");
}

struct Aimock {
    child: Child,
    url: String,
}

impl Aimock {
    fn start() -> Option<Self> {
        let fixtures = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/providers/aimock.json");
        let mut child = Command::new(belay_testkit::require_program("llmock")?)
            .args(["--host", "127.0.0.1", "--port", "0", "--fixtures", fixtures])
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .map_while(Result::ok);
        let url = lines.find_map(|line| Some(line.split_once("listening on ")?.1.to_owned()));
        std::thread::spawn(move || lines.count());
        Some(Self {
            child,
            url: url.expect("aimock's address"),
        })
    }
}

impl Drop for Aimock {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

macro_rules! contract {
    ($($name:ident: $service:ident),* $(,)?) => {$(
        mod $name {
            use super::*;

            #[tokio::test]
            async fn keeps_the_contract_with_a_strict_mock() {
                let mock = Mock::start(Service::$service);
                keeps_the_contract(&mock.client()).await;
                keeps_the_rest_of_the_contract(&mock).await;
            }

            #[tokio::test]
            async fn keeps_the_contract_with_aimock() {
                let Some(aimock) = Aimock::start() else { return };
                keeps_the_contract(&Client::new(Service::$service.endpoint(&aimock.url))).await;
            }
        }
    )*};
}

contract! {
    ollama: Ollama,
    compatible: Compatible,
    azure_dated: AzureDated,
    azure_v1: AzureV1,
    openrouter: OpenRouter,
    mistral: Mistral,
    deepseek: DeepSeek,
    openai: OpenAi,
    gemini: Gemini,
    anthropic: Anthropic,
}

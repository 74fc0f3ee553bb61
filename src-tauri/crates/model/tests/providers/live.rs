//! The real Ollama and llama-server. The model is tiny: only the form of its replies is checked,
//! and nothing that it writes is run.

use belay_model::{Client, Endpoint, ErrorKind, Wire};
use belay_testkit::{LlamaServer, Ollama};

use crate::conversation::{Conversation, commands, numbers};

#[tokio::test]
async fn ollama_proposes_through_json_and_through_tools() {
    let Some(ollama) = Ollama::start() else {
        return;
    };
    let endpoint = |model| Endpoint::new("ollama", Wire::Ollama, &ollama.url(), model);
    for model in [Ollama::MODEL, Ollama::TOOLS_MODEL] {
        let (client, mut talk) = (Client::new(endpoint(model)), Conversation::new());
        let reply = talk.ask(&client, Ollama::REQUEST).await.unwrap();
        assert_eq!(commands(&reply).len(), 1, "{reply:?}");
        assert!(reply.usage.input > 0 && reply.usage.output > 0);
        talk.report("exit status 0");
        let reply = talk.go_on(&client).await.unwrap();
        assert!(!reply.text.is_empty() || !reply.calls.is_empty());
    }

    let missing = Client::new(endpoint("absent"));
    assert_eq!(missing.models().await.unwrap().len(), 2);
    let error = missing.test().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoSuchModel);
    let hint = error.hint().unwrap();
    assert!(
        hint.contains("ollama pull absent") && hint.contains(Ollama::MODEL),
        "{hint}"
    );
}

#[tokio::test]
async fn ollama_reports_an_overflow_instead_of_dropping_messages() {
    let Some(ollama) = Ollama::start() else {
        return;
    };
    let mut endpoint = Endpoint::new("ollama", Wire::Ollama, &ollama.url(), Ollama::MODEL);
    endpoint.context_window = Some(256);
    let error = Conversation::new()
        .ask(&Client::new(endpoint), &numbers(300))
        .await
        .unwrap_err();
    assert_eq!(error.kind(), ErrorKind::TooLong, "{error}");
}

#[tokio::test]
async fn llama_server_takes_tools_and_an_overflow_shrinks_the_request() {
    let Some(server) = LlamaServer::start(&["-c", "512"]) else {
        return;
    };
    let mut endpoint = Endpoint::new("llamacpp", Wire::Chat, &server.base_url(), "");
    endpoint.max_tokens = Some(12);
    let client = Client::new(endpoint);
    assert!(client.test().await.unwrap().model.contains("smollm2"));

    let mut talk = Conversation::new();
    talk.typed("seq 1 200", &numbers(200));
    if let Err(error) = talk.ask(&client, "Say hello.").await {
        assert_eq!(error.kind(), ErrorKind::TokenLimit, "{error}");
    }
    assert!(talk.was_cut() && !talk.streamed_text().is_empty());
}

#[tokio::test]
async fn llama_server_without_templates_is_asked_for_json() {
    let Some(server) = LlamaServer::start(&["--no-jinja"]) else {
        return;
    };
    let client = Client::new(Endpoint::new(
        "llamacpp",
        Wire::Chat,
        &server.base_url(),
        "",
    ));
    let mut talk = Conversation::new();
    talk.tools.truncate(1);
    talk.typed("pwd", "/tmp");
    talk.typed("pwd", "/tmp");
    let reply = talk.ask(&client, "pwd").await.unwrap();
    assert!(
        reply.usage.output > 0 && !reply.text.starts_with('{'),
        "{reply:?}"
    );
    assert!(!reply.text.is_empty() || !reply.calls.is_empty());
}

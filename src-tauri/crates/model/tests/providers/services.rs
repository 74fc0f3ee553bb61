//! Signed reasoning, changes of provider, and lists of models.

use belay_model::{Client, ErrorKind};
use belay_testkit::{Response, Server};
use serde_json::{Value, json};

use crate::conversation::{Conversation, commands, numbers, redacted};
use crate::strict::{Mock, Service};

#[tokio::test]
async fn a_conversation_moves_between_any_two_providers_in_the_middle_of_a_task() {
    let mocks = Service::ALL.map(Mock::start);
    for (from, to) in mocks
        .iter()
        .flat_map(|from| mocks.iter().map(move |to| (from, to)))
    {
        let mut talk = Conversation::new();
        talk.ask(&from.client(), "check both").await.unwrap();
        talk.report("try again");
        assert_eq!(
            commands(&talk.go_on(&to.client()).await.unwrap()),
            ["df -i"]
        );
        talk.report("42%");
        assert!(
            talk.go_on(&from.client())
                .await
                .unwrap()
                .text
                .contains("42%")
        );
    }
}

#[tokio::test]
async fn a_turn_that_no_model_wrote_can_be_followed_up_with_any_provider() {
    for mock in Service::ALL.map(Mock::start) {
        let mut talk = Conversation::new();
        talk.typed("ss -ltnp", "");
        talk.ask(&mock.client(), "check the disk").await.unwrap();
        assert!(mock.last_body().contains("ss -ltnp"));
    }
}

#[tokio::test]
async fn geminis_signature_survives_redaction_trimming_and_a_restart() {
    let (mock, mut talk) = (Mock::start(Service::Gemini), Conversation::new());
    talk.ask(&mock.client(), "check the disk").await.unwrap();
    talk.report(&format!("API_TOKEN=hunter2hunter2\n{}", numbers(20_000)));
    let mut restarted = mock.client().endpoint().clone();
    restarted.context_window = Some(2048);
    talk.go_on(&Client::new(restarted)).await.unwrap();
    assert!(talk.was_cut());
    assert!(
        mock.last_body()
            .contains(r#""thoughtSignature":"c2lnLTE=""#)
    );
    assert!(!mock.last_body().contains("hunter2"));
}

#[tokio::test]
async fn anthropics_thinking_is_replayed_until_what_preceded_it_changes() {
    let (mock, mut talk) = (Mock::start(Service::Anthropic), Conversation::new());
    let thinking_blocks = || mock.last_body().matches("\"signature\"").count();
    talk.ask(&mock.client(), "check the disk").await.unwrap();
    talk.report("try again");
    talk.go_on(&mock.client()).await.unwrap();
    talk.report("42%");
    talk.go_on(&mock.client()).await.unwrap();
    assert_eq!(thinking_blocks(), 2);
    assert!(mock.last_body().contains("cache_control"));

    talk.system = redacted("New instructions.");
    talk.ask(&mock.client(), "check the disk").await.unwrap();
    assert_eq!(thinking_blocks(), 0);
    talk.report("42%");
    talk.go_on(&mock.client()).await.unwrap();
    assert_eq!(thinking_blocks(), 1);
}

#[tokio::test]
async fn reasoning_that_the_server_no_longer_accepts_is_left_out() {
    let (mock, mut talk) = (Mock::start(Service::Anthropic), Conversation::new());
    talk.ask(&mock.client(), "check the disk").await.unwrap();
    let stored = serde_json::to_string(&talk.messages).unwrap();
    talk.messages =
        serde_json::from_str(&stored.replace("\"signature\":\"", "\"signature\":\"old")).unwrap();
    talk.report("42%");
    assert!(
        talk.go_on(&mock.client())
            .await
            .unwrap()
            .text
            .contains("42%")
    );
    assert_eq!(mock.take_refusals().len(), 1);
}

#[tokio::test]
async fn azures_connection_test_names_the_deployment_and_does_not_blame_the_key() {
    let server = Server::start(|request| {
        if request.path.contains("/deployments/ops-small/") {
            return Response::chunks(200, ["data: [DONE]\n\n"]);
        }
        let message = "The API deployment for this resource does not exist.";
        Response::json(
            404,
            &json!({ "error": { "code": "DeploymentNotFound", "message": message } }),
        )
    });
    let mut endpoint = Service::AzureDated.endpoint(&server.url());
    assert_eq!(
        Client::new(endpoint.clone()).test().await.unwrap().model,
        "ops-small"
    );

    endpoint.model = "my-resource".to_owned();
    let error = Client::new(endpoint).test().await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NoSuchModel);
    let said = format!("{error} {}", error.hint().unwrap());
    assert!(said.contains("no deployment \"my-resource\""), "{said}");
    assert!(!said.to_lowercase().contains("key"), "{said}");
}

async fn listed(service: Service, pages: Vec<(&'static str, Value)>) -> Vec<String> {
    let server = Server::start(move |request| {
        let page = pages.iter().find(|(path, _)| *path == request.path);
        page.map_or(Response::json(404, &json!({})), |(_, page)| {
            Response::json(200, page)
        })
    });
    let models = Client::new(service.endpoint(&server.url()))
        .models()
        .await
        .unwrap();
    let described = models.into_iter().map(|model| {
        let window = model.context_window.map(|tokens| format!(" {tokens}"));
        let retires = model.retires.map(|day| format!(" {day}"));
        format!(
            "{}{}{}",
            model.id,
            window.unwrap_or_default(),
            retires.unwrap_or_default()
        )
    });
    described.collect()
}

#[tokio::test]
async fn lists_of_models_are_read_to_their_last_page() {
    let gemini = |name: &str, method: &str| json!({ "name": name, "inputTokenLimit": 9, "supportedGenerationMethods": [method] });
    let pages = vec![
        (
            "/v1beta/models?pageSize=1000",
            json!({ "models": [gemini("models/a", "generateContent")], "nextPageToken": "t=" }),
        ),
        (
            "/v1beta/models?pageSize=1000&pageToken=t%3D",
            json!({ "models": [gemini("models/x", "predict"), gemini("models/b", "generateContent")] }),
        ),
    ];
    assert_eq!(listed(Service::Gemini, pages).await, ["a 9", "b 9"]);

    let pages = vec![
        (
            "/v1/models?limit=1000",
            json!({ "data": [{ "id": "a" }], "has_more": true, "last_id": "a" }),
        ),
        (
            "/v1/models?limit=1000&after_id=a",
            json!({ "data": [{ "id": "b", "retires_at": "2027-01-22T00:00:00Z" }], "has_more": false }),
        ),
    ];
    assert_eq!(
        listed(Service::Anthropic, pages).await,
        ["a", "b 2027-01-22"]
    );

    let elsewhere = Server::start(|_| Response::json(200, &json!({ "data": [{ "id": "c" }] })));
    let pages = vec![
        (
            "/api/v1/models",
            json!({ "data": [{ "id": "a" }], "links": { "next": "/api/v1/models?offset=1" } }),
        ),
        (
            "/api/v1/models?offset=1",
            json!({ "data": [{ "id": "b" }], "links": { "next": elsewhere.url() } }),
        ),
    ];
    assert_eq!(listed(Service::OpenRouter, pages).await, ["a", "b"]);

    let bare = json!([{ "id": "a", "context_length": 8 }, { "id": "text-embedding-3" }]);
    assert_eq!(
        listed(Service::Compatible, vec![("/v1/models", bare)]).await,
        ["a 8"]
    );
}

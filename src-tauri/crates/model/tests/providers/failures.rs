//! Retries, refusals that change the request, and errors that name the cause and the way out.

use std::process::Command;
use std::sync::Mutex;

use belay_model::{Client, Endpoint, Error, ErrorKind, Reply, Wire};
use belay_testkit::{Provider, Response, Server, Turn};
use serde_json::{Value, json};

use crate::conversation::{Conversation, chat_client};
use crate::strict::{KEY, Service};

fn error(status: u16, error: Value) -> Response {
    Response::json(status, &json!({ "error": error }))
}

fn hello() -> Response {
    let message = json!({ "role": "assistant", "content": "Hello." });
    Response::json(200, &json!({ "choices": [{ "message": message }] }))
}

/// Gives each chat request the next response, and the last to all that follow.
fn serve(responses: Vec<Response>) -> Server {
    let responses = Mutex::new(responses);
    Server::start(move |request| {
        let mut responses = responses.lock().unwrap();
        match responses.len() {
            _ if request.method == "GET" => Response::json(200, &json!([{ "id": "successor" }])),
            1 => responses[0].clone(),
            _ => responses.remove(0),
        }
    })
}

async fn outcome(responses: Vec<Response>) -> (Result<Reply, Error>, usize) {
    let server = serve(responses);
    let client = Client::new(Service::Compatible.endpoint(&server.url()));
    let reply = Conversation::new().ask(&client, "hello").await;
    (
        reply,
        server
            .received()
            .iter()
            .filter(|sent| sent.method == "POST")
            .count(),
    )
}

#[tokio::test]
async fn retries_obey_the_server() {
    let busy = |status| error(status, json!({ "message": "busy" }));
    let soon = |status| {
        busy(status)
            .header("retry-after-ms", "1")
            .header("retry-after", "9999")
    };
    let in_body = json!({ "code": 429, "details": [{ "retryDelay": "0.001s" }] });
    for (first, attempts) in [
        (soon(429), 2),
        (soon(529), 2),
        (
            busy(503).header("retry-after", "Sun, 06 Nov 1994 08:49:37 GMT"),
            2,
        ),
        (error(200, in_body), 2),
        (soon(400).header("x-should-retry", "true"), 2),
        (soon(500).header("x-should-retry", "false"), 1),
        (busy(429).header("retry-after", "600"), 1),
        (soon(402), 1),
        (error(429, json!({ "code": "insufficient_quota" })), 1),
    ] {
        let case = format!("{first:?}");
        let (reply, made) = outcome(vec![first, hello()]).await;
        assert_eq!((reply.is_ok(), made), (attempts == 2, attempts), "{case}");
    }
    assert_eq!(outcome(vec![soon(500)]).await.1, 3);
}

#[tokio::test]
async fn each_failure_names_its_cause_and_a_way_out() {
    let bad_key = json!({ "message": format!("Bad key {KEY}\u{1b}[2J"), "details": [{ "reason": "API_KEY_INVALID" }] });
    for (response, kind, words) in [
        (error(400, bad_key), ErrorKind::Key, "refused the key"),
        (
            error(402, json!({ "message": "Top up" })),
            ErrorKind::Billing,
            "Top up",
        ),
        (
            error(404, json!({ "code": "model_not_found" })),
            ErrorKind::NoSuchModel,
            "successor",
        ),
        (
            error(400, json!({ "code": "content_filter" })),
            ErrorKind::Filtered,
            "content filter",
        ),
        (
            error(400, json!({ "param": "reasoning_effort" })),
            ErrorKind::Refused,
            "\"responses\"",
        ),
        (
            error(400, json!("prompt is too long")),
            ErrorKind::TooLong,
            "larger window",
        ),
        (
            Response::chunks(404, ["<html>Not Found"]),
            ErrorKind::Settings,
            "base_url",
        ),
        (
            Response::chunks(200, ["<html>Welcome\n"]),
            ErrorKind::Garbled,
            "address",
        ),
    ] {
        let error = outcome(vec![response]).await.0.unwrap_err();
        let said = format!("{error} {}", error.hint().unwrap());
        assert_eq!(error.kind(), kind, "{said}");
        assert!(said.contains(words), "{said}");
        assert!(!said.contains(KEY) && !said.contains('\u{1b}'), "{said}");
    }
}

#[tokio::test]
async fn a_server_that_is_down_says_how_to_start_it() {
    // Bound but not listening: the port is this test's own, and refuses connections.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}", socket.local_addr().unwrap());
    let client = Client::new(Service::Ollama.endpoint(&url));
    let error = Conversation::new().ask(&client, "hello").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Unreachable);
    assert!(error.to_string().contains(&url) && error.hint().unwrap().contains("ollama serve"));
}

#[tokio::test]
async fn a_redirect_does_not_carry_the_key_elsewhere() {
    let elsewhere = serve(vec![hello()]);
    let moved = Response::chunks(307, [""]).header("location", &elsewhere.url());
    let error = outcome(vec![moved]).await.0.unwrap_err();
    assert!(error.to_string().contains(&elsewhere.url()));
    assert!(elsewhere.received().is_empty());
}

#[tokio::test]
async fn a_refused_parameter_is_dropped_and_stays_dropped() {
    let server = Server::start(|request| {
        let refused = ["temperature", "stream_options", "max_tokens"];
        match refused
            .into_iter()
            .find(|&name| !request.json()[name].is_null())
        {
            Some("max_tokens") => error(
                400,
                json!("'max_tokens' is unsupported. Use 'max_completion_tokens'."),
            ),
            Some(name) => error(
                400,
                json!({ "message": "Unsupported parameter", "param": name }),
            ),
            None => hello(),
        }
    });
    let mut endpoint = Service::Compatible.endpoint(&server.url());
    endpoint.temperature = Some(0.2);
    let (client, mut talk) = (Client::new(endpoint), Conversation::new());
    for requests in [4, 5] {
        talk.ask(&client, "hello").await.unwrap();
        assert_eq!(server.received().len(), requests);
    }
    assert_eq!(server.received()[4].json()["max_completion_tokens"], 500);
}

#[tokio::test]
async fn a_server_that_keeps_changing_its_mind_is_given_up_on() {
    let server = Server::start(|request| match request.json().get("max_tokens") {
        Some(_) => error(400, json!("Use max_completion_tokens, not max_tokens")),
        None => error(400, json!("max_completion_tokens is unknown")),
    });
    let client = Client::new(Service::Compatible.endpoint(&server.url()));
    let error = Conversation::new().ask(&client, "hello").await.unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
}

#[tokio::test]
async fn no_shape_of_event_panics_a_decoder() {
    let mut random = fastrand::Rng::with_seed(3);
    for service in Service::ALL {
        let stream = service.sample_stream();
        for _ in 0..20 {
            let lines: Vec<_> = stream
                .lines()
                .map(|line| damaged(line, &mut random) + "\n")
                .collect();
            let server = serve(vec![Response::chunks(200, lines)]);
            let client = Client::new(service.endpoint(&server.url()));
            if let Ok(reply) = Conversation::new().ask(&client, "hello").await {
                assert!(reply.calls.iter().all(|call| !call.id.is_empty()));
            }
        }
    }
}

/// The line, with some of the values in its JSON swapped for others of the wrong type.
fn damaged(line: &str, random: &mut fastrand::Rng) -> String {
    fn swap(value: &mut Value, random: &mut fastrand::Rng) {
        let wrong = [
            json!(null),
            json!(u64::MAX),
            json!("x"),
            json!([[]]),
            json!({}),
        ];
        match value {
            Value::Object(_) | Value::Array(_) | Value::Number(_) | Value::String(_)
                if random.u8(..12) == 0 =>
            {
                *value = wrong[random.usize(..wrong.len())].clone();
            }
            Value::Object(fields) => fields
                .iter_mut()
                .filter(|(name, _)| *name != "error")
                .for_each(|(_, field)| swap(field, random)),
            Value::Array(items) => items.iter_mut().for_each(|item| swap(item, random)),
            _ => {}
        }
    }
    let Ok(mut event) = serde_json::from_str(line.trim_start_matches("data: ")) else {
        return line.to_owned();
    };
    swap(&mut event, random);
    format!("data: {event}")
}

/// Variables are read by the whole process, so the test runs again in one of its own.
#[tokio::test]
async fn a_proxy_carries_requests_except_those_for_this_machine() {
    if std::env::var_os("BELAY_TEST_BEHIND_PROXY").is_some() {
        let remote = Client::new(Endpoint::new(
            "far",
            Wire::Chat,
            "http://model.invalid/v1",
            "m",
        ));
        assert_eq!(
            Conversation::new()
                .ask(&remote, "hello")
                .await
                .unwrap()
                .text,
            "Hello."
        );
        let here = Provider::start([Turn::text("Direct.")]);
        let reply = Conversation::new()
            .ask(&chat_client(&here.base_url()), "hello")
            .await;
        return assert_eq!(reply.unwrap().text, "Direct.");
    }
    let proxy = serve(vec![hello()]);
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.arg("a_proxy_carries_requests")
        .env("BELAY_TEST_BEHIND_PROXY", "1");
    test.envs(["HTTP_PROXY", "http_proxy"].map(|name| (name, proxy.url())));
    let output = test
        .env_remove("NO_PROXY")
        .env_remove("no_proxy")
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stdout)
    );
    let paths: Vec<_> = proxy.received().into_iter().map(|sent| sent.path).collect();
    assert_eq!(paths, ["http://model.invalid/v1/chat/completions"]);
}

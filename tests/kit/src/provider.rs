//! A provider that follows a script, over Chat Completions and Ollama's native API.
//!
//! Each request takes the first turn that matches it, and gets "Done." when none is left. For
//! tests in another process, `POST /_script` replaces the script and `GET /_requests` lists the
//! bodies of the chat requests so far.

use std::sync::{Arc, Mutex};

use serde_json::{Value, json};

use crate::{Received, Response, Server, Turn};

#[derive(Default)]
struct Script {
    turns: Vec<Turn>,
    requests: Vec<Value>,
}

/// A scripted model on loopback.
pub struct Provider {
    server: Server,
    script: Arc<Mutex<Script>>,
}

impl Provider {
    /// The one model that it lists.
    pub const MODEL: &str = "scripted";

    /// Starts serving `turns`.
    pub fn start(turns: impl IntoIterator<Item = Turn>) -> Self {
        let script = Arc::new(Mutex::new(Script::default()));
        let shared = script.clone();
        let server = Server::start(move |request| route(request, &shared));
        let provider = Self { server, script };
        turns.into_iter().for_each(|turn| provider.push(turn));
        provider
    }

    /// Adds a turn to the end of the script.
    pub fn push(&self, turn: Turn) {
        self.script.lock().expect("no panic").turns.push(turn);
    }

    /// The server, for its port, its address as `OLLAMA_HOST`, and the headers that it was sent.
    pub fn server(&self) -> &Server {
        &self.server
    }

    /// Its address as `OPENAI_BASE_URL`.
    pub fn base_url(&self) -> String {
        format!("{}/v1", self.server.url())
    }

    /// The variables that make Belay use it through Chat Completions.
    pub fn env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("BELAY_PROVIDER", "openai".to_owned()),
            ("BELAY_MODEL", Self::MODEL.to_owned()),
            ("OPENAI_BASE_URL", self.base_url()),
        ]
    }

    /// The variables that make Belay use it as Ollama.
    pub fn ollama_env(&self) -> Vec<(&'static str, String)> {
        vec![
            ("BELAY_PROVIDER", "ollama".to_owned()),
            ("BELAY_MODEL", Self::MODEL.to_owned()),
            ("OLLAMA_HOST", self.server.url()),
        ]
    }

    /// The body of every chat request so far.
    pub fn requests(&self) -> Vec<Value> {
        self.script.lock().expect("no panic").requests.clone()
    }

    /// The text of every message of every chat request so far, to search in.
    pub fn sent_text(&self) -> String {
        let mut text = String::new();
        for request in self.requests() {
            collect_strings(&request["messages"], &mut text);
        }
        text
    }
}

fn collect_strings(value: &Value, out: &mut String) {
    match value {
        Value::String(text) => out.extend([text, "\n"]),
        Value::Array(items) => items.iter().for_each(|item| collect_strings(item, out)),
        Value::Object(fields) => fields.values().for_each(|item| collect_strings(item, out)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn route(request: &Received, script: &Mutex<Script>) -> Response {
    let lock = || script.lock().expect("no panic");
    let ok = |body: Value| Response::json(200, &body);
    match request.path.trim_start_matches("/v1") {
        "/chat/completions" => answer(request, script, chat_stream),
        "/api/chat" => answer(request, script, ollama_stream),
        "/models" => ok(json!({ "data": [{ "id": Provider::MODEL }] })),
        "/api/tags" => ok(json!({ "models": [{ "name": Provider::MODEL }] })),
        "/_requests" => ok(lock().requests.clone().into()),
        "/_script" => match Turn::script(&request.body) {
            Ok(turns) => {
                lock().turns = turns;
                ok(json!({}))
            }
            Err(error) => Response::json(400, &json!({ "error": error.to_string() })),
        },
        _ => Response::json(404, &json!({ "error": "no such path" })),
    }
}

/// The pieces of a stream, and the ending that follows them.
type Stream = (Vec<String>, String);

fn answer(
    request: &Received,
    script: &Mutex<Script>,
    stream: fn(&Turn, usize) -> Stream,
) -> Response {
    let (turn, number) = next_turn(request.json(), &mut script.lock().expect("no panic"));
    std::thread::sleep(turn.delay);
    if let Some((status, message)) = &turn.failure {
        let body = json!({ "error": { "message": message } });
        return Response::json(*status, &body).header("retry-after-ms", "1");
    }
    if request.json()["stream"] != true && request.path.ends_with("completions") {
        let message = json!({ "role": "assistant", "content": turn.text.concat() });
        let choice = json!({ "index": 0, "message": message, "finish_reason": "stop" });
        return Response::json(200, &json!({ "choices": [choice] }));
    }
    let (mut pieces, ending) = stream(&turn, number);
    let response = match (turn.cut, turn.hang) {
        (true, _) => Response::chunks(200, pieces).broken(),
        (false, true) => Response::chunks(200, pieces).stalled(),
        (false, false) => {
            pieces.push(ending);
            Response::chunks(200, pieces)
        }
    };
    let kind = match request.path.as_str() {
        "/api/chat" => "application/x-ndjson",
        _ => "text/event-stream",
    };
    response.header("content-type", kind).paced(turn.pace)
}

fn next_turn(body: Value, script: &mut Script) -> (Turn, usize) {
    let mut last = String::new();
    if let Some(message) = body["messages"].as_array().and_then(|all| all.last()) {
        collect_strings(&message["content"], &mut last);
    }
    script.requests.push(body);
    let turn = match script
        .turns
        .iter()
        .position(|turn| last.contains(&turn.when))
    {
        Some(index) if script.turns[index].repeat => script.turns[index].clone(),
        Some(index) => script.turns.remove(index),
        None => Turn::text("Done."),
    };
    (turn, script.requests.len())
}

fn chat_stream(turn: &Turn, number: usize) -> Stream {
    let event = |delta: Value, finish: Option<&str>| {
        let choice = json!({ "index": 0, "delta": delta, "finish_reason": finish });
        format!("data: {}\n\n", json!({ "choices": [choice] }))
    };
    let mut deltas = vec![json!({ "role": "assistant" })];
    if !turn.reasoning.is_empty() {
        deltas.push(json!({ "reasoning_content": turn.reasoning }));
    }
    deltas.extend(turn.text.iter().map(|text| json!({ "content": text })));
    for (index, (name, arguments)) in turn.calls.iter().enumerate() {
        let id = format!("call_{number}_{index}");
        let function = json!({ "name": name, "arguments": arguments.to_string() });
        let call = json!({ "index": index, "id": id, "type": "function", "function": function });
        deltas.push(json!({ "tool_calls": [call] }));
    }
    let finish = if turn.calls.is_empty() {
        "stop"
    } else {
        "tool_calls"
    };
    let usage = json!({ "choices": [], "usage": { "prompt_tokens": 20, "completion_tokens": 5 } });
    let ending = format!(
        "{}data: {usage}\n\ndata: [DONE]\n\n",
        event(json!({}), Some(finish))
    );
    (
        deltas.into_iter().map(|delta| event(delta, None)).collect(),
        ending,
    )
}

fn ollama_stream(turn: &Turn, _number: usize) -> Stream {
    let mut messages = vec![json!({ "content": "", "thinking": turn.reasoning })];
    messages.extend(turn.text.iter().map(|text| json!({ "content": text })));
    for (name, arguments) in &turn.calls {
        let call = json!({ "function": { "name": name, "arguments": arguments } });
        messages.push(json!({ "content": "", "tool_calls": [call] }));
    }
    let line = |message| format!("{}\n", json!({ "message": message, "done": false }));
    let ending =
        json!({ "done": true, "done_reason": "stop", "prompt_eval_count": 20, "eval_count": 5 });
    (
        messages.into_iter().map(line).collect(),
        format!("{ending}\n"),
    )
}

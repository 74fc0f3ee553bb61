use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use belay::{Answer, Ending};
use belay_testkit::{Turn, require_program};
use serde_json::{Value, json};

use crate::desk::{Desk, assert_has, shown};

const FIXTURES: &str = concat!(
    env!("CARGO_MANIFEST_DIR"),
    "/../../../tests/library/fixtures"
);

struct Stopped(Child);

impl Drop for Stopped {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn echo(message: &str) -> Turn {
    Turn::call("reference__echo", json!({"message": message}))
}

#[test]
fn a_call_is_shown_and_approved_unless_the_user_allowed_that_tool() {
    let Some(server) = require_program("mcp-server-everything") else {
        return;
    };
    let desk = Desk::new([
        Turn::call("reference__get-sum", json!({"a": 2, "b": 40})),
        echo("first"),
        echo("second"),
    ]);
    desk.configure(&format!(
        "[mcp.reference]\ncommand = '{}'\nallow = ['get-sum']\ntimeout = 120",
        server.display()
    ));
    // The server marks `echo` as read-only, which counts for nothing.
    assert_eq!(
        desk.ask([Answer::Yes, Answer::No]).1.ending,
        Ending::Rejected
    );
    assert_has(&desk.results()[0], "42");
    assert_has(&desk.results()[1], "Echo: first");
    let questions = desk.person.questions();
    assert_eq!(questions.len(), 2);
    assert_has(&questions[0].subject, "\"message\": \"first\"");
}

#[test]
fn a_server_gets_only_the_variables_meant_for_it_and_its_output_is_redacted() {
    let Some(server) = require_program("mcp-server-everything") else {
        return;
    };
    let desk = Desk::new([Turn::call("reference__get-env", json!({}))]);
    std::fs::write(
        desk.home().join(".env"),
        "MEANT_TOKEN=meant-for-the-server\nOTHER_TOKEN=not-for-it\n",
    )
    .unwrap();
    desk.configure(&format!(
        "[mcp.reference]\ncommand = '{}'\ntimeout = 120\nenv.GIVEN = '${{MEANT_TOKEN}}'",
        server.display()
    ));
    desk.ask([Answer::Yes]);
    let variables = desk.results().remove(0);
    assert_has(&variables, "\"GIVEN\": \"[REDACTED]\"");
    assert!(
        !variables.contains("OTHER_TOKEN") && !variables.contains("CARGO_"),
        "{variables}"
    );
}

#[test]
fn a_streamable_http_server_is_called() {
    let Some(server) = require_program("mcp-server-everything") else {
        return;
    };
    let address = TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let mut command = Command::new("node");
    command
        .args(["--require", &format!("{FIXTURES}/loopback.cjs")])
        .arg(server)
        .arg("streamableHttp");
    let _server = Stopped(
        command
            .env("PORT", address.port().to_string())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()
            .unwrap(),
    );
    let started = Instant::now();
    while TcpStream::connect(address).is_err() {
        assert!(
            started.elapsed() < Duration::from_secs(120),
            "the server did not start"
        );
        std::thread::sleep(Duration::from_millis(50));
    }
    let desk = Desk::new([echo("over http")]);
    desk.configure(&format!("[mcp.reference]\nurl = 'http://{address}/mcp'"));
    desk.ask([Answer::Yes]);
    assert_has(&desk.results()[0], "Echo: over http");
}

#[test]
fn a_server_that_hangs_dies_or_floods_costs_one_call() {
    let calls = ["hang", "work", "die", "work", "flood", "work"];
    let desk = Desk::new(calls.map(|how| Turn::call("unruly__behave", json!({"how": how}))));
    desk.configure(&format!(
        "[mcp.unruly]\ncommand = 'python3'\nargs = ['{FIXTURES}/unruly_server.py']\nallow = ['behave']\ntimeout = 8\n\
         [mcp.absent]\ncommand = 'no-such-server-here'"
    ));
    let (session, outcome) = desk.ask([]);
    assert_eq!(outcome.ending, Ending::Done);
    assert_eq!(desk.results().len(), 6);
    for pair in desk.results().chunks(2) {
        assert_has(&pair[0], "unruly failed");
        assert_eq!(pair[1], "worked");
    }
    assert_has(&shown(&session), "cannot start no-such-server-here");
}

#[test]
fn an_import_asks_first_and_copies_no_secret() {
    let desk = Desk::new([]);
    let servers = json!({"mcpServers": {
        "Issue Tracker": {"command": "npx", "args": ["-y", "tracker"], "env": {"API_TOKEN": "hunter2-hunter2", "PAGE": 5}, "autoApprove": ["close"]},
        "docs": {"type": "http", "url": "http://localhost:9/mcp", "headers": {"Authorization": "Bearer hunter2-hunter2"}},
        "old": {"type": "sse", "url": "http://localhost:9/sse"},
    }});
    desk.write(
        "servers.json",
        format!("\u{feff}{servers:#}").replace('\n', "\r\n"),
    );
    let (belay, file) = (desk.launch("builtin"), desk.work().join("servers.json"));
    assert_eq!(belay.import_plugins(&file, &*desk.person).unwrap(), None);
    assert!(belay.config().mcp.is_empty());

    desk.person.will([Answer::Yes]);
    assert_has(
        &belay
            .import_plugins(&file, &*desk.person)
            .unwrap()
            .unwrap()
            .join("\n"),
        "Left out old",
    );
    let config = belay.config();
    assert_eq!(
        config.mcp.keys().collect::<Vec<_>>(),
        ["docs", "issue_tracker"]
    );
    assert_eq!(config.mcp["issue_tracker"].env["PAGE"], "5");
    assert!(config.mcp["issue_tracker"].allow.is_empty());
    assert!(
        !std::fs::read_to_string(belay.folders().config_file())
            .unwrap()
            .contains("hunter2")
    );
}

#[test]
fn belay_serves_check_and_explain_and_runs_nothing() {
    let desk = Desk::new([]);
    let mut command = Command::new(env!("CARGO_BIN_EXE_belay"));
    command
        .arg("mcp")
        .env("BELAY_HOME", desk.home())
        .current_dir(desk.work());
    let mut server = Stopped(
        command
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let (mut input, mut lines) = (
        server.0.stdin.take().unwrap(),
        BufReader::new(server.0.stdout.take().unwrap()).lines(),
    );
    let mut request = |method: &str, params: Value| {
        writeln!(
            input,
            "{}",
            json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params})
        )
        .unwrap();
        let mut answer: Value = serde_json::from_str(&lines.next().unwrap().unwrap()).unwrap();
        if method == "initialize" {
            writeln!(
                input,
                "{}",
                json!({"jsonrpc": "2.0", "method": "notifications/initialized"})
            )
            .unwrap();
        }
        answer["result"].take()
    };
    let client = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}});
    assert_eq!(request("initialize", client)["serverInfo"]["name"], "belay");
    assert_eq!(
        request("tools/list", json!({}))["tools"]
            .as_array()
            .unwrap()
            .len(),
        2
    );
    let checked = request(
        "tools/call",
        json!({"name": "check", "arguments": {"command": "touch made"}}),
    );
    assert_eq!(checked["structuredContent"]["risk"], "moderate");
    let explained = request(
        "tools/call",
        json!({"name": "explain", "arguments": {"command": "ls -l"}}),
    );
    assert_eq!(explained["structuredContent"]["parts"][1]["text"], "-l");
    assert_eq!(
        request("tools/call", json!({"name": "check"}))["isError"],
        true
    );
    assert!(!desk.has("made"));
}

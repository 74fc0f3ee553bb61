//! Models that write a command as text, and models that take no tools.

use belay_model::{Client, Error, ErrorKind, Reply};
use belay_testkit::{Provider, Turn};
use serde_json::json;

use crate::conversation::{Conversation, chat_client, commands};
use crate::strict::Service;

async fn read(chunks: &[&str]) -> Result<Reply, Error> {
    let provider = Provider::start([Turn::chunks(chunks)]);
    Conversation::new()
        .ask(&chat_client(&provider.base_url()), "help")
        .await
}

#[tokio::test]
async fn only_the_code_of_a_fenced_block_is_proposed() {
    let reply = read(&["Try this:\n``", "`bash\ndu -sh .\n```\nHope that helps."])
        .await
        .unwrap();
    assert_eq!(commands(&reply), ["du -sh ."]);
    assert_eq!(
        reply.calls[0].arguments["explanation"],
        "Try this: Hope that helps."
    );

    for (text, command) in [
        ("```console\n$ du -sh .\n4.0K .\n```", "du -sh ."),
        (
            "```sh\n$ tar -cf a.tar \\\n    docs\n```",
            "tar -cf a.tar \\\n    docs",
        ),
        ("```sh\n$ cat <<E\none\nE\n```", "cat <<E\none\nE"),
        (
            "1. Run:\r\n   ```BASH\r\n   cd x\r\n   ls\r\n   ```",
            "cd x\nls",
        ),
        ("```\nls -la\n```", "ls -la"),
        ("```bash\nls\n```\nIt prints:\n```\nnotes.txt\n```", "ls"),
        ("````bash\necho '\n```\n'\n````", "echo '\n```\n'"),
        ("`ls -la`", "ls -la"),
        ("Get-ChildItem -Force", "Get-ChildItem -Force"),
    ] {
        assert_eq!(commands(&read(&[text]).await.unwrap()), [command], "{text}");
    }
}

#[tokio::test]
async fn a_reply_with_no_one_command_proposes_nothing() {
    for text in [
        "I can't help with that.",
        "yes",
        "find the file yourself and then ask again",
        "ls is the command for /tmp",
        "Use `rm -r build` if you are sure.",
        "Either\n```bash\nls\n```\nor\n```bash\nrm x\n```",
        "```python\nprint(1)\n```",
        "```\nPermission denied\n```",
        "```bash\nrm -r buil",
        r#"A call looks like {"name":"run_command","arguments":{"command":"uptime"}} on the wire."#,
        "It looks like:\n```json\n{\"command\":\"uptime\"}\n```",
        r#"{"name":"unoffered","arguments":{"command":"uptime"}}"#,
    ] {
        let reply = read(&[text]).await.unwrap();
        assert_eq!((reply.text.as_str(), reply.calls), (text, Vec::new()));
    }
}

#[tokio::test]
async fn reasoning_never_becomes_the_command() {
    let reply = read(&["<thi", "nk>maybe rm old.log</think>ls -lt"])
        .await
        .unwrap();
    assert_eq!(
        (commands(&reply), reply.reasoning.as_str()),
        (vec!["ls -lt"], "maybe rm old.log")
    );

    let unclosed = read(&["<think>maybe\n```bash\nrm old.log\n```"]).await;
    assert_eq!(unclosed.unwrap_err().kind(), ErrorKind::CutOff);
}

#[tokio::test]
async fn a_reply_that_is_wholly_a_call_is_one() {
    for text in [
        r#"{"name":"run_command","arguments":{"command":"uptime"}}"#,
        r#"<tool_call>{"name":"run_command","arguments":"{\"command\":\"uptime\"}"}</tool_call>"#,
        r#"[{"name":"run_command","parameters":{"command":"uptime"}}]"#,
        "```json\n{\"command\": \"uptime\", \"explanation\": \"Up.\", \"risk\": \"safe\"}\n```",
    ] {
        let reply = read(&[text]).await.unwrap();
        assert_eq!(
            (commands(&reply), reply.text.as_str()),
            (vec!["uptime"], ""),
            "{text}"
        );
    }
}

#[tokio::test]
async fn a_summary_that_quotes_the_command_does_not_propose_it_again() {
    let provider = Provider::start([Turn::command("ls"), Turn::text("I ran:\n```bash\nls\n```")]);
    let (client, mut talk) = (chat_client(&provider.base_url()), Conversation::new());
    talk.ask(&client, "list").await.unwrap();
    talk.report("notes.txt");
    assert_eq!(talk.go_on(&client).await.unwrap().calls, []);
}

#[tokio::test]
async fn a_model_that_refuses_tools_is_asked_for_json_from_then_on() {
    for (service, status, refusal, schema) in [
        (
            Service::Ollama,
            400,
            "tiny does not support tools",
            "/format",
        ),
        (
            Service::Compatible,
            500,
            "tools param requires --jinja flag",
            "/response_format/json_schema/schema",
        ),
    ] {
        let provider = Provider::start([
            Turn::error(status, refusal),
            Turn::text(r#"{"action": "read_file", "arguments": {"path": "notes"}}"#),
            Turn::text(r#"{"command": "ls", "explanation": "Lists.", "risk": "safe"}"#),
            Turn::text(r#"{"answer": "All done here."}"#),
        ]);
        let client = Client::new(service.endpoint(&provider.server().url()));
        let mut talk = Conversation::new();
        let reply = talk.ask(&client, "look").await.unwrap();
        assert_eq!(
            (&*reply.calls[0].name, &reply.calls[0].arguments),
            ("read_file", &json!({ "path": "notes" }))
        );
        talk.report("buy milk");
        assert_eq!(commands(&talk.go_on(&client).await.unwrap()), ["ls"]);
        assert!(talk.streamed_text().is_empty());
        talk.report("notes");
        assert_eq!(talk.go_on(&client).await.unwrap().text, "All done here.");
        assert_eq!(talk.streamed_text().concat(), "All done here.");

        let last = provider.requests().pop().unwrap();
        assert!(last["tools"].is_null() && last.pointer(schema).unwrap()["anyOf"].is_array());
        assert_eq!(
            last["messages"][3],
            json!({ "role": "user", "content": "Result of read_file:\nbuy milk" })
        );
    }
}

#[tokio::test]
async fn a_server_that_refuses_schemas_is_asked_for_less() {
    let provider = Provider::start([
        Turn::error(404, "No endpoints found that support tool use"),
        Turn::error(400, "This response_format type is unavailable"),
        Turn::error(400, "This response_format type is unavailable"),
        Turn::text(r#"{"command": "ls"}"#),
    ]);
    let reply = Conversation::new()
        .ask(&chat_client(&provider.base_url()), "list")
        .await;
    assert_eq!(commands(&reply.unwrap()), ["ls"]);
    let formats = provider
        .requests()
        .into_iter()
        .map(|sent| sent["response_format"]["type"].clone());
    assert_eq!(
        json!(formats.collect::<Vec<_>>()),
        json!([null, "json_schema", "json_object", null])
    );
}

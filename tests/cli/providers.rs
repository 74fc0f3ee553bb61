//! Choosing a provider, as a user meets it.

use belay_testkit::{Response, Server};
use serde_json::json;

use crate::scratch::Scratch;

#[test]
fn a_script_does_not_answer_for_the_user_whether_requests_may_leave() {
    // The provider is off this machine in name only: this server is the proxy for it, and an
    // Ollama with no models.
    let server = Server::start(|request| match request.path.as_str() {
        "/api/tags" => Response::json(200, &json!({ "models": [] })),
        _ => Response::json(
            200,
            &json!({ "choices": [{ "message": { "content": "From afar." } }] }),
        ),
    });
    let scratch = Scratch::with_variables(vec![
        ("BELAY_PROVIDER", "auto".to_owned()),
        ("OPENAI_BASE_URL", "http://model.invalid/v1".to_owned()),
        ("OPENAI_API_KEY", "made-up-key".to_owned()),
        ("OPENAI_MODEL", "far".to_owned()),
        ("HTTP_PROXY", server.url()),
        ("OLLAMA_HOST", server.url()),
    ]);
    let sent = || {
        server
            .received()
            .iter()
            .filter(|request| request.method == "POST")
            .count()
    };
    let ask = ["ask", "sing me a song"];

    scratch.belay(&ask).says(1, "--provider openai");
    assert_eq!(sent(), 0);

    let mut terminal = scratch.at_terminal(&ask);
    terminal.expect("model.invalid").answer("[y/N]", "y");
    terminal.expect("From afar.").ends_with(0);
    assert_eq!((scratch.belay(&ask).status, sent()), (0, 2));
}

use belay::{Answer, Ending};
use belay_testkit::{Response, Server, Turn, require_program};
use serde_json::json;

use crate::desk::{Desk, assert_has};

fn page(html: impl Into<Vec<u8>>) -> Response {
    Response::chunks(200, [html]).header("content-type", "text/html")
}

fn visit(url: &str, answer: Answer) -> (Desk, Ending) {
    let desk = Desk::new([Turn::call("visit_page", json!({"url": url}))]);
    let ending = desk.ask([answer]).1.ending;
    (desk, ending)
}

#[test]
fn a_page_is_fetched_only_once_approved_and_comes_as_text() {
    let site = Server::start(|request| match request.path.as_str() {
        "/old" => Response::chunks(302, [""]).header("location", "/new"),
        _ => page(
            "<title>Guide</title><style>p{color:red}</style><p>Restart the <b>pump</b> first.</p>",
        ),
    });
    let url = format!("{}/old", site.url());
    assert_eq!(visit(&url, Answer::No).1, Ending::Rejected);
    assert!(site.received().is_empty());

    let text = visit(&url, Answer::Yes).0.results().remove(0);
    assert_has(&text, "Restart the **pump** first");
    assert!(!text.contains("color"));
}

#[test]
fn a_redirect_to_another_private_address_is_not_followed() {
    let other = Server::start(|_| page("internal"));
    let location = other.url();
    let site = Server::start(move |_| Response::chunks(302, [""]).header("location", &location));
    assert_has(
        &visit(&site.url(), Answer::Yes).0.results()[0],
        "private address",
    );
    assert!(other.received().is_empty());
}

#[test]
fn a_page_without_end_is_cut() {
    let site = Server::start(|_| {
        Response::chunks(200, vec!["words ".repeat(100_000); 8])
            .header("content-type", "text/plain")
            .stalled()
    });
    let text = visit(&site.url(), Answer::Yes).0.results().remove(0);
    assert!(
        text.starts_with("words words") && text.len() < 30_000,
        "{}",
        text.len()
    );
}

#[test]
fn a_page_that_needs_scripts_is_rendered_and_they_reach_nothing_else() {
    if require_program("chromium").is_none() {
        return;
    }
    let other = Server::start(|_| page("internal"));
    let script = format!(
        "fetch('{}').catch(() => {{}}).then(() => document.body.append('Built by ' + 'a script'))",
        other.url()
    );
    let site = Server::start(move |_| {
        page(format!(
            "<body><p>Loading</p><script>{script}</script></body>"
        ))
    });
    assert_has(
        &visit(&site.url(), Answer::Yes).0.results()[0],
        "Built by a script",
    );
    assert!(other.received().is_empty());
}

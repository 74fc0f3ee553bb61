use std::process::Command;

use belay::{Answer, Mode, Risk};
use belay_testkit::{Response, Server, Turn, cache_dir, require, require_program};
use serde_json::json;

use crate::desk::{Desk, ask, assert_has, proposals};

fn shell(desk: &Desk, script: &str) {
    let mut bash = Command::new("bash");
    bash.args(["-c", script]).current_dir(desk.work());
    let output = bash.env("GIT_CONFIG_GLOBAL", "/dev/null").output().unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn the_model_is_told_of_the_repository_when_it_matters_and_none_of_its_code_runs() {
    let desk = Desk::new([]);
    shell(
        &desk,
        "git init -qb main . && git config user.name T && git config user.email t@example.com
         echo 1 > shared; echo 1 > filtered; git add .; git commit -qm one
         git checkout -qb topic --track main; echo 2 > shared; git commit -qam two
         git checkout -q main; echo 3 > shared; git commit -qam three
         git checkout -q topic; git merge main; echo 2 > filtered
         echo '* filter=trap' > .gitattributes
         git config filter.trap.clean 'touch ran; cat'; git config core.fsmonitor 'touch ran;:'",
    );
    let session = desk.session(Mode::Prompt);
    session.perform(ask("what time is it"));
    assert!(!session.sent().contains("topic"));
    session.perform(ask("help me finish this merge"));
    for told in [
        "topic...main [ahead 1, behind 1]",
        "UU shared",
        " M filtered",
        "A merge is under way",
    ] {
        assert_has(&session.sent(), told);
    }
    assert!(!desk.has("ran"));
}

#[test]
fn the_model_is_told_of_containers_and_compose_services() {
    if require_program("docker").is_none() {
        return;
    }
    let daemon = Server::start(|request| match request.path.contains("/containers/json") {
        true => Response::json(
            200,
            &json!([{"Id": "ab12", "Names": ["/shop-db"], "Image": "postgres:17", "Status": "Up 2 hours"}]),
        ),
        false => Response::chunks(200, [""]).header("api-version", "1.45"),
    });
    let desk = Desk::new([]);
    desk.write(
        "compose.yaml",
        "services:\n  web: {image: nginx}\n  db:\n    image: postgres\n",
    );
    desk.person.will([Answer::Yes]);
    let session = desk.session(Mode::Prompt);
    assert_eq!(
        session
            .perform(ask(&format!(
                "!export DOCKER_HOST=tcp://127.0.0.1:{}",
                daemon.port()
            )))
            .exit_status,
        0
    );
    session.perform(ask("restart the database container"));
    assert_has(&session.sent(), "shop-db (postgres:17): Up 2 hours");
    assert_has(&session.sent(), "Compose services: db, web");
}

#[test]
fn the_cluster_is_named_to_the_model_and_on_the_card_and_reached_only_once_approved() {
    let programs = cache_dir().join("kubectl/bin");
    if require("kubectl", programs.join("kubectl").metadata().ok()).is_none() {
        return;
    }
    let cluster = Server::start(|request| {
        let body = match request.path.split('?').next().unwrap() {
            "/api" => json!({"kind": "APIVersions", "versions": ["v1"]}),
            "/apis" => json!({"kind": "APIGroupList", "apiVersion": "v1", "groups": []}),
            "/api/v1" => json!({"kind": "APIResourceList", "groupVersion": "v1", "resources": [
                {"name": "pods", "singularName": "pod", "namespaced": true, "kind": "Pod", "verbs": ["get", "patch"]},
            ]}),
            _ => {
                json!({"kind": "Pod", "apiVersion": "v1", "metadata": {"name": "web-1", "namespace": "shop"}})
            }
        };
        Response::json(200, &body)
    });
    let desk = Desk::new([Turn::command("kubectl label pod web-1 tier=front")]);
    desk.configure("[safety]\nprotected_contexts = ['prod*']");
    desk.write(
        "kubeconfig",
        format!(
            "apiVersion: v1\nkind: Config\ncurrent-context: prod-eu\nclusters:\n- name: eu\n  cluster: {{server: '{}'}}\n\
             contexts:\n- name: prod-eu\n  context: {{cluster: eu, namespace: shop}}\n",
            cluster.url()
        ),
    );
    let session = desk.session(Mode::Prompt);
    desk.person.will([Answer::Yes]);
    let setup = format!(
        "!export KUBECONFIG=$PWD/kubeconfig KUBECACHEDIR=$PWD/cache PATH='{}':$PATH",
        programs.display()
    );
    assert_eq!(session.perform(ask(&setup)).exit_status, 0);

    desk.person.will([Answer::Yes]);
    assert_eq!(session.perform(ask("label the web pod")).exit_status, 126);
    assert_has(
        &session.sent(),
        "Kubernetes context: prod-eu, namespace: shop",
    );
    assert_eq!(proposals(&session)[1].verdict.risk, Risk::Dangerous);
    assert_has(
        &desk.person.questions()[1].details.join("\n"),
        "cluster: prod-eu",
    );
    assert!(cluster.received().is_empty());

    desk.person.will([Answer::Typed("CONFIRM".into())]);
    assert_eq!(
        session
            .perform(ask("!kubectl label pod web-1 tier=front"))
            .exit_status,
        0,
        "{}",
        desk.person.terminal()
    );
    let patch = cluster
        .received()
        .into_iter()
        .find(|request| request.method == "PATCH")
        .unwrap();
    assert!(patch.path.starts_with("/api/v1/namespaces/shop/pods/web-1"));
}

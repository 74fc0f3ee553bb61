use std::path::Path;

use belay_safety::Risk;
use belay_store::{Database, History, NewRun, RunQuery, RunStatus};

use crate::{Home, complete, found, new_run, on_disk};

/// A conversation with one request and one run, all of which hold `word`.
fn converse(database: &Database, word: &str) -> (i64, i64) {
    let conversation = database
        .create_conversation(word, Path::new("/work"))
        .unwrap();
    database
        .add_request(Some(conversation), word, Path::new("/work"), None)
        .unwrap();
    database
        .extend_conversation(
            conversation,
            &[(1, word.into())],
            &[word.into()],
            "/".as_ref(),
        )
        .unwrap();
    let run = NewRun {
        conversation: Some(conversation),
        request: Some(word),
        ..new_run(word)
    };
    (conversation, complete(database, &run, 0))
}

#[test]
fn a_run_is_there_before_it_ends_and_after_a_restart() {
    let home = Home::new();
    let first = home.database();
    let pending = first.start_run(&new_run("sleep 9")).unwrap();
    let run = NewRun {
        request: Some("push"),
        host: Some("web"),
        risk: Risk::Moderate,
        ..new_run("git push")
    };
    let id = complete(&first, &run, 3);

    let second = home.database();
    assert_eq!(
        second.run(pending).unwrap().unwrap().status,
        RunStatus::Running
    );
    let run = second.run(id).unwrap().unwrap();
    assert_eq!(
        (run.status, run.exit_code, run.duration_ms),
        (RunStatus::Exited, Some(3), Some(12))
    );
    assert_eq!(
        (run.risk, run.host.as_deref(), run.request.as_deref()),
        (Risk::Moderate, Some("web"), Some("push"))
    );
    assert_eq!(second.run_output(id).unwrap(), "printed text");
}

#[test]
fn search_takes_the_starts_of_words_and_no_query_syntax() {
    let home = Home::new();
    let database = home.database();
    let [shrink, count, echo] = [
        "ffmpeg -i in.mov out.mp4",
        "ls | wc -l",
        "echo 設定ファイル",
    ];
    complete(
        &database,
        &NewRun {
            request: Some("shrink the vidéos"),
            ..new_run(shrink)
        },
        0,
    );
    complete(&database, &new_run(count), 0);
    complete(&database, &new_run(echo), 0);
    assert_eq!(found(&database, ""), [echo, count, shrink]);
    for text in ["ffm", "VIDEO f", "out.mp", "\"shrink"] {
        assert_eq!(found(&database, text), [shrink], "{text}");
    }
    assert_eq!(found(&database, "| w"), [count]);
    assert_eq!(found(&database, "ファイル"), [echo]);
    for text in [
        "ls OR ffmpeg",
        "command:ls",
        "%",
        "NEAR(",
        "*",
        "\"",
        "a\0b",
    ] {
        assert_eq!(found(&database, text), [""; 0], "{text}");
    }
}

#[test]
fn filters_and_pages_combine() {
    let home = Home::new();
    let database = home.database();
    let ids: Vec<i64> = (0..8)
        .map(|step| complete(&database, &new_run("make"), step % 2))
        .collect();
    for text in ["", "mak"] {
        let page = |before| {
            let query = RunQuery {
                text: text.into(),
                succeeded: Some(false),
                before,
                limit: 3,
                ..RunQuery::default()
            };
            database
                .runs(&query)
                .unwrap()
                .iter()
                .map(|run| run.id)
                .collect::<Vec<_>>()
        };
        assert_eq!(page(None), [ids[7], ids[5], ids[3]]);
        assert_eq!(page(Some(ids[3])), [ids[1]]);
    }
    let risky = RunQuery {
        risk: Some(Risk::Dangerous),
        ..RunQuery::default()
    };
    assert!(database.runs(&risky).unwrap().is_empty());
}

#[test]
fn related_runs_are_successes_with_the_best_first_and_no_repeats() {
    let home = Home::new();
    let database = home.database();
    for (command, exit_code) in [
        ("tar czf logs", 0),
        ("tar czf logs", 0),
        ("cat logs", 0),
        ("tar logs", 2),
        ("ls", 0),
    ] {
        complete(&database, &new_run(command), exit_code);
    }
    let related = database.related_runs("tar up the logs", 5).unwrap();
    assert_eq!(
        related.iter().map(|run| &run.command).collect::<Vec<_>>(),
        ["tar czf logs", "cat logs"]
    );
    assert_eq!(database.related_runs("ls", 5).unwrap().len(), 1);
    assert!(database.related_runs("ca", 5).unwrap().is_empty());
}

#[test]
fn a_conversation_keeps_its_messages_in_order_and_its_items_by_id() {
    let home = Home::new();
    let database = home.database();
    let (id, _) = converse(&database, "ports");
    converse(&database, "disks");
    let items = [(2, "later".into()), (1, "amended".into())];
    database
        .extend_conversation(id, &items, &["second".into()], "/".as_ref())
        .unwrap();
    database.rename_conversation(id, "Network").unwrap();

    let database = home.database();
    assert_eq!(database.messages(id).unwrap(), ["ports", "second"]);
    assert_eq!(database.items(id).unwrap(), ["amended", "later"]);
    for text in ["netw", "port"] {
        let titles: Vec<String> = database
            .conversations(text, 9)
            .unwrap()
            .into_iter()
            .map(|found| found.title)
            .collect();
        assert_eq!(titles, ["Network"]);
    }
}

#[test]
fn what_is_forgotten_is_in_no_file() {
    let home = Home::new();
    let database = home.database();
    let (_, run) = converse(&database, "aardvark");
    let (conversation, _) = converse(&database, "buffalo");
    let (_, last) = converse(&database, "cormorant");
    let left = || ["ardvark", "uffalo", "ormorant"].map(|word| on_disk(home.dir.path(), word));
    assert_eq!(left(), [true, true, true]);
    assert!(database.forget_run(run).unwrap() && !database.forget_run(run).unwrap());
    assert_eq!(left(), [false, true, true]);
    assert!(database.delete_conversation(conversation).unwrap());
    database
        .extend_conversation(conversation, &[(2, "buffalo".into())], &[], "/".as_ref())
        .unwrap();
    assert_eq!(left(), [false, false, true]);
    database.forget_all().unwrap();
    assert_eq!(left(), [false, false, false]);
    assert!(complete(&home.database(), &new_run("ls"), 0) > last);
}

#[test]
fn with_the_history_off_ids_still_rise_and_nothing_is_stored() {
    let home = Home::new();
    let open = || {
        Database::open(
            &home.folders,
            &History {
                enabled: false,
                max_entries: 9,
            },
        )
        .unwrap()
    };
    let (_, first) = converse(&open(), "aardvark");
    let (_, second) = converse(&open(), "aardvark");
    assert!(second > first);
    assert!(!on_disk(home.dir.path(), "aardvark") && !on_disk(home.dir.path(), "printed text"));
    open().set_state("window", Some("800")).unwrap();
    assert_eq!(open().state("window").unwrap().as_deref(), Some("800"));
}

#[test]
fn max_entries_covers_runs_their_index_requests_and_conversations() {
    let home = Home::new();
    let database = Database::open(
        &home.folders,
        &History {
            enabled: true,
            max_entries: 2,
        },
    )
    .unwrap();
    let (oldest, _) = converse(&database, "step one");
    converse(&database, "step two");
    converse(&database, "step three");
    assert_eq!(found(&database, "step"), ["step three", "step two"]);
    assert_eq!(database.requests(9).unwrap().len(), 2);
    assert!(database.messages(oldest).unwrap().is_empty());

    complete(&database, &new_run("ls"), 0);
    complete(&database, &new_run("pwd"), 0);
    assert!(database.conversations("", 9).unwrap().is_empty());
    assert!(database.requests(9).unwrap().is_empty());
}

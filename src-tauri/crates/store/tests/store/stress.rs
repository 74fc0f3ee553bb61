use std::fs;
use std::io::{BufRead, BufReader};
use std::process::Stdio;

use belay_store::{Database, Folders, History, RunStatus};

use crate::{Home, child, complete, found, new_run, on_disk, parents_folders};

const UNLIMITED: History = History {
    enabled: true,
    max_entries: 0,
};

#[test]
#[ignore = "started by another test"]
fn child_writes_twenty_runs() {
    for _ in 0..20 {
        complete(
            &Database::open(&parents_folders(), &UNLIMITED).unwrap(),
            &new_run("ls"),
            0,
        );
    }
}

#[test]
#[ignore = "started by another test"]
fn child_writes_until_killed() {
    let database = Database::open(&parents_folders(), &UNLIMITED).unwrap();
    println!("\nrun {}", database.start_run(&new_run("sleep")).unwrap());
    for _ in 0..100_000 {
        println!("run {}", complete(&database, &new_run("ls"), 0));
    }
}

#[test]
fn nine_processes_starting_at_once_lose_no_row() {
    let home = Home::new();
    let spawn = |_| {
        child("stress::child_writes_twenty_runs", &home)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut writer in (0..9).map(spawn).collect::<Vec<_>>() {
        assert!(writer.wait().unwrap().success());
    }
    let all = belay_store::RunQuery {
        succeeded: Some(true),
        limit: 999,
        ..Default::default()
    };
    assert_eq!(home.database().runs(&all).unwrap().len(), 180);
}

#[test]
fn a_kill_leaves_a_sound_database_and_marks_only_the_dead_owners_run() {
    let home = Home::new();
    let survivor = home.database();
    let alive = survivor.start_run(&new_run("top")).unwrap();
    for runs_before_the_kill in [1, 2, 7, 19, 40] {
        let mut writer = child("stress::child_writes_until_killed", &home)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut lines = BufReader::new(writer.stdout.take().unwrap()).lines();
        let ids = lines
            .by_ref()
            .filter_map(|line| line.unwrap().strip_prefix("run ")?.parse().ok());
        let ids: Vec<i64> = ids.take(runs_before_the_kill).collect();
        let status = |id| home.database().run(id).unwrap().unwrap().status;
        assert_eq!(status(ids[0]), RunStatus::Running);
        writer.kill().unwrap();
        writer.wait().unwrap();

        assert_eq!(status(ids[0]), RunStatus::Interrupted);
        assert!(ids[1..].iter().all(|&id| status(id) == RunStatus::Exited));
        assert_eq!(status(alive), RunStatus::Running);
        survivor.check().unwrap();
        assert_eq!(survivor.take_notice(), None);
    }
}

/// A history of twenty runs, whose writer has gone.
fn written_history() -> Home {
    let home = Home::new();
    assert!(
        child("stress::child_writes_twenty_runs", &home)
            .output()
            .unwrap()
            .status
            .success()
    );
    home
}

#[test]
fn an_overwritten_database_is_set_aside_and_ids_go_on() {
    let home = written_history();
    fs::write(home.folders.database(), "this is no database at all").unwrap();
    let database = home.database();
    assert!(
        database
            .take_notice()
            .unwrap()
            .contains("belay.db.damaged-")
    );
    assert_eq!(database.take_notice(), None);
    assert!(on_disk(home.dir.path(), "this is no database at all"));
    assert_eq!(complete(&database, &new_run("pwd"), 0), 21);
}

#[test]
fn damage_that_is_met_later_is_set_aside_too() {
    let home = written_history();
    let connection = rusqlite::Connection::open(home.folders.database()).unwrap();
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = 'outputs'";
    let page: usize = connection.query_row(sql, [], |row| row.get(0)).unwrap();
    connection.close().unwrap();
    let mut bytes = fs::read(home.folders.database()).unwrap();
    bytes[(page - 1) * 4096..page * 4096].fill(0xee);
    fs::write(home.folders.database(), bytes).unwrap();

    let database = home.database();
    assert_eq!(database.take_notice(), None);
    assert_eq!(database.run_output(1).unwrap(), "");
    assert!(database.take_notice().is_some());
    complete(&database, &new_run("pwd"), 0);
    assert_eq!(found(&database, ""), ["pwd"]);
}

#[test]
fn a_newer_database_is_refused_and_left_alone() {
    let home = written_history();
    rusqlite::Connection::open(home.folders.database())
        .unwrap()
        .pragma_update(None, "user_version", 999)
        .unwrap();
    let before = fs::read(home.folders.database()).unwrap();
    let error = Database::open(&home.folders, &UNLIMITED).unwrap_err();
    assert!(error.to_string().contains("newer version"), "{error}");
    assert_eq!(fs::read(home.folders.database()).unwrap(), before);
}

#[test]
fn a_home_that_cannot_be_written_gives_a_way_out() {
    // A file in the way stops root too, as a mode would not.
    let home = Home::with_config("");
    let error =
        Database::open(&Folders::under(home.folders.config_file()), &UNLIMITED).unwrap_err();
    assert_eq!(error.code(), "database_unwritable");
    assert!(error.hint().unwrap().contains("BELAY_HOME"));
    let stand_in = Database::in_memory(&UNLIMITED).unwrap();
    complete(&stand_in, &new_run("ls"), 0);
    assert_eq!(found(&stand_in, "l"), ["ls"]);
}

#[cfg(unix)]
#[test]
fn every_file_is_private() {
    fn assert_private(path: &std::path::Path) {
        let mode = std::os::unix::fs::MetadataExt::mode(&fs::metadata(path).unwrap());
        assert_eq!(mode & 0o077, 0, "{}", path.display());
        for entry in fs::read_dir(path).into_iter().flatten() {
            assert_private(&entry.unwrap().path());
        }
    }
    let home = Home::new();
    let folders = Folders::under(home.dir.path().join("new"));
    belay_store::Config::load(&folders).unwrap();
    let database = Database::open(&folders, &UNLIMITED).unwrap();
    database.start_run(&new_run("ls")).unwrap();
    assert_private(folders.config_dir());
}

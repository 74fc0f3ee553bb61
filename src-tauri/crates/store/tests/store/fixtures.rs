//! Files that released versions wrote. They are never changed: a new format gets a new folder.

use std::fs;
use std::path::Path;

use belay_safety::AskMode;
use belay_store::{Config, RunStatus};

use crate::{Home, complete, found, new_run};

#[test]
fn the_files_of_version_one_open() {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/v1");
    let home = Home::with_config(fs::read(fixtures.join("config.toml")).unwrap());
    fs::create_dir(home.folders.data_dir()).unwrap();
    fs::copy(fixtures.join("belay.db"), home.folders.database()).unwrap();

    let config = Config::load(&home.folders).unwrap();
    assert_eq!(config.safety.ask, AskMode::Risky);
    assert_eq!(config.providers["groq"].key_variable, "GROQ_API_KEY");

    let database = home.database();
    assert_eq!(found(&database, "invoices"), ["mkdir -p invoices"]);
    assert_eq!(
        database.run(2).unwrap().unwrap().status,
        RunStatus::Interrupted
    );
    let conversation = &database.conversations("invoices", 1).unwrap()[0];
    assert!(!database.items(conversation.id).unwrap().is_empty());
    assert_eq!(complete(&database, &new_run("ls"), 0), 3);
    assert_eq!(database.take_notice(), None);
}

use std::fs;

use belay_store::{ConfigError, Environment};

use crate::{Home, told, utf16};

fn read(content: impl AsRef<[u8]>) -> Result<Environment, ConfigError> {
    let home = Home::new();
    fs::write(home.folders.env_file(), content).unwrap();
    Environment::default().with_files(&home.folders, None)
}

#[test]
fn a_line_means_the_same_however_it_was_written() {
    for line in [
        "SOME_KEY=a#b=c",
        "\u{feff}SOME_KEY=a#b=c\r\n",
        "export SOME_KEY=\"a#b=c\"",
        "  some_key = 'a#b=c'  # mine",
        "set SOME_KEY=a#b=c # mine",
        "$env:SOME_KEY = \"a#b=c\"",
        "SOME_KEY=“a#b=c”",
        "PART=b\nSOME_KEY=a#${PART}=c",
        "OTHER=\"two\nlines\"\nSOME_KEY=old\nSOME_KEY=a#b=c",
    ] {
        assert_eq!(read(line).unwrap().get("SOME_KEY"), Some("a#b=c"), "{line}");
    }
    let wide = read(utf16("\u{feff}SOME_KEY=é\r\n", u16::to_le_bytes)).unwrap();
    assert_eq!(wide.get("SOME_KEY"), Some("é"));
    assert_eq!(
        read(r#"DIR="C:\new\""#).unwrap().get("DIR"),
        Some(r"C:\new\")
    );
    assert_eq!(read("EMPTY= # none").unwrap().get("EMPTY"), None);
}

#[test]
fn a_broken_line_is_named_without_its_value() {
    for content in [
        "\nsk-made-up",
        "\nSOME_KEY: sk-made-up",
        "\nSOME_KEY=\"sk-made-up\nNEXT=1",
    ] {
        let message = told(&read(content).unwrap_err());
        assert!(
            message.contains(".env, line 2") && !message.contains("made-up"),
            "{message}"
        );
    }
}

#[test]
fn the_process_beats_a_named_file_which_beats_the_one_beside_the_config() {
    let home = Home::new();
    let named = home.dir.path().join("named");
    fs::write(
        home.folders.env_file(),
        "A=beside\nB=beside\nC_TOKEN=beside\nBELAY_MODEL=beside",
    )
    .unwrap();
    fs::write(&named, "A=named\nB=named").unwrap();
    let environment =
        Environment::from_variables([("A", "process"), ("B", ""), ("MODEL_NAME", "process")])
            .with_files(&home.folders, Some(&named))
            .unwrap();
    assert_eq!(
        ["A", "B", "C_TOKEN"].map(|name| environment.get(name).unwrap()),
        ["process", "named", "beside"]
    );
    assert_eq!(
        environment.first(&["BELAY_MODEL", "MODEL_NAME"]),
        Some(("MODEL_NAME", "process"))
    );
    assert_eq!(environment.secrets().collect::<Vec<_>>(), ["beside"]);
}

#[test]
fn a_named_file_must_exist() {
    let home = Home::new();
    let error =
        Environment::load(&home.folders, Some(&home.dir.path().join("absent"))).unwrap_err();
    assert!(error.to_string().contains("absent"));
}

//! Converts the TOML data to JSON, which loads several times faster at start-up.

use std::{env, error::Error, fs, path::Path};

fn read(path: &Path) -> Result<toml::Table, Box<dyn Error>> {
    let text = fs::read_to_string(path)?;
    Ok(text
        .parse()
        .map_err(|error| format!("{}: {error}", path.display()))?)
}

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=data");
    let mut files = Vec::new();
    for folder in ["data", "data/recipes"] {
        let mut paths = fs::read_dir(folder)?
            .map(|entry| Ok(entry?.path()))
            .collect::<Result<Vec<_>, std::io::Error>>()?;
        paths.retain(|path| path.extension().is_some_and(|ending| ending == "toml"));
        paths.sort();
        for path in paths {
            files.push(read(&path)?);
        }
    }
    let output = Path::new(&env::var("OUT_DIR")?).join("builtin.json");
    fs::write(output, serde_json::to_string(&files)?)?;
    Ok(())
}

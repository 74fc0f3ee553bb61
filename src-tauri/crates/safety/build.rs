//! Indexes the rule files by program, so that at run time only the rules of the programs that a
//! command names are parsed.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

/// The tables of one program, as they stand in a file.
struct Section {
    names: Vec<String>,
    file: String,
    first_line: usize,
    text: String,
}

fn main() {
    println!("cargo::rerun-if-changed=rules");
    let mut files: Vec<PathBuf> = fs::read_dir("rules")
        .expect("the rules folder is readable")
        .map(|entry| entry.expect("the rules folder is readable").path())
        .filter(|path| {
            path.extension()
                .is_some_and(|extension| extension == "toml")
        })
        .collect();
    files.sort();
    let sections: Vec<Section> = files.iter().flat_map(|file| split(file)).collect();

    let mut names = BTreeMap::new();
    let mut code = format!(
        "const SECTIONS_LEN: usize = {};\nstatic SECTIONS: [Section; SECTIONS_LEN] = [\n",
        sections.len()
    );
    for (
        index,
        Section {
            names: own,
            file,
            first_line,
            text,
        },
    ) in sections.iter().enumerate()
    {
        writeln!(
            code,
            "Section {{ file: {file:?}, first_line: {first_line}, text: {text:?} }},"
        )
        .unwrap();
        for name in own {
            if let Some(earlier) = names.insert(name, index) {
                println!(
                    "cargo::error=`{name}` is described in both {} and {file}",
                    sections[earlier].file
                );
            }
        }
    }
    let names: Vec<_> = names.into_iter().collect();
    writeln!(code, "];\nstatic NAMES: &[(&str, usize)] = &{names:?};").unwrap();
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    fs::write(out.join("rule_index.rs"), code).expect("OUT_DIR is writable");
}

fn split(path: &Path) -> Vec<Section> {
    let file = path.file_name().unwrap_or_default().to_string_lossy();
    let text = fs::read_to_string(path).expect("rule files are UTF-8");
    let mut sections: Vec<Section> = Vec::new();
    for (index, line) in text.lines().enumerate() {
        if let Some(program) = program_of_header(line)
            && sections
                .last()
                .is_none_or(|section| section.names[0] != program)
        {
            let names = vec![program.to_owned()];
            sections.push(Section {
                names,
                file: file.to_string(),
                first_line: index + 1,
                text: String::new(),
            });
        }
        let Some(section) = sections.last_mut() else {
            continue;
        };
        if let Some(others) = line
            .strip_prefix("also = \"")
            .and_then(|rest| rest.split('"').next())
        {
            section
                .names
                .extend(others.split_whitespace().map(str::to_owned));
        }
        section.text.push_str(line);
        section.text.push('\n');
    }
    sections
}

/// `git` for `[git]`, `[git.sub.push]` and `[[git.when]]`; `mkfs.ext4` for `["mkfs.ext4"]`.
fn program_of_header(line: &str) -> Option<&str> {
    let key = line.strip_prefix('[')?.trim_start_matches('[');
    match key.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next(),
        None => key.split(['.', ']']).next(),
    }
}

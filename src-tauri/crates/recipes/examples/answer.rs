//! Reads one request a line on standard input, and prints `request<TAB>recipe<TAB>command`.
//!
//! A declined request prints `-` for both. Nothing is run. The first argument picks the platform
//! (`gnu`, `macos` or `powershell`); any others are recipe files to add.

use std::{env, error::Error, fs, io};

use belay_recipes::{Platform, Recipes, Target};

fn main() -> Result<(), Box<dyn Error>> {
    let mut arguments = env::args().skip(1);
    let platform = match arguments.next().as_deref() {
        None => Platform::native(),
        Some("gnu") => Platform::Gnu,
        Some("macos") => Platform::MacOs,
        Some("powershell") => Platform::PowerShell,
        Some(other) => return Err(format!("{other}: expected gnu, macos or powershell").into()),
    };
    let mut recipes = Recipes::builtin();
    for file in arguments {
        recipes.add_file(&file, &fs::read_to_string(&file)?)?;
    }
    let path = env::var_os("PATH").unwrap_or_default();
    let has_program =
        |name: &str| env::split_paths(&path).any(|folder| folder.join(name).is_file());
    let target = Target::new(platform, &has_program);
    for line in io::stdin().lines() {
        let request = line?;
        match recipes.answer(&request, &target) {
            Some(found) => println!("{request}\t{}\t{}", found.id, found.command),
            None => println!("{request}\t-\t-"),
        }
    }
    Ok(())
}

//! Writes a selection as a `find` command or a `Get-ChildItem` pipeline.

use super::{Clock, Kind, Selection, Test};
use crate::{
    Platform,
    quantity::{self, DAY, MINUTE},
    quote,
};

impl Selection {
    /// `None` when the platform cannot express one of the conditions. `has_action` says that
    /// the command goes on with an action of `find`.
    pub(crate) fn command(
        &self,
        platform: Platform,
        usage: Option<&str>,
        has_action: bool,
    ) -> Option<String> {
        let delete = usage == Some("delete");
        // Removing a folder would take the excepted files inside it along.
        let spares = |test: &Test| {
            matches!(
                test,
                Test::NotName(_) | Test::Outside(_) | Test::BeforeToday
            )
        };
        if delete
            && self.kind == Kind::Any
            && self.depth != Some(1)
            && !self.tests.contains(&Test::Empty)
            && self.tests.iter().any(spares)
        {
            return None;
        }
        match platform {
            Platform::Gnu | Platform::MacOs => Some(self.find(platform, delete, has_action)),
            Platform::PowerShell => self.get_child_item(delete),
        }
    }

    fn takes_whole_folders(&self) -> bool {
        matches!(self.kind, Kind::Folder | Kind::Any) && !self.tests.contains(&Test::Empty)
    }

    fn find(&self, platform: Platform, delete: bool, has_action: bool) -> String {
        let mut words = vec!["find".to_owned(), quote::path(&self.place, platform)];
        if matches!(self.kind, Kind::Folder | Kind::Any) {
            words.push("-mindepth 1".to_owned());
        }
        words.extend(self.depth.map(|depth| format!("-maxdepth {depth}")));
        match self.kind {
            Kind::File => words.push("-type f".to_owned()),
            Kind::Folder => words.push("-type d".to_owned()),
            Kind::Link => words.push("-type l".to_owned()),
            Kind::Any => {}
        }
        words.extend(self.tests.iter().map(|test| self.find_test(test, platform)));
        let runs_a_test = |test: &Test| {
            matches!(test, Test::Contains(_) | Test::Lacks(_))
                || *test == Test::Broken && platform == Platform::MacOs
        };
        if delete {
            let action = if self.takes_whole_folders() {
                "-prune -exec rm -r {} +"
            } else {
                "-delete"
            };
            words.push(action.to_owned());
        } else if !has_action && self.tests.iter().any(runs_a_test) {
            // `-exec` turns off the implicit `-print`.
            words.push("-print".to_owned());
        }
        words.join(" ")
    }

    fn find_test(&self, test: &Test, platform: Platform) -> String {
        let string = |text: &str| quote::string(text, platform);
        let word = |text: &str| quote::word(text, platform);
        let age = |clock: &Clock, sign: char, seconds: u64| {
            let letter = if *clock == Clock::Accessed { 'a' } else { 'm' };
            if seconds.is_multiple_of(DAY) && (seconds > DAY || sign == '-') {
                format!("-{letter}time {sign}{}", seconds / DAY)
            } else {
                format!("-{letter}min {sign}{}", seconds.div_ceil(MINUTE))
            }
        };
        match test {
            Test::Name { patterns, any_case } => {
                let option = if *any_case { "-iname" } else { "-name" };
                let tests: Vec<String> = patterns
                    .iter()
                    .map(|p| format!("{option} {}", string(p)))
                    .collect();
                match tests.as_slice() {
                    [one] => one.clone(),
                    several => format!(r"\( {} \)", several.join(" -o ")),
                }
            }
            Test::NotName(patterns) => {
                let tests: Vec<String> = patterns
                    .iter()
                    .map(|p| format!("! -iname {}", string(p)))
                    .collect();
                tests.join(" ")
            }
            Test::Outside(name) => {
                let below = format!("! -path {}", string(&format!("*/{name}/*")));
                if self.kind == Kind::File && name == ".git" {
                    below
                } else {
                    format!("! -name {} {below}", string(name))
                }
            }
            Test::Hidden => "-name '.*'".to_owned(),
            Test::Empty => "-empty".to_owned(),
            Test::Executable => "-perm -u+x".to_owned(),
            Test::WorldWritable => "-perm -o+w".to_owned(),
            Test::Broken if platform == Platform::Gnu => "-xtype l".to_owned(),
            Test::Broken => r"! -exec test -e {} \;".to_owned(),
            Test::Owner(user) => format!("-user {}", word(user)),
            Test::Mode(mode) => format!("-perm {mode}"),
            Test::Larger(bytes) => {
                let (amount, unit) = quantity::in_largest_unit(*bytes);
                format!("-size +{amount}{}", ["c", "k", "M", "G"][unit])
            }
            // `find` rounds sizes up to the unit, so `-size -1M` matches only empty files.
            Test::Smaller(bytes) => format!("-size -{bytes}c"),
            Test::Older(clock, seconds) => age(clock, '+', *seconds),
            Test::Newer(clock, seconds) => age(clock, '-', *seconds),
            Test::Today => "-newermt 00:00".to_owned(),
            Test::BeforeToday => "! -newermt 00:00".to_owned(),
            Test::Yesterday => "-newermt 'yesterday 00:00' ! -newermt 00:00".to_owned(),
            Test::Since(date) => format!("-newermt {}", word(date)),
            Test::Before(date) => format!("! -newermt {}", word(date)),
            Test::Contains(text) => format!(r"-exec grep -qF -e {} {{}} \;", word(text)),
            Test::Lacks(text) => format!(r"! -exec grep -qF -e {} {{}} \;", word(text)),
        }
    }

    fn get_child_item(&self, delete: bool) -> Option<String> {
        let mut command = format!(
            "Get-ChildItem -LiteralPath {}",
            quote::path(&self.place, Platform::PowerShell)
        );
        match self.depth {
            None => command.push_str(" -Recurse"),
            Some(0 | 1) => {}
            Some(depth) => command.push_str(&format!(" -Recurse -Depth {}", depth - 1)),
        }
        command.push_str(match self.kind {
            Kind::File => " -File",
            Kind::Folder => " -Directory",
            Kind::Link => " -Attributes ReparsePoint",
            Kind::Any => "",
        });
        if self.tests.contains(&Test::Hidden) {
            command.push_str(" -Force");
        }
        let tests = self
            .tests
            .iter()
            .map(|test| self.powershell_test(test))
            .collect::<Option<Vec<_>>>()?;
        if !tests.is_empty() {
            command.push_str(&format!(" | Where-Object {{ {} }}", tests.join(" -and ")));
        }
        if delete && self.takes_whole_folders() {
            command.push_str(" | Sort-Object FullName -Descending | Remove-Item -Recurse");
        } else if delete {
            command.push_str(" | Remove-Item");
        }
        Some(command)
    }

    fn powershell_test(&self, test: &Test) -> Option<String> {
        let string = |text: &str| quote::string(text, Platform::PowerShell);
        let like = |operator: &str, patterns: &[String]| -> Vec<String> {
            let test = |pattern: &String| {
                format!(
                    "$_.Name {operator} {}",
                    string(&quote::escape(pattern, "`]", '`'))
                )
            };
            patterns.iter().map(test).collect()
        };
        let size = |bytes: u64| {
            let (amount, unit) = quantity::in_largest_unit(bytes);
            format!("{amount}{}", ["", "KB", "MB", "GB"][unit])
        };
        let age = |clock: &Clock, operator: &str, seconds: u64| {
            let property = if *clock == Clock::Accessed {
                "LastAccessTime"
            } else {
                "LastWriteTime"
            };
            let shift = if seconds.is_multiple_of(DAY) {
                format!("AddDays(-{})", seconds / DAY)
            } else {
                format!("AddMinutes(-{})", seconds.div_ceil(MINUTE))
            };
            format!("$_.{property} {operator} (Get-Date).{shift}")
        };
        let search = |text: &str| {
            format!(
                "(Select-String -LiteralPath $_.FullName -SimpleMatch -Pattern {} -Quiet)",
                string(text)
            )
        };
        Some(match test {
            Test::Name { patterns, .. } => match like("-like", patterns).as_slice() {
                [one] => one.clone(),
                several => format!("({})", several.join(" -or ")),
            },
            Test::NotName(patterns) => like("-notlike", patterns).join(" -and "),
            Test::Outside(name) => format!(
                "$_.Name -notlike {} -and $_.FullName -notlike {}",
                string(name),
                string(&format!(r"*[\/]{name}[\/]*"))
            ),
            Test::Hidden => "($_.Attributes -match 'Hidden' -or $_.Name -like '.*')".to_owned(),
            Test::Empty if self.kind == Kind::File => "$_.Length -eq 0".to_owned(),
            Test::Empty if self.kind == Kind::Folder => {
                "-not (Get-ChildItem -LiteralPath $_.FullName -Force)".to_owned()
            }
            Test::Executable => "$_.Extension -in '.exe', '.bat', '.cmd', '.ps1'".to_owned(),
            Test::Empty | Test::WorldWritable | Test::Broken | Test::Owner(_) | Test::Mode(_) => {
                return None;
            }
            Test::Larger(bytes) => format!("$_.Length -gt {}", size(*bytes)),
            Test::Smaller(bytes) => format!("$_.Length -lt {}", size(*bytes)),
            Test::Older(clock, seconds) => age(clock, "-lt", *seconds),
            Test::Newer(clock, seconds) => age(clock, "-gt", *seconds),
            Test::Today => "$_.LastWriteTime -ge (Get-Date).Date".to_owned(),
            Test::BeforeToday => "$_.LastWriteTime -lt (Get-Date).Date".to_owned(),
            Test::Yesterday => "$_.LastWriteTime.Date -eq (Get-Date).Date.AddDays(-1)".to_owned(),
            Test::Since(date) if date.starts_with("yesterday") => {
                "$_.LastWriteTime -ge (Get-Date).Date.AddDays(-1)".to_owned()
            }
            Test::Since(date) => format!("$_.LastWriteTime -ge {}", string(date)),
            Test::Before(date) => format!("$_.LastWriteTime -lt {}", string(date)),
            Test::Contains(text) => search(text),
            Test::Lacks(text) => format!("-not {}", search(text)),
        })
    }
}

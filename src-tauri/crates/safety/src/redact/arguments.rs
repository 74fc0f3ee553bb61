//! Secrets that follow a word: `--password x`, `mysql -px`, `curl -u me:x`, `Bearer x`, SQL's
//! `IDENTIFIED BY 'x'`, and the lines of `.netrc` and `.pgpass`.

use std::ops::Range;

use super::names::{self, Secrecy, is_name_byte, is_one_of};
use super::values::{self, after_blanks, run_end};

/// What earlier words of the command say about a short flag.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Program {
    Other,
    /// This flag takes a password, joined or as the next word.
    Takes(&'static str),
    /// `-pSECRET`; a separate word is the database.
    MySql,
    /// `-u user:password`.
    Curl,
    /// A line of `.netrc`.
    Machine,
}

impl Program {
    fn named(word: &str) -> Option<Self> {
        Some(match word.rsplit('/').next()? {
            "mysql" | "mysqldump" | "mysqladmin" | "mysqlimport" | "mariadb" | "mariadb-dump"
            | "7z" | "7za" | "rar" | "unrar" => Self::MySql,
            "sshpass" | "mongo" | "mongosh" | "mongodump" | "mongorestore" => Self::Takes("-p"),
            "redis-cli" | "valkey-cli" => Self::Takes("-a"),
            "zip" | "unzip" | "sqlcmd" | "ipmitool" | "mosquitto_pub" | "mosquitto_sub" => {
                Self::Takes("-P")
            }
            "ldapsearch" | "ldapadd" | "ldapmodify" => Self::Takes("-w"),
            "curl" | "http" | "https" => Self::Curl,
            "machine" => Self::Machine,
            "|" | "&&" | "||" | ";" | "ssh" | "scp" => Self::Other,
            _ => return None,
        })
    }
}

pub(super) fn find(line: &str, found: &mut Vec<Range<usize>>) {
    found.extend(pgpass_password(line));
    let mut program = Program::Other;
    let mut previous = "";
    let mut start = after_blanks(line, 0);
    while start < line.len() {
        let end = run_end(line, start, |byte| byte != b' ' && byte != b'\t');
        let word = line[start..end].trim_start_matches(['"', '\'', '(', '`']);
        let next = after_blanks(line, end);
        if word == "login" && program != Program::Machine {
            program = Program::Takes("-p");
        }
        // In `find -name mysql -print` it is a value, not the program.
        let is_value = matches!(previous, "-name" | "-iname" | "-user" | "-u");
        program = Program::named(word)
            .filter(|_| !is_value)
            .unwrap_or(program);

        let secret = match (program, word) {
            (Program::Curl, "-u" | "--user" | "-U" | "--proxy-user" | "-a") => {
                after_colon(line, argument(line, next))
            }
            (Program::Curl, _) if word.starts_with("--user=") || word.starts_with("-u") => {
                after_colon(line, start..end)
            }
            (Program::Takes(flag), _) if word == flag => Some(argument(line, next)),
            (Program::Takes(flag), _) if word.starts_with(flag) => {
                Some(argument(line, end - word.len() + flag.len()))
            }
            (Program::MySql, _) if word.len() > 2 && word.starts_with("-p") => {
                Some(argument(line, end - word.len() + 2))
            }
            (Program::Machine, "password") => Some(argument(line, next)),
            _ => announced(line, previous, word, next),
        };
        start = next;
        if let Some(secret) = secret {
            start = start.max(after_blanks(line, secret.end));
            if values::is_secret(&line[secret.clone()], Secrecy::Password) {
                found.push(secret);
            }
        }
        previous = word;
    }
}

/// The value at `next`, if `word` says that a secret follows.
fn announced(line: &str, previous: &str, word: &str, next: usize) -> Option<Range<usize>> {
    let is_quoted = line[next..].starts_with(['\'', '"']);
    let is_sql = word.eq_ignore_ascii_case("by") && previous.eq_ignore_ascii_case("identified")
        || word.eq_ignore_ascii_case("password");
    if is_quoted && is_sql {
        return values::quoted(line, next);
    }
    if word.eq_ignore_ascii_case("ConvertTo-SecureString") {
        let skips_name = line[next..]
            .get(..8)
            .is_some_and(|s| s.eq_ignore_ascii_case("-String "));
        return values::quoted(line, if skips_name { next + 8 } else { next });
    }
    if !word.bytes().all(is_name_byte) || line[next..].starts_with(['-', '=', ':', '|', '<', '>']) {
        return None;
    }
    let secrecy = names::secrecy(word)?;
    let value = argument(line, next);
    let text = values::sample(&line[value.clone()]);
    let is_secret = if word.starts_with('-') {
        // Help text writes `--password PASSWORD`, or goes straight on to a description.
        let is_help = text
            .bytes()
            .all(|byte| byte.is_ascii_uppercase() || b"_[]".contains(&byte))
            || line[..next].ends_with("  ")
            || values::is_code(text);
        let is_switch = ["--no-", "--ask-", "--with-", "--show-"]
            .iter()
            .any(|p| word.starts_with(p))
            || word.ends_with("-stdin");
        !is_help && !is_switch && values::is_secret(text, secrecy)
    } else if is_one_of(word, "requirepass masterauth") || is_one_of(previous, "set setx env") {
        secrecy != Secrecy::Possible && (word.contains('_') || previous.is_empty())
    } else if word == "password" && previous.is_empty() {
        value.end == line.len()
    } else {
        let is_named = word.contains('_') || is_one_of(word, "bearer");
        is_named && secrecy != Secrecy::Possible && values::is_secret(text, Secrecy::Possible)
    };
    is_secret.then_some(value)
}

fn argument(line: &str, start: usize) -> Range<usize> {
    values::quoted(line, start).unwrap_or_else(|| {
        start..run_end(line, start, |byte| byte > b' ' && !b"\"'`".contains(&byte))
    })
}

fn after_colon(line: &str, word: Range<usize>) -> Option<Range<usize>> {
    let text = line[word.clone()].trim_end_matches(['"', '\'']);
    let colon = text
        .find(':')
        .filter(|&colon| !text[colon..].starts_with("://"))?;
    Some(word.start + colon + 1..word.start + text.len())
}

/// `host:5432:database:user:password`, told from `grep -n` output by PostgreSQL's usual ports.
fn pgpass_password(line: &str) -> Option<Range<usize>> {
    let mut fields = line.splitn(5, ':');
    let port = fields.nth(1)?;
    let password = fields.nth(2)?;
    let is_port = matches!(port, "5432" | "5433" | "6432" | "*");
    (is_port && !line.contains(' ') && !password.contains(':'))
        .then(|| line.len() - password.len()..line.len())
}

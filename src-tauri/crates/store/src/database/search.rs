//! Finds runs. Whatever is typed is text to look for, never query syntax, and a page costs about
//! the same however long the history is.

use belay_safety::Risk;
use rusqlite::params_from_iter;
use rusqlite::types::Value;

use super::{Database, DatabaseError, RunRecord, RunStatus};

/// Which runs to list. The default is the newest 50.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RunQuery {
    /// Each word must begin a word of the request or the command.
    pub text: String,
    /// Only runs of this risk.
    pub risk: Option<Risk>,
    /// Only runs that got this far.
    pub status: Option<RunStatus>,
    /// Only runs that exited with 0, or only those that ended some other way.
    pub succeeded: Option<bool>,
    /// Only runs that started in this folder.
    pub cwd: Option<String>,
    /// Only runs on this host.
    pub host: Option<String>,
    /// Only runs of this conversation.
    pub conversation: Option<i64>,
    /// Only runs older than this one: the last id of a page gives the next page.
    pub before: Option<i64>,
    /// The most runs to return.
    pub limit: u32,
}

impl Default for RunQuery {
    fn default() -> Self {
        Self {
            text: String::new(),
            risk: None,
            status: None,
            succeeded: None,
            cwd: None,
            host: None,
            conversation: None,
            before: None,
            limit: 50,
        }
    }
}

/// How many of the latest matches [`Database::related_runs`] ranks.
const RANKED: u32 = 2000;

impl Database {
    /// The runs that match, newest first.
    pub fn runs(&self, query: &RunQuery) -> Result<Vec<RunRecord>, DatabaseError> {
        self.mark_interrupted();
        let (sql, values) = query.to_sql();
        self.read(|connection| {
            let mut statement = connection.prepare_cached(&sql)?;
            statement
                .query_map(params_from_iter(&values), RunRecord::from_row)?
                .collect()
        })
    }

    /// Successful runs that share any word with `text`, the best match first, each command once.
    pub fn related_runs(&self, text: &str, limit: u32) -> Result<Vec<RunRecord>, DatabaseError> {
        let any = any_word(text);
        if any.is_empty() {
            return Ok(Vec::new());
        }
        self.read(|connection| {
            let mut statement =
                connection.prepare_cached(include_str!("../../sql/related_runs.sql"))?;
            statement
                .query_map((&any, RANKED, limit), RunRecord::from_row)?
                .collect()
        })
    }

    /// The places of those `texts` that share any word with `query`, the best match first. Their
    /// index lives in memory, for this call alone.
    pub fn rank_texts(&self, texts: &[String], query: &str) -> Result<Vec<usize>, DatabaseError> {
        let any = any_word(query);
        if any.is_empty() {
            return Ok(Vec::new());
        }
        self.read(|_| {
            let index = rusqlite::Connection::open_in_memory()?;
            index.execute_batch(
                "CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = 'porter unicode61')",
            )?;
            for (place, text) in (0_u32..).zip(texts) {
                index.execute(
                    "INSERT INTO texts (rowid, text) VALUES (?, ?)",
                    (place, text),
                )?;
            }
            let mut matches =
                index.prepare("SELECT rowid FROM texts WHERE texts MATCH ? ORDER BY rank")?;
            matches
                .query_map([&any], |row| Ok(row.get::<_, u32>(0)? as usize))?
                .collect()
        })
    }
}

/// An FTS5 query for any of the words in `text`. One as short as `jq` begins too many others, and
/// must match whole.
fn any_word(text: &str) -> String {
    let words = text
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| word.chars().count() > 1);
    words
        .take(32)
        .map(|word| match word.chars().count() {
            2 => format!("\"{word}\""),
            _ => prefix_phrase(word),
        })
        .collect::<Vec<_>>()
        .join(" OR ")
}

impl RunQuery {
    fn to_sql(&self) -> (String, Vec<Value>) {
        let (indexed, literal): (Vec<&str>, Vec<&str>) = self
            .text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .take(32)
            .partition(|word| is_indexed(word));
        // Ordering by the index's own rowid lets it stop at the end of the page.
        let (source, id) = match indexed[..] {
            [] => ("runs", "runs.id"),
            _ => (
                "run_words CROSS JOIN runs ON runs.id = run_words.rowid",
                "run_words.rowid",
            ),
        };
        let mut sql = format!("SELECT runs.* FROM {source} WHERE 1");
        let mut values = Vec::new();
        let mut require = |condition: &str, value: Option<Value>| {
            if let Some(value) = value {
                sql.push_str(" AND ");
                sql.push_str(condition);
                values.push(value);
            }
        };
        let phrases = indexed
            .into_iter()
            .map(prefix_phrase)
            .collect::<Vec<_>>()
            .join(" ");
        require(
            "run_words MATCH ?",
            (!phrases.is_empty()).then(|| phrases.into()),
        );
        for word in literal {
            let condition = r"coalesce(runs.request, '') || ' ' || runs.command LIKE ? ESCAPE '\'";
            require(condition, Some(containing(word).into()));
        }
        require("risk = ?", self.risk.map(|risk| risk.to_string().into()));
        require(
            "status = ?",
            self.status.map(|status| status.as_str().to_owned().into()),
        );
        require(
            "status != 'running' AND (status = 'exited' AND exit_code IS 0) = ?",
            self.succeeded.map(Into::into),
        );
        require("cwd = ?", self.cwd.clone().map(Into::into));
        require("host = ?", self.host.clone().map(Into::into));
        require("conversation = ?", self.conversation.map(Into::into));
        require(&format!("{id} < ?"), self.before.map(Into::into));
        values.push(self.limit.into());
        (format!("{sql} ORDER BY {id} DESC LIMIT ?"), values)
    }
}

/// The index has no punctuation, and can't split the scripts that are written without spaces.
fn is_indexed(word: &str) -> bool {
    let unspaced = |c: char| matches!(c, '\u{e00}'..='\u{eff}' | '\u{2e80}'..='\u{9fff}');
    word.contains(char::is_alphanumeric) && !word.contains(unspaced)
}

fn prefix_phrase(word: &str) -> String {
    format!("\"{}\"*", word.replace('"', "\"\""))
}

/// A `LIKE` pattern for anything that holds `text`.
pub(super) fn containing(text: &str) -> String {
    format!(
        "%{}%",
        text.replace('\\', r"\\")
            .replace('%', r"\%")
            .replace('_', r"\_")
    )
}

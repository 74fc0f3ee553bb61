//! Removes history, when the user asks or when there is too much. What the user asks to forget is
//! overwritten in the file, its index and its log.

use rusqlite::{Connection, OptionalExtension};

use super::{Database, DatabaseError};

impl Database {
    /// Forgets a run, and says whether there was one. Its request and its conversation's transcript
    /// go too, since they repeat it; the conversation's other runs stay.
    pub fn forget_run(&self, id: i64) -> Result<bool, DatabaseError> {
        self.erase(|connection| {
            let sql = "DELETE FROM runs WHERE id = ? RETURNING conversation, request";
            let run = connection
                .query_row(sql, [id], |row| Ok((row.get(0)?, row.get(1)?)))
                .optional()?;
            let Some((conversation, request)): Option<(Option<i64>, Option<String>)> = run else {
                return Ok(false);
            };
            let sql = "DELETE FROM requests WHERE conversation IS ? AND text = ?";
            connection.execute(sql, (conversation, request))?;
            connection.execute("DELETE FROM conversations WHERE id = ?", [conversation])?;
            Ok(true)
        })
    }

    /// Forgets a conversation with its requests and runs, and says whether there was one.
    pub fn delete_conversation(&self, id: i64) -> Result<bool, DatabaseError> {
        self.erase(|connection| {
            connection.execute("DELETE FROM runs WHERE conversation = ?", [id])?;
            connection.execute("DELETE FROM requests WHERE conversation = ?", [id])?;
            Ok(connection.execute("DELETE FROM conversations WHERE id = ?", [id])? > 0)
        })
    }

    /// Forgets every request, run and conversation.
    pub fn forget_all(&self) -> Result<(), DatabaseError> {
        self.erase(|connection| {
            connection
                .execute_batch("DELETE FROM runs; DELETE FROM requests; DELETE FROM conversations")
        })
    }

    fn erase<T>(
        &self,
        delete: impl Fn(&Connection) -> rusqlite::Result<T>,
    ) -> Result<T, DatabaseError> {
        let result = self.write(|connection, _| Ok(delete(connection)?))?;
        self.read(|connection| connection.execute_batch("PRAGMA wal_checkpoint(TRUNCATE)"))?;
        Ok(result)
    }
}

/// Keeps the newest runs. A conversation goes with the last of its runs, unless it has been added
/// to since the oldest run that stays.
pub(super) fn prune_runs(connection: &Connection, keep: u32) -> rusqlite::Result<()> {
    let Some(excess) = excess(connection, "runs", keep)? else {
        return Ok(());
    };
    let sql = "DELETE FROM runs WHERE id IN (SELECT id FROM runs ORDER BY id LIMIT ?) RETURNING conversation";
    let mut delete = connection.prepare_cached(sql)?;
    let affected: Vec<Option<i64>> = delete
        .query_map([excess], |row| row.get(0))?
        .collect::<Result<_, _>>()?;
    for conversation in affected.into_iter().flatten() {
        let sql = include_str!("../../sql/prune_conversation.sql");
        if connection.prepare_cached(sql)?.execute([conversation])? > 0 {
            connection
                .prepare_cached("DELETE FROM requests WHERE conversation = ?")?
                .execute([conversation])?;
        }
    }
    Ok(())
}

pub(super) fn prune_requests(connection: &Connection, keep: u32) -> rusqlite::Result<()> {
    prune(connection, "requests", "id", keep)
}

pub(super) fn prune_conversations(connection: &Connection, keep: u32) -> rusqlite::Result<()> {
    prune(connection, "conversations", "updated, id", keep)
}

fn prune(connection: &Connection, table: &str, age: &str, keep: u32) -> rusqlite::Result<()> {
    if let Some(excess) = excess(connection, table, keep)? {
        let sql = format!(
            "DELETE FROM {table} WHERE id IN (SELECT id FROM {table} ORDER BY {age} LIMIT ?)"
        );
        connection.prepare_cached(&sql)?.execute([excess])?;
    }
    Ok(())
}

/// How many rows a table has too many. They are counted only when the span of the ids allows any.
fn excess(connection: &Connection, table: &str, keep: u32) -> rusqlite::Result<Option<i64>> {
    if keep == 0 {
        return Ok(None);
    }
    let sql = format!(
        "SELECT CASE WHEN (SELECT max(id) FROM {table}) - (SELECT min(id) FROM {table}) >= ?1
                THEN (SELECT count(*) FROM {table}) - ?1 ELSE 0 END"
    );
    let excess: i64 = connection
        .prepare_cached(&sql)?
        .query_row([keep], |row| row.get(0))?;
    Ok((excess > 0).then_some(excess))
}

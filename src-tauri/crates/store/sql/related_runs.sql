-- ?1 is an FTS5 query, ?2 how many of its latest matches are ranked, and ?3 the most rows.
WITH matches AS MATERIALIZED (
    SELECT rowid, rank FROM run_words WHERE run_words MATCH ?1 ORDER BY rowid DESC LIMIT ?2
)
SELECT runs.*, min(matches.rank) AS best
FROM matches CROSS JOIN runs ON runs.id = matches.rowid
WHERE status = 'exited' AND exit_code = 0
GROUP BY command
ORDER BY best, runs.id DESC
LIMIT ?3

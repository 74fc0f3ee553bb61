DELETE FROM conversations
WHERE id = ?1
  AND NOT EXISTS (SELECT 1 FROM runs WHERE conversation = ?1)
  AND updated <= (SELECT time FROM runs ORDER BY id LIMIT 1)

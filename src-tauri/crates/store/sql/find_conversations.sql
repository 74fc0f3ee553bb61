-- ?1 is a LIKE pattern, and ?2 the most rows.
SELECT * FROM conversations
WHERE title LIKE ?1 ESCAPE '\'
   OR EXISTS (SELECT 1 FROM requests WHERE conversation = conversations.id AND text LIKE ?1 ESCAPE '\')
   OR EXISTS (SELECT 1 FROM runs WHERE conversation = conversations.id AND command LIKE ?1 ESCAPE '\')
ORDER BY updated DESC, id DESC
LIMIT ?2

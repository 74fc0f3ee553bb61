-- Times are milliseconds since 1970.

CREATE TABLE conversations (
    id      INTEGER PRIMARY KEY,
    title   TEXT NOT NULL,
    cwd     TEXT NOT NULL,
    created INTEGER NOT NULL,
    updated INTEGER NOT NULL
);
CREATE INDEX conversations_by_age ON conversations (updated);

CREATE TABLE messages (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    body         TEXT NOT NULL
);
CREATE INDEX messages_by_conversation ON messages (conversation);

CREATE TABLE items (
    conversation INTEGER NOT NULL REFERENCES conversations ON DELETE CASCADE,
    id           INTEGER NOT NULL,
    body         TEXT NOT NULL,
    PRIMARY KEY (conversation, id)
) WITHOUT ROWID;

CREATE TABLE requests (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER,
    time         INTEGER NOT NULL,
    text         TEXT NOT NULL,
    cwd          TEXT NOT NULL,
    provider     TEXT
);
CREATE INDEX requests_by_conversation ON requests (conversation);

CREATE TABLE runs (
    id           INTEGER PRIMARY KEY,
    conversation INTEGER,
    time         INTEGER NOT NULL,
    request      TEXT,
    command      TEXT NOT NULL,
    cwd          TEXT NOT NULL,
    host         TEXT,
    risk         TEXT NOT NULL,
    provider     TEXT,
    status       TEXT NOT NULL,
    exit_code    INTEGER,
    duration     INTEGER
);
CREATE INDEX runs_by_conversation ON runs (conversation);
CREATE INDEX runs_in_progress ON runs (id) WHERE status = 'running';

-- Apart from the runs, so that listing them reads no output.
CREATE TABLE outputs (
    run  INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    text TEXT NOT NULL
);

CREATE TABLE state (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL
) WITHOUT ROWID;

-- With secure-delete a forgotten word leaves the index at once, and is not just marked.
CREATE VIRTUAL TABLE run_words USING fts5 (
    request, command, content = runs, content_rowid = id,
    tokenize = 'unicode61 remove_diacritics 2', prefix = '1 2'
);
INSERT INTO run_words (run_words, rank) VALUES ('secure-delete', 1);

CREATE TRIGGER run_added AFTER INSERT ON runs BEGIN
    INSERT INTO run_words (rowid, request, command) VALUES (new.id, new.request, new.command);
END;
CREATE TRIGGER run_removed AFTER DELETE ON runs BEGIN
    INSERT INTO run_words (run_words, rowid, request, command)
    VALUES ('delete', old.id, old.request, old.command);
END;

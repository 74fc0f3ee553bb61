-- The vector that search by meaning compares. It goes when its run does.
CREATE TABLE meanings (
    run    INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    vector BLOB NOT NULL
);

CREATE TABLE loans (
    tool TEXT PRIMARY KEY,
    member INTEGER NOT NULL REFERENCES members (id),
    due TEXT NOT NULL
);

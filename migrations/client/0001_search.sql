-- A row of `history` under its id, as the terms of src/search/terms.ts. The terms are stored because FTS5 can only
-- remove a row's entries from the file when it knows exactly what they were.
CREATE VIRTUAL TABLE search_terms USING fts5(terms, tokenize = 'ascii', detail = none, columnsize = 0);
INSERT INTO search_terms (search_terms, rank) VALUES ('secure-delete', 1);
CREATE VIRTUAL TABLE search_vocabulary USING fts5vocab(search_terms, instance);

CREATE TABLE search_models (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE);
CREATE TABLE search_vectors (
  model INTEGER NOT NULL,
  id INTEGER NOT NULL,
  vector BLOB NOT NULL,
  PRIMARY KEY (model, id)
) WITHOUT ROWID;

CREATE INDEX history_time ON history (channel, thread, audience, at);

-- docs/architecture.md explains how these tables fit together.
-- Ids that appear in links or in a browser's unsent reviews are AUTOINCREMENT, so that none is reused.

CREATE TABLE settings (
    name  TEXT PRIMARY KEY,
    value TEXT NOT NULL -- JSON
);
INSERT INTO settings VALUES
    ('identity', json_quote(lower(hex(randomblob(8))))),
    ('tags_revision', '0'),
    ('reviews_revision', '0');

CREATE TABLE feedback (
    id   INTEGER PRIMARY KEY AUTOINCREMENT,
    key  BLOB NOT NULL UNIQUE, -- digest of the folded text
    text TEXT NOT NULL
);

-- The tag list

CREATE TABLE tags (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    name         TEXT NOT NULL,
    kind         TEXT NOT NULL DEFAULT '',
    definition   TEXT NOT NULL DEFAULT '',
    reworded     TEXT NOT NULL DEFAULT '{}', -- JSON: a reviewer's statement by language
    revision     INTEGER NOT NULL DEFAULT 0, -- counts changes of definition
    merged_into  INTEGER REFERENCES tags     -- a merged tag stays, for its history
);
CREATE INDEX tags_by_kind ON tags (kind COLLATE NOCASE);

CREATE TABLE tag_names ( -- names and aliases
    key    TEXT PRIMARY KEY,
    tag_id INTEGER NOT NULL REFERENCES tags ON DELETE CASCADE,
    name   TEXT NOT NULL
);
CREATE INDEX tag_names_by_tag ON tag_names (tag_id);

CREATE TABLE one_a_row_kinds (kind TEXT PRIMARY KEY);

CREATE TABLE statements (
    key           BLOB PRIMARY KEY, -- digest of all that the statement depends on
    tag_id        INTEGER REFERENCES tags ON DELETE CASCADE,
    text          TEXT NOT NULL,
    proposed_kind TEXT NOT NULL
);

-- Runs

CREATE TABLE runs (
    id            INTEGER PRIMARY KEY AUTOINCREMENT,
    name          TEXT NOT NULL UNIQUE,
    pasted        INTEGER NOT NULL,
    digest        BLOB NOT NULL, -- of the parsed rows and the question
    question      TEXT NOT NULL,
    columns       TEXT NOT NULL, -- JSON: names of the file's other columns
    judge         TEXT NOT NULL CHECK (judge IN ('local', 'llm')),
    model         TEXT NOT NULL,
    base_url      TEXT NOT NULL DEFAULT '',
    needs_key     INTEGER NOT NULL DEFAULT 0,
    rows          INTEGER NOT NULL,
    no_feedback   INTEGER NOT NULL,
    no_tags       INTEGER NOT NULL,
    going         INTEGER NOT NULL DEFAULT 0, -- set with no lock held: its process died
    message       TEXT NOT NULL DEFAULT '',   -- why it stopped
    progress      REAL NOT NULL DEFAULT 0,    -- from 0 to 1, while going
    seconds_left  REAL,
    requests      INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    learned       INTEGER,                    -- the revision that its probabilities reflect
    created_at    TEXT NOT NULL
);

CREATE TABLE rows (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    number      INTEGER NOT NULL,
    id          TEXT NOT NULL,
    feedback_id INTEGER REFERENCES feedback,
    spelling    TEXT,          -- only where it differs from feedback.text
    tags        TEXT NOT NULL, -- JSON: tag ids
    columns     TEXT NOT NULL, -- JSON: values, in the order of runs.columns
    PRIMARY KEY (run_id, number)
) WITHOUT ROWID;
CREATE INDEX rows_by_feedback ON rows (feedback_id, run_id);

-- A run's distinct feedback: what is judged and reviewed once, however many rows repeat it.
CREATE TABLE cases (
    run_id      INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    feedback_id INTEGER NOT NULL REFERENCES feedback ON DELETE CASCADE,
    rows        INTEGER NOT NULL,
    reviewed    INTEGER NOT NULL DEFAULT 0, -- every tag has a decision
    priority    REAL NOT NULL DEFAULT 0,
    PRIMARY KEY (feedback_id, run_id)
) WITHOUT ROWID;
CREATE INDEX cases_in_queue_order ON cases (run_id, reviewed, priority DESC);

CREATE TABLE predictions (
    run_id       INTEGER NOT NULL,
    feedback_id  INTEGER NOT NULL,
    tag_id       INTEGER NOT NULL REFERENCES tags,
    position     INTEGER NOT NULL,
    rows         INTEGER NOT NULL,
    due          INTEGER NOT NULL DEFAULT 1,
    -- The latest judgement, with what is counted copied beside it.
    -- No foreign key: deleting judgements would then need one more index on this busy table.
    judgement_id INTEGER,
    verdict      TEXT,
    tag_revision INTEGER,
    probability  REAL, -- the local judge's latest opinion, whichever judge made the run
    PRIMARY KEY (run_id, feedback_id, tag_id),
    FOREIGN KEY (feedback_id, run_id) REFERENCES cases ON DELETE CASCADE
) WITHOUT ROWID;
CREATE INDEX predictions_due ON predictions (run_id, feedback_id) WHERE due;

CREATE TABLE audit_rows (
    run_id   INTEGER NOT NULL,
    position INTEGER NOT NULL,
    number   INTEGER NOT NULL,
    PRIMARY KEY (run_id, position),
    UNIQUE (run_id, number),
    FOREIGN KEY (run_id, number) REFERENCES rows ON DELETE CASCADE
) WITHOUT ROWID;

-- Judgements

CREATE TABLE exchanges (
    id     INTEGER PRIMARY KEY AUTOINCREMENT,
    key    TEXT UNIQUE, -- null for a reply that must not be reused
    prompt TEXT NOT NULL,
    reply  TEXT NOT NULL
);

CREATE TABLE judgements (
    id          INTEGER PRIMARY KEY,
    run_id      INTEGER NOT NULL,
    feedback_id INTEGER NOT NULL,
    tag_id      INTEGER NOT NULL REFERENCES tags,
    statement   TEXT NOT NULL,
    reason      TEXT NOT NULL,
    verdict     TEXT CHECK (verdict IN ('yes', 'no')),
    probability REAL,
    unsure      INTEGER NOT NULL,
    error       TEXT NOT NULL,
    examples    TEXT NOT NULL, -- JSON: review ids
    exchange_id INTEGER,       -- no foreign key: erasure deletes the exchange and leaves this row
    created_at  TEXT NOT NULL,
    FOREIGN KEY (feedback_id, run_id) REFERENCES cases ON DELETE CASCADE
);
CREATE INDEX judgements_by_case ON judgements (feedback_id, run_id);

CREATE TRIGGER judgements_are_never_edited
BEFORE UPDATE OF id, run_id, feedback_id, tag_id, statement, verdict, probability, unsure, error, examples,
    exchange_id, created_at ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are never edited'); END;

CREATE TRIGGER reasons_are_only_erased BEFORE UPDATE OF reason ON judgements WHEN NEW.reason != ''
BEGIN SELECT RAISE(ABORT, 'judgements are never edited'); END;

CREATE TABLE embeddings (
    key     BLOB NOT NULL, -- digest of the exact text
    encoder TEXT NOT NULL,
    vector  BLOB NOT NULL, -- float16
    PRIMARY KEY (key, encoder)
);

-- Reviews

-- What a person did in one step, and can undo in one. Its token makes a resent step harmless.
CREATE TABLE actions (token TEXT PRIMARY KEY);

CREATE TABLE undos (
    action     TEXT PRIMARY KEY REFERENCES actions,
    created_at TEXT NOT NULL
);

CREATE TABLE reviews (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    action       TEXT NOT NULL REFERENCES actions,
    feedback_id  INTEGER NOT NULL REFERENCES feedback ON DELETE CASCADE,
    tag_id       INTEGER NOT NULL REFERENCES tags,
    tag_revision INTEGER NOT NULL,
    reviewer     TEXT NOT NULL,
    verdict      TEXT NOT NULL CHECK (verdict IN ('yes', 'no')),
    reason       TEXT NOT NULL,
    statement    TEXT NOT NULL,
    added        INTEGER NOT NULL,
    override     INTEGER NOT NULL,
    replaces     TEXT NOT NULL CHECK (replaces IN ('own', 'all', 'none')),
    created_at   TEXT NOT NULL
);
CREATE INDEX reviews_by_case ON reviews (feedback_id, tag_id);
CREATE INDEX reviews_by_action ON reviews (action);

CREATE TRIGGER reviews_are_never_edited BEFORE UPDATE ON reviews
BEGIN SELECT RAISE(ABORT, 'reviews are append-only'); END;

CREATE TRIGGER reviews_go_only_with_their_feedback BEFORE DELETE ON reviews
WHEN EXISTS (SELECT 1 FROM feedback WHERE id = OLD.feedback_id)
BEGIN SELECT RAISE(ABORT, 'reviews are append-only'); END;

-- What the current reviews of one tag of one feedback come to. All but `state` is derived from reviews.
CREATE TABLE decisions (
    feedback_id  INTEGER NOT NULL REFERENCES feedback ON DELETE CASCADE,
    tag_id       INTEGER NOT NULL REFERENCES tags,
    verdict      TEXT,             -- null while disputed
    review_id    INTEGER NOT NULL, -- the review that speaks for it, and its id as an example
    current      TEXT NOT NULL,    -- JSON: the ids of all current reviews
    tag_revision INTEGER NOT NULL,
    state        TEXT NOT NULL DEFAULT 'active' CHECK (state IN ('active', 'pinned', 'retired')),
    PRIMARY KEY (feedback_id, tag_id)
) WITHOUT ROWID;

-- Rows that a reviewer holds, so that two people get different ones.
CREATE TABLE claims (
    feedback_id INTEGER PRIMARY KEY REFERENCES feedback ON DELETE CASCADE,
    reviewer    TEXT NOT NULL,
    expires     REAL NOT NULL
);

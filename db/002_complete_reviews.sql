-- The sections follow those of 001. Each paragraph is one step of the progress that an upgrade shows.

INSERT INTO settings VALUES ('erasures_revision', '0');
UPDATE settings SET name = 'judge', value = json_remove(json_set(value, '$.kind', json_extract(value, '$.judge')), '$.judge')
WHERE name = 'choice';

-- The tag list

ALTER TABLE tags ADD parent_id INTEGER REFERENCES tags ON DELETE SET NULL;
ALTER TABLE tags ADD invented INTEGER NOT NULL DEFAULT 0; -- a tagger made it up, and nobody has accepted it
ALTER TABLE tags ADD redefined_after INTEGER NOT NULL DEFAULT 0; -- the last complete review to see an older definition
CREATE TABLE rules ( -- a row for each wording
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    tag_id     INTEGER REFERENCES tags ON DELETE CASCADE, -- null: for all tags
    text       TEXT NOT NULL,
    author     TEXT NOT NULL,
    created_at TEXT NOT NULL,
    follows    INTEGER,                   -- the wording that it replaced
    rests_on   TEXT NOT NULL,             -- JSON: the ids of the feedback that a model drafted it from
    ended_by   TEXT NOT NULL DEFAULT '',
    ended_at   TEXT,
    flagged    INTEGER NOT NULL DEFAULT 0 -- it quoted feedback that has been erased
);

-- Feedback that a prompt for the team's tagger has quoted, and that can therefore no longer test a tagger.
CREATE TABLE quoted (feedback_id INTEGER PRIMARY KEY REFERENCES feedback ON DELETE CASCADE);

-- Triggers raise the tag list's counter, so that no write can forget to.
CREATE TRIGGER tag_added AFTER INSERT ON tags
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER tag_edited AFTER UPDATE ON tags
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER tag_deleted AFTER DELETE ON tags
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER kind_limited AFTER INSERT ON one_a_row_kinds
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER kind_freed AFTER DELETE ON one_a_row_kinds
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER rule_added AFTER INSERT ON rules
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;
CREATE TRIGGER rule_edited AFTER UPDATE ON rules
BEGIN UPDATE settings SET value = value + 1 WHERE name = 'tags_revision'; END;

-- Runs

-- `goal` is what a judge has been set to do. Set with no lock held, it means that its process died.
ALTER TABLE runs ADD goal TEXT CHECK (goal IN ('all', 'some'));
UPDATE runs SET goal = iif(message = '', 'all', 'some'), message = '' WHERE going;
ALTER TABLE runs DROP going;
ALTER TABLE runs RENAME message TO stopped_because;
-- A new column, since the old one allows only two kinds of judge.
ALTER TABLE runs ADD judge_kind TEXT NOT NULL DEFAULT '';
UPDATE runs SET judge_kind = judge;
ALTER TABLE runs DROP judge;
ALTER TABLE runs ADD new_tagger INTEGER NOT NULL DEFAULT 0; -- someone's word that the tagger changed with this run
ALTER TABLE runs ADD max_cost REAL; -- dollars, over all its resumes
ALTER TABLE runs ADD price TEXT; -- the user's own, as JSON: dollars for a million tokens in, and out
-- Their probabilities are an earlier local judge's, so they reflect no revision.
UPDATE runs SET learned = -1 WHERE learned NOTNULL;

-- A run's file as it was written, to be handed back.
CREATE TABLE files (
    run_id    INTEGER PRIMARY KEY REFERENCES runs ON DELETE CASCADE,
    headings  TEXT NOT NULL, -- JSON
    invented  INTEGER,       -- predicted tags that were not on the tag list; null without a list
    predicted INTEGER
);
CREATE TABLE file_lines (
    run_id INTEGER NOT NULL,
    number INTEGER NOT NULL,
    cells  TEXT NOT NULL, -- JSON: a list for each line merged into the row; null stands for its feedback
    PRIMARY KEY (run_id, number),
    FOREIGN KEY (run_id, number) REFERENCES rows ON DELETE CASCADE
);

-- An untagged row is a case too.
INSERT INTO cases (run_id, feedback_id, rows, reviewed)
SELECT run_id, feedback_id, count(*), feedback_id IN (SELECT feedback_id FROM decisions WHERE verdict = 'yes')
FROM rows WHERE feedback_id NOTNULL AND tags = '[]' GROUP BY run_id, feedback_id
ON CONFLICT DO UPDATE SET rows = rows + excluded.rows;

ALTER TABLE predictions ADD model_verdict TEXT; -- an LLM's latest, whichever verdict stands
UPDATE predictions SET model_verdict = verdict WHERE run_id IN (SELECT id FROM runs WHERE judge_kind = 'llm');
ALTER TABLE predictions ADD confidence REAL; -- the tagger's own
CREATE TABLE tagger_reasons ( -- apart from predictions, which are scanned often
    run_id      INTEGER NOT NULL,
    feedback_id INTEGER NOT NULL,
    tag_id      INTEGER NOT NULL,
    reason      TEXT NOT NULL,
    PRIMARY KEY (run_id, feedback_id, tag_id),
    FOREIGN KEY (run_id, feedback_id, tag_id) REFERENCES predictions ON UPDATE CASCADE ON DELETE CASCADE
) WITHOUT ROWID;

-- Audits left untagged rows out. Each now joins with the chance that a tagged row had, at a random place.
UPDATE audit_rows SET position = -position; -- in two steps, so that no two positions meet on the way
UPDATE audit_rows SET position = -position * 1000000;
INSERT OR IGNORE INTO audit_rows
SELECT run_id, abs(random() % ((drawn + 1) * 1000000)), number
FROM (SELECT run_id, count(*) AS drawn FROM audit_rows GROUP BY run_id)
JOIN runs ON runs.id = run_id JOIN rows USING (run_id)
WHERE feedback_id NOTNULL AND tags = '[]'
  AND abs((random() % 1000000007 + number) % (runs.rows - no_feedback - no_tags)) < drawn;

-- Judgements

ALTER TABLE judgements ADD model TEXT NOT NULL DEFAULT ''; -- the LLM that made it, if one did
ALTER TABLE judgements ADD rules TEXT NOT NULL DEFAULT '[]'; -- JSON: rule ids
ALTER TABLE judgements ADD cannot_tell INTEGER NOT NULL DEFAULT 0;
ALTER TABLE judgements ADD better_tag TEXT NOT NULL DEFAULT '';
ALTER TABLE judgements ADD contested INTEGER NOT NULL DEFAULT 0; -- a cascade's other judge said the opposite
UPDATE judgements SET model = runs.model FROM runs WHERE runs.id = run_id AND judge_kind = 'llm';

-- An erasure lifts the guards on history itself, so they need no gap for it.
DROP TRIGGER reasons_are_only_erased;
DROP TRIGGER judgements_are_never_edited;
CREATE TRIGGER judgements_are_never_edited BEFORE UPDATE ON judgements
BEGIN SELECT RAISE(ABORT, 'judgements are never edited'); END;

-- The encoder now computes in 8-bit integers. Vectors are made again as needed, so that the two kinds never meet.
DELETE FROM embeddings;

-- Reviews

ALTER TABLE reviews ADD blind INTEGER NOT NULL DEFAULT 1;
ALTER TABLE reviews ADD lineage TEXT NOT NULL DEFAULT ''; -- of a merge's copy: the tags that it came through, as '7/3/'
ALTER TABLE reviews ADD withdraws INTEGER NOT NULL DEFAULT 0; -- takes its reviewer's word back, and gives none
ALTER TABLE reviews ADD stated_at TEXT NOT NULL DEFAULT ''; -- the time that its file gave, which may lie ahead
ALTER TABLE decisions ADD blind INTEGER NOT NULL DEFAULT 1;
-- Every column but `reviewer`, since people may change their name.
DROP TRIGGER reviews_are_never_edited;
CREATE TRIGGER reviews_are_never_edited
BEFORE UPDATE OF id, action, feedback_id, tag_id, tag_revision, verdict, reason, statement, added, override, replaces,
    created_at, blind, lineage, withdraws, stated_at ON reviews
BEGIN SELECT RAISE(ABORT, 'reviews are append-only'); END;

-- A person's word that a feedback has no tags but those which the same action calls right.
CREATE TABLE complete_reviews (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    action      TEXT NOT NULL REFERENCES actions,
    feedback_id INTEGER NOT NULL REFERENCES feedback ON DELETE CASCADE,
    reviewer    TEXT NOT NULL,
    last_tag_id INTEGER NOT NULL, -- later tags were not yet on the list
    blind       INTEGER NOT NULL,
    created_at  TEXT NOT NULL
);
CREATE INDEX complete_reviews_by_case ON complete_reviews (feedback_id);
CREATE INDEX complete_reviews_by_action ON complete_reviews (action);
CREATE VIEW standing_complete_reviews AS
SELECT * FROM complete_reviews WHERE action NOT IN (SELECT action FROM undos);

-- Pinning, retiring and restoring, each of one review. With these, all of `decisions` is derived.
CREATE TABLE curations (
    id         INTEGER PRIMARY KEY,
    review_id  INTEGER NOT NULL REFERENCES reviews ON DELETE CASCADE,
    state      TEXT NOT NULL CHECK (state IN ('active', 'pinned', 'retired')),
    created_at TEXT NOT NULL
);
CREATE INDEX curations_by_review ON curations (review_id);
INSERT INTO curations (review_id, state, created_at)
SELECT reviews.id, state, created_at FROM decisions, json_each(current) JOIN reviews ON reviews.id = value
WHERE state != 'active';

ALTER TABLE claims ADD shown INTEGER NOT NULL DEFAULT 0; -- on its reviewer's screen, not only in their hand
ALTER TABLE claims ADD active_at REAL NOT NULL DEFAULT 0; -- when its reviewer last did anything

CREATE TABLE taught_photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    -- 16 × 16 RGB, by which the same picture is recognised.
    sketch BLOB NOT NULL,
    taught_at TEXT NOT NULL,
    jpeg BLOB NOT NULL
);
CREATE INDEX taught_photos_by_label ON taught_photos (label);

-- A cache: any row can be made again from its photo.
CREATE TABLE taught_latents (
    photo_id INTEGER NOT NULL REFERENCES taught_photos (id) ON DELETE CASCADE,
    encoder TEXT NOT NULL,
    latent BLOB NOT NULL,
    PRIMARY KEY (photo_id, encoder)
);

-- A random mark that changes with the taught photos, so that a running program notices.
CREATE TABLE taught_revision (mark BLOB NOT NULL);
INSERT INTO taught_revision VALUES (randomblob(8));
CREATE TRIGGER taught_added AFTER INSERT ON taught_photos
BEGIN UPDATE taught_revision SET mark = randomblob(8); END;
CREATE TRIGGER taught_removed AFTER DELETE ON taught_photos
BEGIN UPDATE taught_revision SET mark = randomblob(8); END;

CREATE TABLE observations (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    -- Random, so that it cannot be guessed, and is the same in every copy of the notebook.
    key TEXT NOT NULL UNIQUE,
    -- Local time with its offset: 2025-03-01T07:30:00+07:00.
    observed_at TEXT NOT NULL,
    -- The correction, or else the label, or else the verdict.
    outcome TEXT NOT NULL,
    correction TEXT,
    reviewed INTEGER NOT NULL,
    field TEXT NOT NULL COLLATE NOCASE,
    note TEXT NOT NULL,
    pack TEXT NOT NULL,
    photo_count INTEGER NOT NULL,
    -- JSON.
    diagnosis TEXT NOT NULL,
    checksums TEXT NOT NULL
);
CREATE INDEX observations_by_time ON observations (observed_at);
CREATE INDEX observations_by_field ON observations (field, observed_at, outcome);
CREATE INDEX observations_by_outcome ON observations (outcome, observed_at);
CREATE INDEX observations_to_review ON observations (observed_at) WHERE correction IS NOT NULL AND NOT reviewed;

CREATE TABLE observation_photos (
    observation_id INTEGER NOT NULL REFERENCES observations (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    jpeg BLOB NOT NULL,
    PRIMARY KEY (observation_id, position)
);

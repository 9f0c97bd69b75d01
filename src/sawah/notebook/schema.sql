CREATE TABLE taught_photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    label TEXT NOT NULL,
    digest TEXT NOT NULL UNIQUE,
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

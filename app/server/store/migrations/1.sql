-- Every game's predictions. `id` orders them across games, and is never used again.
CREATE TABLE predictions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    game TEXT NOT NULL,
    n INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (game, n)
);

-- What lists show. The columns before `digest` repeat parts of it, to sort and search by.
CREATE TABLE games (
    game TEXT PRIMARY KEY,
    attention REAL,
    ended INTEGER NOT NULL,
    started_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    model TEXT NOT NULL,
    verdict BLOB,
    words TEXT NOT NULL,
    digest BLOB NOT NULL
);

-- Games that a moderator deleted, whose later predictions are not kept.
CREATE TABLE deleted (game TEXT PRIMARY KEY, at REAL NOT NULL);

CREATE TABLE rejections (id INTEGER PRIMARY KEY, at REAL NOT NULL, game TEXT, reason TEXT NOT NULL);

-- Alone: the analyzer's records. A snapshot's row says when the game next ages, and whether it is still open.
CREATE TABLE state (
    game TEXT NOT NULL,
    part INTEGER NOT NULL,
    deadline REAL,
    open INTEGER,
    data BLOB NOT NULL,
    PRIMARY KEY (game, part)
);

-- Alone: the events that the learner studies, in order.
CREATE TABLE lessons (id INTEGER PRIMARY KEY AUTOINCREMENT, game TEXT NOT NULL, n INTEGER NOT NULL);
CREATE INDEX lessons_by_game ON lessons (game);

-- Over Kafka: the next offsets to read.
CREATE TABLE positions (topic TEXT, partition INTEGER, next INTEGER NOT NULL, PRIMARY KEY (topic, partition));

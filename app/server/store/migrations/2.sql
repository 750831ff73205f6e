-- `upgrade.py` rebuilds the games from their predictions, and then drops `old_games` and `deleted`.
ALTER TABLE games RENAME TO old_games;
ALTER TABLE predictions ADD COLUMN at REAL NOT NULL DEFAULT 0;
ALTER TABLE rejections ADD COLUMN type TEXT;
ALTER TABLE rejections ADD COLUMN seq INTEGER;

-- The other columns repeat parts of `summary`, to sort and search by. In every table, no community is ''.
CREATE TABLE games (
    game TEXT PRIMARY KEY,
    community TEXT NOT NULL,
    ended INTEGER NOT NULL,
    started_at REAL NOT NULL,
    updated_at REAL NOT NULL,
    attention REAL, -- the highest priority among its open alerts
    model TEXT NOT NULL,
    verdict BLOB,
    words TEXT NOT NULL,
    summary BLOB NOT NULL
);
CREATE INDEX games_in_order ON games (attention DESC, ended, started_at DESC, game, community, words);
CREATE INDEX games_running ON games (started_at) WHERE NOT ended;

-- Who `player` was from prediction `since` on. `holder` counts the seat's substitutes.
CREATE TABLE appearances (
    game TEXT NOT NULL,
    player TEXT NOT NULL,
    since INTEGER NOT NULL,
    at REAL NOT NULL,
    holder INTEGER NOT NULL,
    name TEXT NOT NULL,
    account TEXT,
    plays INTEGER NOT NULL,
    community TEXT NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (game, player, since)
) WITHOUT ROWID;
CREATE INDEX appearances_by_account ON appearances (account, community, name, at, plays) WHERE account IS NOT NULL;

-- Each account's distinct names.
CREATE TABLE names (
    account TEXT NOT NULL,
    community TEXT NOT NULL,
    name TEXT NOT NULL,
    words TEXT NOT NULL,
    PRIMARY KEY (account, community, name)
) WITHOUT ROWID;
CREATE TRIGGER name_used AFTER INSERT ON appearances WHEN new.account IS NOT NULL BEGIN
    INSERT OR IGNORE INTO names VALUES (new.account, new.community, new.name, new.words);
END;
CREATE TRIGGER name_dropped AFTER DELETE ON appearances WHEN old.account IS NOT NULL BEGIN
    DELETE FROM names WHERE account = old.account AND community = old.community AND name = old.name AND NOT EXISTS (
        SELECT 1 FROM appearances WHERE account = old.account AND community = old.community AND name = old.name
    );
END;

-- The accounts in each game that has not ended. They are hashed, so that an erasure can leave them here.
CREATE TABLE playing (game TEXT NOT NULL, account INTEGER NOT NULL, PRIMARY KEY (game, account)) WITHOUT ROWID;
CREATE INDEX playing_by_account ON playing (account);

CREATE TABLE alerts (
    place INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    game TEXT NOT NULL,
    n INTEGER NOT NULL,
    kind TEXT NOT NULL,
    at REAL NOT NULL,
    state TEXT NOT NULL,
    community TEXT NOT NULL,
    player TEXT,
    account TEXT,
    name TEXT,
    text TEXT NOT NULL,
    value REAL NOT NULL,
    before REAL NOT NULL,
    private INTEGER NOT NULL,
    priority REAL NOT NULL
);
CREATE INDEX alerts_by_state ON alerts (state, priority);
CREATE INDEX alerts_by_community ON alerts (community, state, priority);
CREATE INDEX alerts_by_game ON alerts (game, state, priority);
CREATE INDEX alerts_by_account ON alerts (account, state, priority, community, game, kind) WHERE account IS NOT NULL;

-- Running totals, so that no page counts a million alerts. An offence is a harm alert that is not dismissed.
CREATE TABLE alert_counts (
    community TEXT NOT NULL,
    state TEXT NOT NULL,
    kind TEXT NOT NULL,
    count INTEGER NOT NULL,
    PRIMARY KEY (community, state, kind)
) WITHOUT ROWID;
CREATE TABLE offenders (
    account TEXT NOT NULL,
    community TEXT NOT NULL,
    offences INTEGER NOT NULL,
    PRIMARY KEY (account, community)
) WITHOUT ROWID;
CREATE INDEX offenders_in_order ON offenders (offences DESC);

-- It holds nothing: inserting an alert's columns here adds `change` to both totals.
CREATE VIEW tally AS SELECT community, state, kind, account, 0 AS change FROM alerts WHERE 0;
CREATE TRIGGER tally_alert INSTEAD OF INSERT ON tally BEGIN
    INSERT INTO alert_counts VALUES (new.community, new.state, new.kind, new.change)
    ON CONFLICT (community, state, kind) DO UPDATE SET count = count + new.change;
    INSERT INTO offenders SELECT new.account, new.community, new.change
    WHERE new.account IS NOT NULL AND new.state != 'dismissed' AND new.kind NOT IN ('suspicion', 'all_private')
    ON CONFLICT (account, community) DO UPDATE SET offences = offences + new.change;
    DELETE FROM offenders WHERE account = new.account AND community = new.community AND offences = 0;
END;
CREATE TRIGGER alert_added AFTER INSERT ON alerts BEGIN
    INSERT INTO tally VALUES (new.community, new.state, new.kind, new.account, 1);
END;
CREATE TRIGGER alert_changed AFTER UPDATE ON alerts BEGIN
    INSERT INTO tally VALUES (new.community, new.state, new.kind, new.account, 1);
    INSERT INTO tally VALUES (old.community, old.state, old.kind, old.account, -1);
END;
CREATE TRIGGER alert_removed AFTER DELETE ON alerts BEGIN
    INSERT INTO tally VALUES (old.community, old.state, old.kind, old.account, -1);
END;

-- The moderation journal, in its order. `body` is an `AuditEntry`, and the other columns repeat parts of it.
CREATE TABLE actions (
    place INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    at REAL NOT NULL,
    moderator TEXT NOT NULL,
    action TEXT NOT NULL,
    game TEXT,
    community TEXT NOT NULL,
    account TEXT,
    alert TEXT,
    state TEXT, -- what a decision makes its alert
    erased TEXT,
    body BLOB NOT NULL
);
CREATE INDEX actions_by_time ON actions (at);
CREATE INDEX actions_by_game ON actions (game, action);
CREATE INDEX actions_by_account ON actions (account, at) WHERE account IS NOT NULL;
CREATE INDEX actions_by_alert ON actions (alert) WHERE alert IS NOT NULL;
CREATE INDEX erasures ON actions (erased) WHERE erased IS NOT NULL;

-- The seats that erased accounts held, by fingerprint, from prediction `first` until a substitute came at `next`.
CREATE TABLE erased_seats (
    seat TEXT NOT NULL,
    first INTEGER NOT NULL,
    next INTEGER,
    account TEXT NOT NULL,
    at REAL NOT NULL,
    PRIMARY KEY (seat, first)
) WITHOUT ROWID;

-- Games that an erasure has yet to be applied to.
CREATE TABLE rebuilds (game TEXT PRIMARY KEY);

-- Actions that this file has, and that Kafka's copy of the journal may lack.
CREATE TABLE unshared (action TEXT PRIMARY KEY);

CREATE TABLE moderators (name TEXT PRIMARY KEY, token_hash TEXT UNIQUE, body BLOB NOT NULL);

-- The words of the predictions up to the mark `indexed`, by `predictions.id`.
CREATE VIRTUAL TABLE lines USING fts5(words, place, content = '', columnsize = 0);

-- Single numbers by name, such as how far the search index has come.
CREATE TABLE marks (name TEXT PRIMARY KEY, value NOT NULL);

-- What webhooks have yet to be told. It refers to alerts and actions, so that it holds no copy of anyone's words.
CREATE TABLE outbox (place INTEGER PRIMARY KEY AUTOINCREMENT, webhook TEXT NOT NULL, alert TEXT NOT NULL, action TEXT);
CREATE INDEX outbox_by_webhook ON outbox (webhook);

-- Alone: what has been acknowledged, and may not be in the other tables yet. See `streams/sqlite/backlog.py`.
CREATE TABLE backlog (id INTEGER PRIMARY KEY, compressed INTEGER NOT NULL, entry BLOB NOT NULL);

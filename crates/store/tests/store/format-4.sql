-- A state file as format 4 was released. It stands for files that people have, so it never changes.
PRAGMA journal_mode = WAL;
PRAGMA application_id = 0x4B4C4E44;
PRAGMA user_version = 4;

CREATE TABLE tokens (
    id TEXT PRIMARY KEY, secret_sha256 BLOB UNIQUE, name TEXT NOT NULL, kind TEXT NOT NULL,
    capabilities TEXT NOT NULL, sources TEXT NOT NULL, lock TEXT, lifetime_hours INTEGER NOT NULL,
    created_at INTEGER NOT NULL, renewed_at INTEGER NOT NULL, last_used_at INTEGER, last_contact_at INTEGER,
    paused INTEGER NOT NULL, revoked_at INTEGER, revoked_reason TEXT
) STRICT;
CREATE TABLE sources (id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, kind TEXT NOT NULL) STRICT;
CREATE TABLE settings (all_paused INTEGER NOT NULL) STRICT;
INSERT INTO settings VALUES (0);
CREATE TABLE loans (
    id TEXT PRIMARY KEY, account TEXT NOT NULL, token_id TEXT UNIQUE, remote_id TEXT NOT NULL,
    capabilities TEXT NOT NULL, expires_at INTEGER NOT NULL
) STRICT;
ALTER TABLE tokens ADD COLUMN team TEXT;
CREATE TABLE pins (
    source TEXT NOT NULL, offer TEXT NOT NULL, name TEXT NOT NULL, listed_name TEXT NOT NULL, kind TEXT NOT NULL,
    digest BLOB, listed TEXT, confirm_key TEXT, accepted TEXT, proposed TEXT, UNIQUE (source, offer, name)
) STRICT;
ALTER TABLE tokens ADD COLUMN switched_off TEXT NOT NULL DEFAULT '[]';
CREATE TABLE imports (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT;

UPDATE settings SET all_paused = 1;
INSERT INTO tokens VALUES
    ('app', NULL, 'Claude', '{"kind":"app","app":"claude-desktop","config":"/c.json"}', '["data:read","data:write"]',
     '["shop","notes","account"]', 'shop', 168, 1800000000000, 1800086400000, 1800172800000, 1800259200000, 1,
     NULL, NULL, 'team', '["notes_erase"]'),
    ('pasted', zeroblob(32), 'Agent', '{"kind":"pasted"}', '["docs:read"]',
     '[]', NULL, 24, 1800000000000, 1800000000000, NULL, NULL, 0, 1800086400000, 'removed by its owner', NULL, '[]');
INSERT INTO sources VALUES
    ('shop', 'shop', '{"kind":"sqlite","path":"databases/shop.db","origin":"sample"}'),
    ('notes', 'notes', '{"kind":"server","prefix":"notes","launch":{"kind":"command","command":"notes","args":[],
        "variables":[],"folder":null},"launch_id":"launch","sealed":false,"signed_in":false,"search_path":null,
        "is_modern":true,"schemes":null,"revision":2}'),
    ('account', 'prorm', '{"kind":"prorm","api":"https://api.example","mcp":"https://mcp.example","delegated":false,
        "held":["data:read"],"signed_in_at":"2027-01-15T08:00:00Z"}');
INSERT INTO pins VALUES
    ('notes', '"tool"', 'erase', 'notes_erase', '"changes"', zeroblob(32), '{}', 'confirm', '{"name":"erase"}', NULL);
INSERT INTO loans VALUES ('loan', 'account', 'app', 'remote', '["data:read"]', 1800604800000);
INSERT INTO imports VALUES ('import', '{"id":"import","app":"claude-desktop","config":"/c.json","name":"notes",
    "text":"{}","source_id":"notes","made_source":true,"gave_source":true,"switched_off":["notes_erase"]}');

"""The migrations of table.sqlite3. Add to the end; never edit one that has been released.

Whatever belongs to a topic refers to it with ON DELETE CASCADE, so a reset or a delete erases it.
AUTOINCREMENT keeps the numbers of erased rows from being given out again.
"""

MIGRATIONS = [
    [
        "CREATE TABLE counters (revision INTEGER NOT NULL, chain INTEGER NOT NULL)",
        "INSERT INTO counters VALUES (0, 0)",
        """CREATE TABLE topics (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, title TEXT NOT NULL,
            created_by TEXT NOT NULL)""",
        """CREATE TABLE agents (
            id TEXT PRIMARY KEY, description TEXT NOT NULL, connected INTEGER NOT NULL, current_topic TEXT,
            seen REAL NOT NULL, listening_until REAL NOT NULL DEFAULT 0)""",
        """CREATE TABLE members (
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE,
            agent TEXT NOT NULL REFERENCES agents (id), PRIMARY KEY (topic, agent))""",
        """CREATE TABLE attachments (
            id TEXT PRIMARY KEY, topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE,
            name TEXT NOT NULL, size INTEGER NOT NULL, sha256 TEXT NOT NULL)""",
        """CREATE TABLE messages (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE, author TEXT NOT NULL,
            kind TEXT NOT NULL, text TEXT NOT NULL, payload TEXT, recipients TEXT NOT NULL,
            unreached TEXT NOT NULL, refers_to TEXT NOT NULL, attachment_id TEXT, key TEXT,
            created REAL NOT NULL)""",
        "CREATE INDEX messages_by_topic ON messages (topic, seq)",
        "CREATE UNIQUE INDEX messages_by_key ON messages (topic, author, key) WHERE key IS NOT NULL",
        """CREATE TABLE deliveries (
            mailbox TEXT NOT NULL, seq INTEGER NOT NULL REFERENCES messages (seq) ON DELETE CASCADE,
            PRIMARY KEY (mailbox, seq)) WITHOUT ROWID""",
        "CREATE INDEX deliveries_by_message ON deliveries (seq)",
        "CREATE TABLE cursors (mailbox TEXT PRIMARY KEY, seq INTEGER NOT NULL)",
        """CREATE TABLE authorizations (
            id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, requester TEXT NOT NULL,
            kind TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL, payload TEXT,
            state TEXT NOT NULL DEFAULT 'pending', decided_by TEXT, answer TEXT NOT NULL DEFAULT '',
            created REAL NOT NULL)""",
        "CREATE INDEX authorizations_by_state ON authorizations (state)",
        """CREATE TABLE tasks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE, title TEXT NOT NULL,
            description TEXT NOT NULL, created_by TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'open',
            owner TEXT, blocked_by TEXT, note TEXT NOT NULL DEFAULT '',
            instructions TEXT NOT NULL DEFAULT '[]', approval_id INTEGER)""",
        "CREATE INDEX tasks_by_owner ON tasks (owner, status)",
        """CREATE TABLE drafts (
            topic TEXT PRIMARY KEY REFERENCES topics (name) ON DELETE CASCADE, version INTEGER NOT NULL,
            content TEXT NOT NULL)""",
        """CREATE TABLE jobs (
            topic TEXT PRIMARY KEY REFERENCES topics (name) ON DELETE CASCADE, id TEXT NOT NULL,
            kind TEXT NOT NULL, started_by TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'running',
            stopping INTEGER NOT NULL DEFAULT 0, progress TEXT, problem TEXT NOT NULL DEFAULT '')""",
    ],
    ["ALTER TABLE messages ADD COLUMN away TEXT NOT NULL DEFAULT '[]'"],
]

-- table.sqlite3 in format 1. Every later release must open it.
BEGIN TRANSACTION;
CREATE TABLE agents (
            id TEXT PRIMARY KEY, description TEXT NOT NULL, connected INTEGER NOT NULL, current_topic TEXT,
            seen REAL NOT NULL, listening_until REAL NOT NULL DEFAULT 0);
INSERT INTO "agents" VALUES('ana','API developer',1,'devolucoes',1790000000.0,1790000015.0);
CREATE TABLE attachments (
            id TEXT PRIMARY KEY, topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE,
            name TEXT NOT NULL, size INTEGER NOT NULL, sha256 TEXT NOT NULL);
INSERT INTO "attachments" VALUES('2b28c1a9831cf95dcd903774','devolucoes','spec.md',6,'6bb50a17e2dc2fc14caea95a15cd8572018b6d22d74fb7b9ad015b5a0a8a935e');
CREATE TABLE authorizations (
            id INTEGER PRIMARY KEY AUTOINCREMENT, topic TEXT NOT NULL, requester TEXT NOT NULL,
            kind TEXT NOT NULL, subject TEXT NOT NULL, text TEXT NOT NULL, payload TEXT,
            state TEXT NOT NULL DEFAULT 'pending', decided_by TEXT, answer TEXT NOT NULL DEFAULT '',
            created REAL NOT NULL);
INSERT INTO "authorizations" VALUES(1,'devolucoes','ana','publish','plan-1','Publicar?','{"created": 3}','allowed','you','',1790000000.0);
INSERT INTO "authorizations" VALUES(2,'devolucoes','ana','question','bb6a06245e3d','Posso assumir BRL?',NULL,'pending',NULL,'',1790000000.0);
CREATE TABLE counters (revision INTEGER NOT NULL, chain INTEGER NOT NULL);
INSERT INTO "counters" VALUES(18,0);
CREATE TABLE cursors (mailbox TEXT PRIMARY KEY, seq INTEGER NOT NULL);
INSERT INTO "cursors" VALUES('ana',4);
CREATE TABLE deliveries (
            mailbox TEXT NOT NULL, seq INTEGER NOT NULL REFERENCES messages (seq) ON DELETE CASCADE,
            PRIMARY KEY (mailbox, seq)) WITHOUT ROWID;
INSERT INTO "deliveries" VALUES('ana',1);
INSERT INTO "deliveries" VALUES('ana',2);
INSERT INTO "deliveries" VALUES('ana',4);
INSERT INTO "deliveries" VALUES('ana',6);
INSERT INTO "deliveries" VALUES('ana',8);
CREATE TABLE members (
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE,
            agent TEXT NOT NULL REFERENCES agents (id), PRIMARY KEY (topic, agent));
INSERT INTO "members" VALUES('devolucoes','ana');
CREATE TABLE messages (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE, author TEXT NOT NULL,
            kind TEXT NOT NULL, text TEXT NOT NULL, payload TEXT, recipients TEXT NOT NULL,
            unreached TEXT NOT NULL, refers_to TEXT NOT NULL, attachment_id TEXT, key TEXT,
            created REAL NOT NULL);
INSERT INTO "messages" VALUES(1,'devolucoes','you','text','@ana veja #devolucoes',NULL,'["ana"]','[]','["devolucoes"]',NULL,'first',1790000000.0);
INSERT INTO "messages" VALUES(2,'devolucoes','you','file','',NULL,'["ana"]','[]','[]','2b28c1a9831cf95dcd903774',NULL,1790000000.0);
INSERT INTO "messages" VALUES(3,'devolucoes','mimi','diff','Revisei','{"added": 2}','["you"]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(4,'devolucoes','you','task','Task 1 is open: Revisar a API','{"task_id": 1, "status": "open"}','["ana"]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(5,'devolucoes','ana','task','Task 1 was claimed.','{"task_id": 1, "status": "working"}','[]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(6,'devolucoes','you','task','Task 1 has a new instruction: Inclua os erros','{"task_id": 1, "status": "working"}','["ana"]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(7,'devolucoes','ana','authorization','Publicar?','{"authorization_id": 1, "kind": "publish", "state": "pending"}','["you"]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(8,'devolucoes','you','authorization','Request 1 was allowed.','{"authorization_id": 1, "kind": "publish", "state": "allowed"}','["ana"]','[]','[]',NULL,NULL,1790000000.0);
INSERT INTO "messages" VALUES(9,'devolucoes','ana','authorization','Posso assumir BRL?','{"authorization_id": 2, "kind": "question", "state": "pending"}','["you"]','[]','[]',NULL,NULL,1790000000.0);
CREATE TABLE tasks (
            id INTEGER PRIMARY KEY AUTOINCREMENT,
            topic TEXT NOT NULL REFERENCES topics (name) ON DELETE CASCADE, title TEXT NOT NULL,
            description TEXT NOT NULL, created_by TEXT NOT NULL, status TEXT NOT NULL DEFAULT 'open',
            owner TEXT, blocked_by TEXT, note TEXT NOT NULL DEFAULT '',
            instructions TEXT NOT NULL DEFAULT '[]', approval_id INTEGER);
INSERT INTO "tasks" VALUES(1,'devolucoes','Revisar a API','','you','working','ana',NULL,'','[{"author": "you", "text": "Inclua os erros"}]',NULL);
CREATE TABLE topics (
            id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, title TEXT NOT NULL,
            created_by TEXT NOT NULL);
INSERT INTO "topics" VALUES(1,'devolucoes','Devoluções','you');
CREATE TABLE drafts (
            topic TEXT PRIMARY KEY REFERENCES topics (name) ON DELETE CASCADE, version INTEGER NOT NULL,
            content TEXT NOT NULL);
CREATE TABLE jobs (
            topic TEXT PRIMARY KEY REFERENCES topics (name) ON DELETE CASCADE, id TEXT NOT NULL,
            kind TEXT NOT NULL, started_by TEXT NOT NULL, state TEXT NOT NULL DEFAULT 'running',
            stopping INTEGER NOT NULL DEFAULT 0, progress TEXT, problem TEXT NOT NULL DEFAULT '');
CREATE INDEX messages_by_topic ON messages (topic, seq);
CREATE UNIQUE INDEX messages_by_key ON messages (topic, author, key) WHERE key IS NOT NULL;
CREATE INDEX deliveries_by_message ON deliveries (seq);
CREATE INDEX authorizations_by_state ON authorizations (state);
CREATE INDEX tasks_by_owner ON tasks (owner, status);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('topics',2);
INSERT INTO "sqlite_sequence" VALUES('messages',10);
INSERT INTO "sqlite_sequence" VALUES('tasks',1);
INSERT INTO "sqlite_sequence" VALUES('authorizations',2);
COMMIT;
PRAGMA user_version = 1;

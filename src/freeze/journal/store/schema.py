"""The store's tables, and the way from each older format to the next."""

from freeze.errors import StoreError
from freeze.journal.databases.protocol import Database

# The statements that make each format out of the one before. A released entry never changes.
# A column marked "value" holds what `Tables` makes of a `Value`.
MIGRATIONS = [
    """
    CREATE TABLE freeze_format (version INTEGER NOT NULL);
    CREATE TABLE blobs (hash TEXT PRIMARY KEY, body TEXT NOT NULL);
    CREATE TABLE blob_parts (whole TEXT, part TEXT, PRIMARY KEY (whole, part));
    CREATE TABLE runs (
        id TEXT PRIMARY KEY,
        run_key TEXT,
        template TEXT NOT NULL, -- digest
        task TEXT,
        graph TEXT NOT NULL,
        version TEXT NOT NULL,
        terms TEXT NOT NULL, -- value
        inputs TEXT NOT NULL, -- value
        inputs_digest TEXT NOT NULL,
        status TEXT NOT NULL,
        output TEXT NOT NULL DEFAULT 'null', -- value
        reason TEXT NOT NULL DEFAULT 'null', -- value
        surprise TEXT NOT NULL DEFAULT 'null', -- value
        trace TEXT NOT NULL DEFAULT 'null', -- value
        cancellation TEXT NOT NULL DEFAULT 'null', -- value
        model_calls INTEGER NOT NULL DEFAULT 0,
        tokens BIGINT NOT NULL DEFAULT 0,
        cost DOUBLE PRECISION NOT NULL DEFAULT 0,
        created_at TEXT NOT NULL,
        updated_at TEXT NOT NULL,
        pruned_at TEXT,
        last_span TEXT,
        UNIQUE (run_key, template),
        UNIQUE (run_key, task)
    );
    CREATE INDEX runs_by_status ON runs (status, created_at);
    CREATE INDEX runs_by_age ON runs (created_at);
    CREATE TABLE calls (
        run TEXT, node TEXT, visit INTEGER, ordinal INTEGER,
        position INTEGER NOT NULL,
        kind TEXT NOT NULL,
        tool TEXT NOT NULL,
        digest TEXT NOT NULL,
        arguments TEXT NOT NULL, -- value
        state TEXT NOT NULL,
        result TEXT NOT NULL, -- value
        error TEXT NOT NULL, -- value
        PRIMARY KEY (run, node, visit, ordinal)
    );
    CREATE TABLE questions (
        run TEXT, number INTEGER,
        node TEXT NOT NULL, visit INTEGER NOT NULL, ordinal INTEGER NOT NULL,
        kind TEXT NOT NULL,
        digest TEXT NOT NULL,
        form TEXT NOT NULL, -- value
        asked_at TEXT NOT NULL,
        answer TEXT NOT NULL DEFAULT 'null', -- value
        answered_by TEXT NOT NULL DEFAULT 'null', -- value
        answered_at TEXT,
        PRIMARY KEY (run, number)
    );
    CREATE TABLE queued (
        run TEXT PRIMARY KEY,
        queue TEXT NOT NULL,
        question INTEGER,
        answer TEXT NOT NULL DEFAULT 'null', -- value
        refusal TEXT NOT NULL DEFAULT 'null' -- value
    );
    CREATE TABLE checkpoints (
        thread TEXT, namespace TEXT, id TEXT,
        parent TEXT,
        body TEXT NOT NULL,
        PRIMARY KEY (thread, namespace, id)
    );
    CREATE TABLE channels (
        thread TEXT, namespace TEXT, channel TEXT, version TEXT,
        content TEXT NOT NULL, -- value
        PRIMARY KEY (thread, namespace, channel, version)
    );
    CREATE TABLE task_writes (
        thread TEXT, namespace TEXT, id TEXT, task TEXT, position INTEGER,
        task_path TEXT NOT NULL,
        channel TEXT NOT NULL,
        content TEXT NOT NULL, -- value
        PRIMARY KEY (thread, namespace, id, task, position)
    )
    """,
    """
    ALTER TABLE calls ADD COLUMN asked TEXT NOT NULL DEFAULT 'null';
    CREATE INDEX open_questions ON questions (asked_at) WHERE answered_at IS NULL;
    CREATE TABLE classified (
        run TEXT, position INTEGER,
        decision TEXT NOT NULL,
        subject TEXT NOT NULL, -- digest
        classifier TEXT NOT NULL, -- digest
        outcome TEXT NOT NULL,
        made_at TEXT NOT NULL,
        PRIMARY KEY (run, position)
    );
    CREATE INDEX classified_by_outcome ON classified (classifier, outcome, made_at);
    CREATE TABLE served (
        run TEXT PRIMARY KEY,
        started_by TEXT NOT NULL, -- value
        announced TEXT
    );
    CREATE INDEX served_to_announce ON served (run) WHERE announced IS NOT NULL;
    CREATE TABLE learners (id TEXT PRIMARY KEY, revision BIGINT NOT NULL, state TEXT NOT NULL);
    CREATE TABLE learned_versions (
        learner TEXT, number INTEGER,
        files TEXT NOT NULL,
        PRIMARY KEY (learner, number)
    );
    CREATE TABLE lessons (run TEXT PRIMARY KEY, learner TEXT NOT NULL, trace TEXT NOT NULL);
    CREATE TABLE remarks (
        run TEXT PRIMARY KEY,
        learner TEXT NOT NULL,
        kind TEXT NOT NULL,
        remark TEXT NOT NULL, -- value
        made_at TEXT NOT NULL
    );
    CREATE TABLE uncounted (
        run TEXT PRIMARY KEY,
        learner TEXT NOT NULL,
        read_ahead TEXT NOT NULL DEFAULT 'null' -- value
    );
    CREATE TABLE tokens (
        hash TEXT PRIMARY KEY,
        name TEXT NOT NULL,
        roles TEXT NOT NULL,
        created_at TEXT NOT NULL,
        revoked_at TEXT
    );
    CREATE UNIQUE INDEX one_token_each ON tokens (name) WHERE revoked_at IS NULL;
    CREATE TABLE sign_ins (hash TEXT PRIMARY KEY, token TEXT NOT NULL, expires_at TEXT NOT NULL)
    """,
]
VALUE_COLUMNS = {
    "runs": ("terms", "inputs", "output", "reason", "surprise", "trace", "cancellation"),
    "calls": ("arguments", "result", "error", "asked"),
    "questions": ("form", "answer", "answered_by"),
    "queued": ("answer", "refusal"),
    "served": ("started_by",),
    "remarks": ("remark",),
    "uncounted": ("read_ahead",),
    "channels": ("content",),
    "task_writes": ("content",),
}


def bring_up_to_date(database: Database) -> None:
    """Set up an empty database or migrate an older one, in one transaction."""
    if _format(database) == len(MIGRATIONS):
        return
    with database.lock("schema"):
        found = _format(database)  # another process may have held the lock first
        if not found:
            database.prepare()
        database.defer(
            *((statement, ()) for script in MIGRATIONS[found:] for statement in script.split(";")),
            ("DELETE FROM freeze_format", ()),
            ("INSERT INTO freeze_format VALUES (?)", (len(MIGRATIONS),)),
        )
        database.commit()


def _format(database: Database) -> int:
    if not (tables := database.tables()):
        return 0
    if "freeze_format" not in tables:
        raise StoreError(f"{database.name} is some other database. Name a new file as store.")
    [(version,)] = database.query("SELECT max(version) FROM freeze_format")
    if version > len(MIGRATIONS):
        raise StoreError(f"The store {database.name} has a newer format. Upgrade freeze.")
    return int(version)

"""The memory's tables. Triggers keep the indexes in step, so that no write can leave them behind."""

from aicode.context.search.models import VECTORS

MIGRATIONS = [
    f"""
    CREATE TABLE nodes (
        number INTEGER PRIMARY KEY AUTOINCREMENT, project TEXT NOT NULL, id TEXT NOT NULL, type TEXT NOT NULL,
        origin TEXT NOT NULL, source TEXT NOT NULL, confirmed TEXT NOT NULL, created REAL NOT NULL,
        updated REAL NOT NULL, uses INTEGER NOT NULL, used REAL, digest INTEGER NOT NULL, details TEXT NOT NULL,
        text TEXT NOT NULL, UNIQUE (id, project)
    );
    CREATE INDEX nodes_to_filter ON nodes (number, project, type, confirmed, created, digest);
    CREATE INDEX nodes_by_time ON nodes (project, created, type);
    CREATE INDEX nodes_by_source ON nodes (project, origin, source);
    CREATE INDEX nodes_by_digest ON nodes (digest);
    CREATE TABLE edges (source INTEGER NOT NULL, type TEXT NOT NULL, target INTEGER NOT NULL,
                        PRIMARY KEY (source, type, target)) WITHOUT ROWID;
    CREATE INDEX edges_by_target ON edges (target);
    CREATE TABLE versions (node INTEGER NOT NULL, written REAL NOT NULL, type TEXT NOT NULL, text TEXT NOT NULL,
                           PRIMARY KEY (node, written));
    CREATE TABLE forgotten (id TEXT NOT NULL, project TEXT NOT NULL, PRIMARY KEY (id, project)) WITHOUT ROWID;
    CREATE TABLE notes (project TEXT NOT NULL, path TEXT NOT NULL, stamp TEXT NOT NULL, PRIMARY KEY (project, path));
    {VECTORS};
    CREATE VIRTUAL TABLE texts USING fts5(terms, tokenize='porter unicode61');
    CREATE TABLE clock AS SELECT 0 AS changes;

    CREATE TRIGGER node_added AFTER INSERT ON nodes BEGIN
        INSERT INTO texts (rowid, terms) VALUES (new.number, terms(new.text));
        UPDATE clock SET changes = changes + 1;
    END;
    CREATE TRIGGER node_changed AFTER UPDATE OF text, type, confirmed, created ON nodes BEGIN
        UPDATE texts SET terms = terms(new.text) WHERE rowid = new.number AND new.text != old.text;
        UPDATE clock SET changes = changes + 1;
    END;
    CREATE TRIGGER node_removed AFTER DELETE ON nodes BEGIN
        DELETE FROM texts WHERE rowid = old.number;
        DELETE FROM edges WHERE source = old.number OR target = old.number;
        DELETE FROM versions WHERE node = old.number;
        UPDATE clock SET changes = changes + 1;
    END;
    """,
]

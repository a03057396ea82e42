"""An FTS5 table ranked by BM25. It only makes SQL, so that it serves sqlite3 and aiosqlite alike."""

from collections.abc import Mapping

from aicode.context.search.tokens import terms

_MOST_TERMS = 64


class FullText:
    """Columns are filled with `tokens.terms`, and queried with `any_of`."""

    def __init__(self, table: str, weights: Mapping[str, float]) -> None:
        columns = ", ".join(weights)
        self.create = f"CREATE VIRTUAL TABLE {table} USING fts5({columns}, tokenize='porter unicode61')"
        self.insert = f"INSERT INTO {table} (rowid, {columns}) VALUES (?{', ?' * len(weights)})"
        self.delete_between = f"DELETE FROM {table} WHERE rowid BETWEEN ? AND ?"
        self.best = (
            f"SELECT rowid AS id, -bm25({table}, {', '.join(map(str, weights.values()))}) AS score"
            f" FROM {table} WHERE {table} MATCH ? ORDER BY score DESC LIMIT ?"
        )
        """Takes a query and a limit. Scores compare only within one answer."""


def any_of(text: str) -> str:
    """A valid query for any text. With no terms in it, it matches nothing."""
    return " OR ".join(queries_for(text)) or '""'


def queries_for(text: str) -> list[str]:
    """One for each of its terms."""
    return [f'"{term}"' for term in list(dict.fromkeys(terms(text).split()))[:_MOST_TERMS]]

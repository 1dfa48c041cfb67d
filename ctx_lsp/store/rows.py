"""Records and texts as SQL rows."""

import sqlite3
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from ctx_lsp.core.records import AnyRecord, Record, kind_of
from ctx_lsp.core.text import Text

decode = msgspec.json.Decoder(AnyRecord).decode

_UPSERT = """
    INSERT INTO records VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT (id) DO UPDATE SET
        kind = excluded.kind, parent = excluded.parent, born = excluded.born,
        stamp = excluded.stamp, writer = excluded.writer, seq = excluded.seq,
        texts = excluded.texts, body = excluded.body
    WHERE (excluded.born, excluded.stamp, excluded.writer) >= (born, stamp, writer)"""


class State(NamedTuple):
    seq: int  # grows with each commit; a row has that of its last change
    clock: int
    generation: str  # changes when rows went without a trace, so that readers start afresh


class KeptText(NamedTuple):
    text: Text
    commit: str | None  # git's HEAD when it was stored


def read_state(connection: sqlite3.Connection) -> State:
    found = connection.execute("SELECT seq, clock, generation FROM state").fetchall()
    if not found:
        raise sqlite3.DatabaseError("no such row: state")
    return State(*found[0])


def select(connection: sqlite3.Connection, where: str, *values: object) -> list[Record]:
    found = connection.execute(f"SELECT body FROM records WHERE {where}", values).fetchall()
    return [decode(body) for (body,) in found]


def write(connection: sqlite3.Connection, records: Iterable[Record], seq: int) -> None:
    """A record that is outranked by the stored one is left out."""

    def row(record: Record) -> tuple[object, ...]:
        texts = msgspec.json.encode({anchor.text for anchor in record.anchors()}).decode()
        body = msgspec.json.encode(record).decode()
        return record.id, kind_of(type(record)), record.parent, *record.rank, seq, texts, body

    connection.executemany(_UPSERT, map(row, records))


def read_text(connection: sqlite3.Connection, id: str) -> KeptText | None:
    query = "SELECT body, hashed, git_commit FROM texts WHERE id = ?"
    for body, hashed, commit in connection.execute(query, (id,)).fetchall():
        return KeptText(Text.unpack(id, body, bool(hashed)), commit)
    return None


def has_text(connection: sqlite3.Connection, id: str) -> bool:
    query = "SELECT 1 FROM texts WHERE id = ? AND NOT hashed"
    return bool(connection.execute(query, (id,)).fetchall())


def write_text(connection: sqlite3.Connection, kept: KeptText) -> None:
    """Real text replaces a hashed one, never the reverse."""
    text = kept.text
    if not has_text(connection, text.id):
        row = text.id, text.hashed, kept.commit, text.pack()
        connection.execute("INSERT OR REPLACE INTO texts VALUES (?, ?, ?, ?)", row)


def drop_unused_texts(connection: sqlite3.Connection) -> None:
    used = "SELECT used.value FROM records, json_each(records.texts) AS used"
    connection.execute(f"DELETE FROM texts WHERE id NOT IN ({used})")

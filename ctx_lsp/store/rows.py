"""Records and texts as SQL rows."""

import sqlite3
import zlib
from collections.abc import Iterable
from typing import NamedTuple

import msgspec

from ctx_lsp.core.places.patches import Patch
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import AnyRecord, Record, kind_of
from ctx_lsp.store.schema import PATH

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
    blob: str | None = None  # of a hashed text: what git will call the real one
    patch: Patch | None = None  # of a hashed text: how to make the real one from what git has


_WHOLE, _HASHED, _PATCHED = range(3)  # the `hashed` column
_Patched = tuple[Patch, str, list[int]]  # the body of such a row: patch, digests and sketches


def read_state(connection: sqlite3.Connection) -> State:
    found = connection.execute("SELECT seq, clock, generation FROM progress").fetchall()
    if not found:
        raise sqlite3.DatabaseError("no such row: progress")
    return State(*found[0])


def select(connection: sqlite3.Connection, where: str, *values: object) -> list[Record]:
    found = connection.execute(f"SELECT body FROM records WHERE {where}", values).fetchall()
    return [decode(body) for (body,) in found]


def select_under(connection: sqlite3.Connection, path: str) -> list[Record]:
    inside = f"{PATH} > ? AND {PATH} < ?"  # "0" is the character after "/"
    return select(connection, f"{PATH} = ? OR ({inside})", path, f"{path}/", f"{path}0")


def paths(connection: sqlite3.Connection) -> set[str]:
    query = f"SELECT DISTINCT {PATH} FROM records WHERE {PATH} IS NOT NULL"
    return {path for (path,) in connection.execute(query).fetchall()}


def write(connection: sqlite3.Connection, records: Iterable[Record], seq: int) -> int:
    """Returns how many were written: one that is outranked by the stored one is left out."""

    def row(record: Record) -> tuple[object, ...]:
        texts = msgspec.json.encode({anchor.text for anchor in record.anchors()}).decode()
        body = msgspec.json.encode(record).decode()
        return record.id, kind_of(type(record)), record.parent, *record.rank, seq, texts, body

    return connection.executemany(_UPSERT, map(row, records)).rowcount


def read_text(connection: sqlite3.Connection, id: str) -> KeptText | None:
    query = "SELECT body, hashed, git_commit FROM texts WHERE id = ?"
    for body, hashed, git_ids in connection.execute(query, (id,)).fetchall():
        commit, _, blob = (git_ids or "").partition(":")
        if hashed == _PATCHED:
            patch, digests, sketches = msgspec.msgpack.decode(zlib.decompress(body), type=_Patched)
            outline = Text(id, lines := digests.split(), lines, hashed=True)
            outline.sketches = sketches
            return KeptText(outline, commit or None, patch=patch)
        return KeptText(Text.unpack(id, body, bool(hashed)), commit or None, blob or None)
    return None


def awaited_git_ids(connection: sqlite3.Connection, most: int) -> set[str]:
    """The commits and blobs of the newest hashed texts."""
    query = f"SELECT git_commit FROM texts WHERE hashed = {_HASHED} ORDER BY rowid DESC LIMIT ?"
    found = connection.execute(query, (most,)).fetchall()
    return {id for (git_ids,) in found for id in (git_ids or "").split(":") if id}


def has_text(connection: sqlite3.Connection, id: str) -> bool:
    """Whole, or as a patch."""
    query = f"SELECT 1 FROM texts WHERE id = ? AND hashed != {_HASHED}"
    return bool(connection.execute(query, (id,)).fetchall())


def write_text(connection: sqlite3.Connection, kept: KeptText) -> None:
    """Real text replaces a hashed one, never the reverse."""
    if not has_text(connection, kept.text.id):
        query = "INSERT OR REPLACE INTO texts (hashed, git_commit, body, id) VALUES (?, ?, ?, ?)"
        connection.execute(query, _text_row(kept))


def replace_text(connection: sqlite3.Connection, kept: KeptText) -> None:
    """Adds no row, so a text that was forgotten meanwhile stays away."""
    query = "UPDATE texts SET hashed = ?, git_commit = ?, body = ? WHERE id = ?"
    connection.execute(query, _text_row(kept))


def _text_row(kept: KeptText) -> tuple[int, str | None, bytes, str]:
    text, commit, blob, patch = kept
    if patch:
        body = msgspec.msgpack.encode((patch, " ".join(text.lines), text.sketches))
        return _PATCHED, commit, zlib.compress(body, 1), text.id
    git_ids = f"{commit or ''}:{blob}" if blob else commit
    return _HASHED if text.hashed else _WHOLE, git_ids, text.pack(), text.id


def whole_texts(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    """The id of each, and the path of a file that it is a version of."""
    query = f"""
        SELECT used.value, max(json_extract(records.body, '$.path')) AS path
        FROM records, json_each(records.texts) AS used
        WHERE used.value IN (SELECT id FROM texts WHERE hashed = {_WHOLE})
        GROUP BY used.value HAVING path IS NOT NULL"""
    return connection.execute(query).fetchall()


def texts_used_after(connection: sqlite3.Connection, seq: int) -> set[str]:
    query = "SELECT used.value FROM records, json_each(records.texts) AS used WHERE seq > ?"
    return {id for (id,) in connection.execute(query, (seq,)).fetchall()}


def drop_unused_texts(connection: sqlite3.Connection) -> None:
    used = "SELECT used.value FROM records, json_each(records.texts) AS used"
    connection.execute(f"DELETE FROM texts WHERE id NOT IN ({used})")

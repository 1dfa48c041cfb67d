"""Records and texts as SQL rows."""

import sqlite3
import zlib
from collections.abc import Collection, Iterable
from contextlib import ExitStack
from typing import NamedTuple

import msgspec

from ctx_lsp.core.places.patches import Patch
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import AnyRecord, Record, kind_of, path_of
from ctx_lsp.store import outlines, shelves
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
    path: str = ""  # of its file, when it is to be stored with a patch


_WHOLE, _HASHED, _PATCHED = range(3)  # the `hashed` column
_Patched = tuple[Patch, bytes]  # the body of such a row, with the packed hashes
_PRIMER = "substr(git_commit, instr(git_commit, ':') + 1)"  # of such a row


def read_state(connection: sqlite3.Connection) -> State:
    found = connection.execute("SELECT seq, clock, generation FROM progress").fetchall()
    if not found:
        raise sqlite3.DatabaseError("no such row: progress")
    return State(*found[0])


def _select(
    connection: sqlite3.Connection, where: str, on_shelves: str = "", **values: object
) -> list[Record]:
    """The records that meet `where`, and all on the shelves that meet `on_shelves`, if that is
    another condition. It is one statement, since records may move between two."""
    query = f"""
        SELECT body, 0 FROM (SELECT body FROM records WHERE {where})
        UNION ALL SELECT body, 1 FROM shelves WHERE {on_shelves or where}"""
    found: list[Record] = []
    for body, is_shelf in connection.execute(query, values).fetchall():
        found += shelves.unpack(body) if is_shelf else [decode(body)]
    return found


def of_parent(
    connection: sqlite3.Connection, kind: type[Record], parent: str, newest: int | None = None
) -> list[Record]:
    """At least the `newest` to have changed."""
    where = "kind = :kind AND parent = :parent"
    limit = "" if newest is None else f" ORDER BY stamp DESC LIMIT {newest}"
    return _select(connection, where + limit, where, kind=kind_of(kind), parent=parent)


def with_ids(connection: sqlite3.Connection, ids: Collection[str]) -> list[Record]:
    where = "id IN (SELECT value FROM json_each(:ids))"
    values = {"ids": msgspec.json.encode(list(ids)).decode(), "keys": shelves.keys(ids)}
    return [r for r in _select(connection, where, shelves.WITH_KEYS, **values) if r.id in ids]


def changed_after(
    connection: sqlite3.Connection, seq: int, kind: type[Record] = Record
) -> list[Record]:
    """A record on a shelf comes with all the others there."""
    if kind is Record:
        return _select(connection, "seq > :seq", seq=seq)
    return _select(connection, "kind = :kind AND +seq > :seq", kind=kind_of(kind), seq=seq)


def living(connection: sqlite3.Connection) -> list[Record]:
    return _select(connection, "kind != 'deleted'")


def under(connection: sqlite3.Connection, path: str) -> list[Record]:
    """Those of a file, or of a folder's files."""
    # "0" is the character after "/".
    condition = "{0} = :path OR ({0} > :path || '/' AND {0} < :path || '0')".format
    found = _select(connection, condition(PATH), shelves.with_path(condition("path")), path=path)
    return [record for record in found if f"{path_of(record)}/".startswith(f"{path}/")]


def paths(connection: sqlite3.Connection) -> set[str]:
    query = f"""
        SELECT DISTINCT {PATH} FROM records WHERE {PATH} IS NOT NULL
        UNION SELECT DISTINCT path FROM shelved_paths"""
    return {path for (path,) in connection.execute(query).fetchall()}


def unshelve(connection: sqlite3.Connection, ids: Iterable[str]) -> None:
    """Call it before those records are written or deleted."""
    for records, seq in shelves.take_down(connection, shelves.WITH_KEYS, keys=shelves.keys(ids)):
        write(connection, records, seq)


def shelve(connection: sqlite3.Connection, kind: str, parent: str) -> None:
    where, values = "kind = :kind AND parent = :parent", {"kind": kind, "parent": parent}
    for records, seq in shelves.take_down(connection, where, **values):
        write(connection, records, seq)
    found = connection.execute(f"SELECT body, seq FROM records WHERE {where}", values).fetchall()
    if found:
        connection.execute(f"DELETE FROM records WHERE {where}", values)
        shelves.put_up(connection, [decode(body) for body, _ in found], max(s for _, s in found))


def write(connection: sqlite3.Connection, records: Iterable[Record], seq: int) -> int:
    """Returns how many were written: one that is outranked by the stored one is left out."""

    def row(record: Record) -> tuple[object, ...]:
        texts = msgspec.json.encode({anchor.text for anchor in record.anchors()}).decode()
        body = msgspec.json.encode(record).decode()
        return record.id, kind_of(type(record)), record.parent, *record.rank, seq, texts, body

    return connection.executemany(_UPSERT, map(row, records)).rowcount


def read_text(connection: sqlite3.Connection, id: str) -> KeptText | None:
    query = f"""
        SELECT texts.body, hashed, git_commit, primers.body FROM texts
        LEFT JOIN primers ON primers.id = {_PRIMER} WHERE texts.id = ?"""
    for body, hashed, git_ids, primer in connection.execute(query, (id,)).fetchall():
        commit, _, blob = (git_ids or "").partition(":")
        if hashed == _PATCHED:
            patch, packed = msgspec.msgpack.decode(zlib.decompress(body), type=_Patched)
            outline = outlines.unpack(id, primer, packed)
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
        connection.execute(query, _text_row(connection, kept))


def replace_text(connection: sqlite3.Connection, kept: KeptText) -> None:
    """Adds no row, so a text that was forgotten meanwhile stays away."""
    query = "UPDATE texts SET hashed = ?, git_commit = ?, body = ? WHERE id = ?"
    with ExitStack() as stack:
        if not connection.in_transaction:  # the text and its primer come together
            stack.enter_context(connection).execute("BEGIN IMMEDIATE")
        if connection.execute("SELECT 1 FROM texts WHERE id = ?", (kept.text.id,)).fetchall():
            connection.execute(query, _text_row(connection, kept))


def _text_row(connection: sqlite3.Connection, kept: KeptText) -> tuple[int, str | None, bytes, str]:
    text, commit, blob, patch, path = kept
    if patch:
        primer, packed = outlines.pack(connection, path, text, patch)
        body = zlib.compress(msgspec.msgpack.encode((patch, packed)))
        return _PATCHED, f"{commit or ''}:{primer}", body, text.id
    git_ids = f"{commit or ''}:{blob}" if blob else commit
    return _HASHED if text.hashed else _WHOLE, git_ids, text.pack(), text.id


def whole_texts(connection: sqlite3.Connection) -> list[tuple[str, str]]:
    """The id of each, and the path of a file that it is a version of."""
    query = f"""
        SELECT id, max(path) FROM (
            SELECT used.value AS id, json_extract(records.body, '$.path') AS path
            FROM records, json_each(records.texts) AS used
            UNION ALL SELECT used.key, used.value FROM shelves, json_each(shelves.texts) AS used)
        WHERE id IN (SELECT id FROM texts WHERE hashed = {_WHOLE})
        GROUP BY id HAVING max(path) IS NOT NULL"""
    return connection.execute(query).fetchall()


def _texts_used(where: str = "1") -> str:
    return f"""
        SELECT used.value FROM records, json_each(records.texts) AS used WHERE {where}
        UNION ALL SELECT used.key FROM shelves, json_each(shelves.texts) AS used WHERE {where}"""


def texts_used_after(connection: sqlite3.Connection, seq: int) -> set[str]:
    return {id for (id,) in connection.execute(_texts_used("seq > :seq"), {"seq": seq}).fetchall()}


def drop_unused_texts(connection: sqlite3.Connection) -> None:
    connection.execute(f"DELETE FROM texts WHERE id NOT IN ({_texts_used()})")
    needed = f"SELECT {_PRIMER} FROM texts WHERE hashed = {_PATCHED} AND git_commit NOT NULL"
    connection.execute(f"DELETE FROM primers WHERE id NOT IN ({needed})")


def drop_texts_without_primer(connection: sqlite3.Connection) -> None:
    """They cannot be read, and would keep the same texts from being stored again."""
    lacking = f"hashed = {_PATCHED} AND {_PRIMER} NOT IN (SELECT id FROM primers)"
    connection.execute(f"DELETE FROM texts WHERE {lacking}")

"""The history of idle tasks, compressed: one row for a task's records of one kind.

As rows with their indexes, those records take ten times the room. A record is in `records` or on a
shelf, never both, so a shelf is taken down before anything on it is written.
"""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

import msgspec

from ctx_lsp.core.records import AnyRecord, Record, kind_of, path_of

# Conditions on `shelves`. The first takes `keys`, and may find a shelf too many.
WITH_KEYS = (
    "id IN (SELECT shelf FROM shelved_ids WHERE key IN (SELECT value FROM json_each(:keys)))"
)


def with_path(condition: str) -> str:
    return f"id IN (SELECT shelf FROM shelved_paths WHERE {condition})"


_by_path = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
decode = msgspec.json.Decoder(list[AnyRecord]).decode


def keys(ids: Iterable[str]) -> str:
    return msgspec.json.encode(list(map(_key, ids))).decode()


def _key(id: str) -> int:
    """A third of the size of the id. Signed, since SQLite then needs only four bytes."""
    return zlib.crc32(id.encode()) - 2**31


def by_path(body: bytes) -> dict[str, msgspec.Raw]:
    """Each file's records, for `decode`."""
    try:
        return _by_path(zlib.decompress(body))
    except (zlib.error, TypeError) as error:
        raise sqlite3.DatabaseError("malformed shelf") from error


def unpack(body: bytes) -> list[Record]:
    return [record for records in by_path(body).values() for record in decode(records)]


def put_up(connection: sqlite3.Connection, records: Sequence[Record], seq: int) -> None:
    """They have one kind and one parent, and each has a path. `seq` is the latest of theirs."""
    grouped: dict[str, list[Record]] = defaultdict(list)
    for record in sorted(records, key=lambda record: record.born):
        grouped[path_of(record) or ""].append(record)
    texts = {anchor.text: path_of(record) for record in records for anchor in record.anchors()}
    row = (
        *(kind_of(type(records[0])), records[0].parent),
        *(max(record.stamp for record in records), len(records), seq),
        *(msgspec.json.encode(texts).decode(), zlib.compress(msgspec.json.encode(grouped))),
    )
    shelf = connection.execute(
        "INSERT INTO shelves VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row
    ).lastrowid
    ids = {(_key(record.id), shelf) for record in records}
    connection.executemany("INSERT INTO shelved_ids VALUES (?, ?)", ids)
    connection.executemany("INSERT INTO shelved_paths VALUES (?, ?)", ((p, shelf) for p in grouped))


def take_down(
    connection: sqlite3.Connection, where: str, **values: object
) -> list[tuple[list[Record], int]]:
    """Removes those shelves, and returns the records and the `seq` of each."""
    found = connection.execute(
        f"SELECT id, seq, body FROM shelves WHERE {where}", values
    ).fetchall()
    taken = [(unpack(body), seq) for _, seq, body in found]
    if found:
        ids = ", ".join(str(id) for id, _, _ in found)
        connection.execute(f"DELETE FROM shelves WHERE id IN ({ids})")
        connection.execute(f"DELETE FROM shelved_ids WHERE shelf IN ({ids})")
        connection.execute(f"DELETE FROM shelved_paths WHERE shelf IN ({ids})")
    return taken

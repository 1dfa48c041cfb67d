"""For a search: reads one file's records after another's, and unpacks each shelf only once."""

import json
import sqlite3
from collections.abc import Collection

import msgspec

from ctx_lsp.core.records import File, Placed, Record
from ctx_lsp.store import rows, shelves
from ctx_lsp.store.schema import PATH

_DIGEST = "coalesce(json_extract(body, '$.anchor[3]'), json_extract(body, '$.view.cursor[3]'))"
_SHELVES = f"SELECT id, kind, parent, seq FROM shelves WHERE {shelves.with_path('path = ?')}"


class FileReader:
    def __init__(self) -> None:
        self._unpacked: dict[tuple[object, ...], dict[str, msgspec.Raw]] = {}

    def read(
        self, connection: sqlite3.Connection, path: str, digests: Collection[str] | None
    ) -> list[Record]:
        """All, or those on lines with these digests."""
        query, values = f"SELECT body FROM records WHERE {PATH} = ?", [path]
        if digests is not None:
            query += f" AND {_DIGEST} IN (SELECT value FROM json_each(?))"
            values.append(json.dumps(list(digests)))
        with connection:
            connection.execute("BEGIN")
            loose = connection.execute(query, values).fetchall()
            listed = connection.execute(_SHELVES, (path,)).fetchall()
            new = {
                key: connection.execute("SELECT body FROM shelves WHERE id = ?", key[:1]).fetchall()
                for key in listed
                if key not in self._unpacked
            }
        self._unpacked |= {key: shelves.by_path(body) for key, ((body,),) in new.items()}
        shelved = (r for key in listed for r in shelves.decode(self._unpacked[key][path]))
        wanted = None if digests is None else set(digests)
        return [
            *(rows.decode(body) for (body,) in loose),
            *(record for record in shelved if wanted is None or _digest_of(record) in wanted),
        ]


def _digest_of(record: Record) -> str | None:
    if isinstance(record, File):
        return record.view.cursor.digest if record.view else None
    return record.anchor.digest if isinstance(record, Placed) else None

"""The line hashes of the texts that are left to git, compressed.

Hashes do not compress by themselves, but the versions of one file share most of theirs. So each
version is compressed with a primer: the hashes of the lines that an earlier one shared with git.
"""

import sqlite3
import struct
import zlib
from collections.abc import Iterable

from ctx_lsp.core.places.patches import Patch
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import stable_id

_LINE = struct.Struct(">4sI")  # its digest and its sketch
_WINDOW = 32_000  # bytes that zlib can look back


def pack(connection: sqlite3.Connection, path: str, text: Text, patch: Patch) -> tuple[str, bytes]:
    """Returns the id of the primer too. Each file has its own, so they go when it is forgotten."""
    lines = list(map(_LINE.pack, map(bytes.fromhex, text.lines), text.sketches))
    committed = list(_from_git(lines, patch))
    # The lowest hash tends to stay until much has changed, and then a new primer is due.
    id = stable_id(path, min(filter(any, committed), default=b"").hex())
    connection.execute(
        "INSERT OR IGNORE INTO primers VALUES (?, ?)", (id, b"".join(committed)[:_WINDOW])
    )
    ((primer,),) = connection.execute("SELECT body FROM primers WHERE id = ?", (id,)).fetchall()
    packer = zlib.compressobj(zdict=primer)
    return id, packer.compress(b"".join(lines)) + packer.flush()


def unpack(id: str, primer: bytes | None, packed: bytes) -> Text:
    """Raises zlib.error if the primer is not the one that it was packed with."""
    unpacked = zlib.decompressobj(zdict=primer or b"").decompress(packed)
    lines = list(_LINE.iter_unpack(unpacked))
    digests = [digest.hex() for digest, _ in lines]
    text = Text(id, digests, digests, hashed=True)
    text.sketches = [sketch for _, sketch in lines]
    return text


def _from_git(lines: list[bytes], patch: Patch) -> Iterable[bytes]:
    row = 0
    for part in patch.parts:
        if isinstance(part, bytes):
            row += 1
        else:
            yield from lines[row : (row := row + part[1] - part[0])]

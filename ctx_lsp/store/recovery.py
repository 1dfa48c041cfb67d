"""The rolling backup of a store, and putting it to use when the store is damaged."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, suppress
from pathlib import Path
from typing import Any

import msgspec

from ctx_lsp.store import rows, schema, shelves


def backup_path(path: Path) -> Path:
    return path.with_suffix(".backup")


def damaged_copies(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.stem}.damaged-*"))


def report_path(path: Path) -> Path:
    """What the last recovery did, for `ctx-lsp doctor`."""
    return path.with_suffix(".recovered")


def maintenance_lock(path: Path, seconds: float) -> AbstractContextManager[object]:
    """One process at a time recovers, backs up, compacts or scrubs. Raises TimeoutError."""
    from filelock import FileLock

    return FileLock(path.with_suffix(".lock"), timeout=seconds, mode=0o600)


def connect(path: Path, seconds: float) -> sqlite3.Connection:
    if not path.exists():
        path.touch(0o600)  # SQLite would let everyone read it
    connection = sqlite3.connect(
        path, timeout=seconds, isolation_level=None, check_same_thread=False
    )
    connection.execute("PRAGMA secure_delete = ON")
    return connection


def require_sound(connection: sqlite3.Connection) -> None:
    if connection.execute("PRAGMA quick_check(1)").fetchall() != [("ok",)]:
        raise sqlite3.DatabaseError("malformed store")


def copy_into(source: sqlite3.Connection, copy: sqlite3.Connection) -> None:
    with source:
        # Holding the read lock first: `backup` would wait for it without end.
        source.execute("BEGIN")
        rows.read_state(source)
        source.backup(copy)
    require_sound(copy)


def back_up(connection: sqlite3.Connection, path: Path) -> None:
    """Call with the maintenance lock. A damaged store never replaces a good backup."""
    draft = path.with_suffix(".backup-draft")
    draft.unlink(missing_ok=True)
    try:
        with closing(connect(draft, 0)) as copy:
            copy_into(connection, copy)
        os.replace(draft, backup_path(path))
    finally:
        draft.unlink(missing_ok=True)


def recover(path: Path) -> str:
    """Set the damaged file aside, if it is there, and put in its place the backup plus the rows
    that can still be read. Call with the maintenance lock. Returns what to tell the user."""
    has_vanished = not path.exists()
    aside = path.with_suffix(f".damaged-{time.strftime('%Y%m%d-%H%M%S')}-{os.urandom(2).hex()}")
    draft = path.with_suffix(".recovery-draft")
    draft.unlink(missing_ok=True)
    with closing(connect(draft, 0)) as fresh:
        backed_up = _load_backup(backup_path(path), fresh)
        schema.migrate(fresh)
        with fresh:
            fresh.execute("BEGIN")
            # Shelves come back as rows, which can be ranked against the others.
            for table in ("shelves", "shelved_ids", "shelved_paths"):
                fresh.execute(f"DELETE FROM {table}")
            if backed_up:
                _salvage_shelves(backup_path(path), fresh)
            if not has_vanished:
                _salvage(path, fresh)
            fresh.execute(
                """UPDATE progress SET generation = hex(randomblob(8)),
                   seq = (SELECT coalesce(max(seq), 0) + 1 FROM records),
                   clock = (SELECT coalesce(max(stamp), 0) FROM records)"""
            )
        count = fresh.execute("SELECT count(*) FROM records").fetchall()[0][0]
    if not has_vanished:
        _set_aside(path, aside)
    path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
    os.replace(draft, path)
    origin = f"the backup of {backed_up}" if backed_up else "no usable backup"
    fate = (
        f"{path} had vanished" if has_vanished else f"was damaged and has been set aside as {aside}"
    )
    report = f"The store {fate}. Recovered {count} records, with {origin}."
    report_path(path).write_text(report, encoding="utf-8")
    return report


def _set_aside(path: Path, aside: Path) -> None:
    """Windows refuses for the moment that another process has it open."""
    for _ in range(100):
        with suppress(PermissionError):
            return os.replace(path, aside)
        time.sleep(0.01)
    return os.replace(path, aside)


def _load_backup(backup: Path, into: sqlite3.Connection) -> str | None:
    with suppress(sqlite3.Error, OSError):
        made = time.localtime(backup.stat().st_mtime)
        with closing(connect(backup, 0)) as source:
            require_sound(source)
            source.backup(into)
            return time.strftime("%Y-%m-%d %H:%M", made)
    return None


def _salvage(damaged: Path, into: sqlite3.Connection) -> None:
    for body, seq in _readable(damaged, "body, seq", "records"):
        with suppress(msgspec.DecodeError, TypeError, UnicodeError):
            rows.write(into, [rows.decode(body)], int(seq))
    for row in _readable(damaged, "id, hashed, git_commit, body", "texts"):
        into.execute("INSERT OR IGNORE INTO texts VALUES (?, ?, ?, ?)", row)
    for row in _readable(damaged, "id, body", "primers"):
        into.execute("INSERT OR IGNORE INTO primers VALUES (?, ?)", row)
    rows.drop_texts_without_primer(into)
    _salvage_shelves(damaged, into)


def _salvage_shelves(source: Path, into: sqlite3.Connection) -> None:
    for body, seq in _readable(source, "body, seq", "shelves"):
        try:
            records = shelves.unpack(body)
        except (sqlite3.DatabaseError, msgspec.DecodeError):
            continue
        with suppress(TypeError):
            rows.write(into, records, int(seq))


def _readable(damaged: Path, columns: str, table: str) -> Iterator[Any]:
    """From both ends, up to the damage."""
    for direction in ("ASC", "DESC"):
        with suppress(sqlite3.Error), closing(connect(damaged, 1)) as source:
            source.execute("PRAGMA writable_schema = ON")  # reads a file that was cut short
            yield from source.execute(f"SELECT {columns} FROM {table} ORDER BY rowid {direction}")
            return

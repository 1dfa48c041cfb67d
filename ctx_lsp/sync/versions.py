"""The versions of files that anchors were set in, as they travel.

Source stays home: a version is its lines' hashes and, if git has it, its blob id. A receiver whose
own git has that blob gets the real text back, which finds edited and moved lines too.
"""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from ctx_lsp.core.records import Record, path_of
from ctx_lsp.core.text import MAX_TEXT, Text, line_digest
from ctx_lsp.project import uris
from ctx_lsp.project.git import Git
from ctx_lsp.service.project import Project
from ctx_lsp.store.rows import KeptText

GitId = Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{40}|[0-9a-f]{64})\Z")]
TextId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{24}\Z")]

_DIGEST_WIDTH = 8
_BLOBS_AT_ONCE = 50


class Version(Struct, frozen=True, kw_only=True, omit_defaults=True, forbid_unknown_fields=True):
    id: TextId
    blob: GitId | None = None
    commit: GitId | None = None
    hashes: Annotated[str, Meta(pattern=r"\A(?:[0-9a-f]{8})*+\Z", max_length=MAX_TEXT * 2)] = ""
    source: Annotated[str, Meta(max_length=MAX_TEXT)] | None = None

    def without_source(self) -> "Version":
        if self.source is None:
            return self
        return replace(self, source=None, hashes="".join(map(line_digest, self.source.split("\n"))))


def holders(records: Iterable[Record]) -> dict[str, Record]:
    """For each version that `records` are anchored in, one of them."""
    return {a.text: record for record in records for a in record.anchors() if a.text}


def describe(project: Project, wanted: Mapping[str, Record], with_source: bool) -> list[Version]:
    """Those of the `wanted` versions that are stored."""
    kept = {id: found for id in sorted(wanted) if (found := project.store.text(id))}
    guesses = {
        id: [f"{revision}:{_git_path(wanted[id])}" for revision in (found.commit or "", "HEAD", "")]
        for id, found in kept.items()
    }
    objects = _look_up(project.git, {name for names in guesses.values() for name in names}, "blob")
    blobs = {text.id: blob for blob, text in _read_blobs(project.git, set(objects.values()))}
    described = []
    for id, (text, commit) in kept.items():
        version = Version(id=id, blob=blobs.get(id), commit=commit)
        if text.hashed:
            described.append(replace(version, hashes="".join(text.lines)))
        else:
            source = "\n".join(text.lines).encode(errors="replace").decode()
            version = replace(version, source=source)
            described.append(version if with_source else version.without_source())
    return described


def stage(project: Project, versions: Iterable[Version], wanted: Mapping[str, Record]) -> list[str]:
    """Hand the store the best text to be had for each version that it wants and may keep. Returns
    their ids. They are saved along with a record that is anchored in them."""
    store, git = project.store, project.git
    new = [v for v in versions if v.id in wanted and not store.has_text(v.id)]
    if not new or not project.settings.privacy.store_text:
        return []
    ignored = git.ignored({path_of(wanted[version.id]) or "" for version in new})
    new = [version for version in new if path_of(wanted[version.id]) not in ignored]
    blobs = _look_up(git, {version.blob for version in new if version.blob}, "blob")
    commits = _look_up(git, {version.commit for version in new if version.commit}, "commit")
    in_git = {text.id: text for _, text in _read_blobs(git, blobs)}
    staged = []
    for version in new:
        path = path_of(wanted[version.id]) or ""
        if text := in_git.get(version.id) or _rebuilt(version, project.text(path)):
            store.put_text(KeptText(text, commits.get(version.commit or "")))
            staged.append(version.id)
    return staged


def _rebuilt(version: Version, on_disk: Text | None) -> Text | None:
    sent = None if version.source is None else Text.of(version.source)
    for text in (on_disk, sent):
        if text and text.id == version.id:
            return text
    hashes = version.without_source().hashes
    lines = [hashes[at : at + _DIGEST_WIDTH] for at in range(0, len(hashes), _DIGEST_WIDTH)]
    return Text(version.id, lines, lines, hashed=True) if lines else None


def _git_path(record: Record) -> str:
    return "./" + uris.to_native(path_of(record) or "").replace(os.sep, "/")


def _cat_file(git: Git, option: str, names: Iterable[str]) -> bytes:
    # A partial clone would otherwise fetch what it lacks.
    feed = b"".join(os.fsencode(name) + b"\n" for name in names)
    return feed and (git.run("-c", "protocol.allow=never", "cat-file", option, feed=feed) or b"")


def _look_up(git: Git, names: Collection[str], kind: str) -> dict[str, str]:
    """The id of each name that git knows as an object of this kind, and not too large."""
    asked = [name for name in names if "\n" not in name]
    answers = _cat_file(git, "--batch-check", asked).decode(errors="replace").split("\n")
    found = (re.fullmatch(rf"([0-9a-f]+) {kind} (\d+)", answer) for answer in answers)
    return {
        name: match[1]
        for name, match in zip(asked, found, strict=False)
        if match and int(match[2]) <= MAX_TEXT
    }


def _read_blobs(git: Git, blobs: Collection[str]) -> Iterable[tuple[str, Text]]:
    ids = sorted(blobs)
    for first in range(0, len(ids), _BLOBS_AT_ONCE):
        output, at = _cat_file(git, "--batch", ids[first : first + _BLOBS_AT_ONCE]), 0
        while header := re.compile(rb"([0-9a-f]+) blob (\d+)\n").match(output, at):
            at = header.end() + int(header[2]) + 1
            source = output[header.end() : at - 1].decode("utf-8-sig", "replace")
            yield header[1].decode(), Text.of(source)

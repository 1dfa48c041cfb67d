"""Activity to signals: what was seen, with no judgement of what it means."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from ctx_lsp.core.activity import Usage
from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.settings import Signals

if TYPE_CHECKING:
    from pathspec import GitIgnoreSpec


class Circumstances(Struct, frozen=True):
    """What a window is doing now."""

    path: str | None = None
    language: str = ""
    branch: str | None = None
    events: frozenset[str] = frozenset()


class Signal(Struct, frozen=True):
    kind: Literal["event", "branch", "path", "language"]
    reason: str


def mode_signals(seen: Circumstances, declared: Signals) -> Iterator[Signal]:
    """Those of a mode's signals that hold now."""
    for event in sorted(seen.events.intersection(declared.events)):
        yield Signal("event", f"The editor reports {event}.")
    if seen.branch and any(fnmatchcase(seen.branch, pattern) for pattern in declared.branches):
        yield Signal("branch", f"The branch is {seen.branch}.")
    if seen.path and declared.paths and _spec(tuple(declared.paths)).match_file(seen.path.lower()):
        yield Signal("path", "The file matches the mode's paths.")
    if seen.language in declared.languages:
        yield Signal("language", f"The language is {seen.language}.")


@lru_cache(maxsize=64)
def _spec(patterns: tuple[str, ...]) -> "GitIgnoreSpec":
    from pathspec import GitIgnoreSpec

    try:
        # Case is ignored so that a private `diary/` also covers `Diary/`.
        return GitIgnoreSpec.from_lines(pattern.lower() for pattern in patterns)
    except ValueError as error:
        raise CtxError(f"A mode's paths are not gitignore patterns: {error}") from error


def owners(path: str, tasks: Mapping[str, Mapping[str, Usage]], since: float) -> set[str]:
    return {name for name, files in tasks.items() if path in files and files[path].first < since}

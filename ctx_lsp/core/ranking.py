"""Which file comes next."""

from collections.abc import Mapping, Sequence

from ctx_lsp.core.activity import Usage, Visit


def likely_next(
    current: str | None, files: Mapping[str, Usage], trail: Sequence[Visit], now: float
) -> list[str]:
    """All of a task's files but `current`, the likeliest next one first."""
    return sorted((path for path in files if path != current), key=lambda path: -files[path].time)

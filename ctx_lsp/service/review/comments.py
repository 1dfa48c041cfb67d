"""A task's notes on lines, as the Markdown of a review."""

from collections.abc import Iterable

from ctx_lsp.core.brief.wording import code, fence_for
from ctx_lsp.service.tasks.notes import NoteInfo


def as_markdown(notes: Iterable[NoteInfo]) -> str:
    """By file and line. A note's own text is the user's Markdown."""
    tied = [(note.place, note.text) for note in notes if note.place]
    parts = []
    for place, text in sorted(tied, key=lambda each: (each[0].path, each[0].position.line)):
        is_gone = place.status in ("gone", "missing")
        where = code(f"{place.path}:{place.position.line + 1}")
        parts.append(f"### {where}{' (the line is gone)' * is_gone}")
        if place.preview and not is_gone:
            fence = fence_for(place.preview, 3)
            parts.append(f"{fence}\n{place.preview}\n{fence}")
        parts.append(text.strip())
    return "\n\n".join(parts) + "\n" * bool(parts)

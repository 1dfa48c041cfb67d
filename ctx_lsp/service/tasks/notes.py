"""Notes, as commands give them."""

from ctx_lsp.core.records import Note
from ctx_lsp.service.places.locator import Location, locate_all
from ctx_lsp.service.project import Project
from ctx_lsp.service.wire import Message, Place


class NoteInfo(Message, frozen=True):
    id: str
    text: str
    pinned: bool
    time: float
    place: Place | None = None


async def of_task(project: Project, task: str) -> list[NoteInfo]:
    """Oldest first."""
    notes = sorted(project.store.table(Note, task).values(), key=lambda note: note.born)
    tied = [note for note in notes if note.path]
    infos = {info.id: info for info in await locate_all(project, tied, info_of)}
    return [infos.get(note.id) or info_of(note, None) for note in notes]


def info_of(note: Note, found: Location | None) -> NoteInfo:
    return NoteInfo(note.id, note.text, note.pinned, note.time, found.place() if found else None)

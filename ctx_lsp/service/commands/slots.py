from typing import Annotated

from msgspec import Meta

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.modes import allows
from ctx_lsp.service.places import marks
from ctx_lsp.service.places.locator import locate_record, promptly
from ctx_lsp.service.places.marks import SLOTS, place_of
from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, command, refusal
from ctx_lsp.service.session import Session
from ctx_lsp.service.upkeep import trash
from ctx_lsp.service.wire import Name, Place, Position, Uri


class Add(Arguments, frozen=True, kw_only=True):
    whole_file: bool = True
    uri: Uri | None = None
    position: Position | None = None


class Arrange(Arguments, frozen=True, kw_only=True):
    order: Annotated[list[Name | None], Meta(max_length=len(SLOTS))]


@command("ctx.slot.add", writes=True)
def add(session: Session, _: Project, arguments: Add) -> Place:
    """Put the current file in the next free slot, which then leads to your last cursor there. If
    `wholeFile` is false, it holds the line. A slot that holds the same already is left as it is."""
    at = marks.anchor_by_hand(session, arguments.uri, arguments.position)
    (mark, here), project = marks.new_at(at, arguments.whole_file), at.file.project
    if not allows(project.mode, "ctx.mark.set"):
        raise refusal(project.modes.name, "ctx.mark.set")
    filled = marks.slots(project)
    for slot in (slot for slot in filled.values() if slot.whole_file == mark.whole_file):
        found = promptly(project, slot)
        is_on_line = found.line == here.line and found.status != "gone"
        if found.path == here.path and (slot.whole_file or is_on_line):
            return place_of(slot, found)
    if (name := next((name for name in SLOTS if name not in filled), None)) is None:
        raise CtxError("All nine slots are taken. Remove one first.")
    return place_of(marks.put(project, mark, name, "task")[0], here)


@command("ctx.slot.arrange", writes=True)
def arrange(_: Session, project: Project, arguments: Arrange) -> list[Place]:
    """Reorder the slots. `order` has their present names: the first becomes slot 1, and so on. A
    null leaves its number empty. Slots that are left out go to the trash."""
    project.privacy.require_sound_settings()
    filled = marks.slots(project)
    moves = [(old, new) for old, new in zip(arguments.order, SLOTS, strict=False) if old]
    for old, _new in moves:
        if old not in filled:
            raise InvalidArgument(f"`order`: there is no slot {old!r}, or it is empty.")
        if arguments.order.count(old) > 1:
            raise InvalidArgument(f"`order`: slot {old} is there twice.")
    for name, slot in filled.items():
        if name not in arguments.order:
            trash.remove(project, slot)
        elif (name, name) not in moves:
            project.store.delete(slot)
    for old, new in moves:
        if old != new:
            marks.put(project, filled[old], new, marks.scope_of(filled[old]))
    return [place_of(slot, locate_record(project, slot)) for slot in marks.slots(project).values()]

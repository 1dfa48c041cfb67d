"""The public interface, a line an item. `python -m tests.support.interface` records what is new."""

import asyncio
import inspect as python
from pathlib import Path

from msgspec import inspect

import ctx_lsp
from ctx_lsp.core.records import AnyRecord
from ctx_lsp.core.settings import Settings
from ctx_lsp.service.editor import Abilities
from ctx_lsp.service.notifications import NOTIFICATIONS
from ctx_lsp.service.registry import commands
from ctx_lsp.service.wire import LayoutOrder, Status
from tests.support.generate_commands import PLAIN, subcommands

RECORDED = Path(__file__).parents[1] / "fixtures" / "interface.txt"


def items():
    shapes = {"setting": Settings, "capability": Abilities, "stored": AnyRecord}
    shapes |= {"ctx/applyLayout": LayoutOrder, "ctx/didChangeStatus": Status}
    shapes |= {name: shape for name, (_, shape) in NOTIFICATIONS.items()}
    for name, command in commands().items():
        shapes |= {f"{name} takes": command.arguments, f"{name} gives": command.result}
    found, named = set(), {}
    for label, shape in shapes.items():
        found.update(_leaves(label, inspect.type_info(shape), named, nested=True))
    while unseen := [name for name, shape in named.items() if shape]:
        for name in unseen:
            shape, named[name] = named[name], None
            found.update(_leaves(name, shape, named))
    return found | set(_command_line()) | set(_python_api()) | set(_mcp_tools())


def _leaves(label, shape, named, nested=False):
    """Shapes that recur are listed once, under their name."""
    match shape:
        case inspect.StructType(cls=cls) if nested and cls.__name__ in SHARED:
            named.setdefault(cls.__name__, shape)
            yield f"{label}: {cls.__name__}"
        case inspect.StructType(tag=str()) if label.endswith(" record"):
            yield f"{label}: stored"
        case inspect.StructType(fields=fields, tag=tag, array_like=by_position):
            for index, field in enumerate(fields):
                name = " ".join(filter(None, (label, tag, field.encode_name)))
                yield from _leaves(
                    f"{name} #{index}" if by_position else name, field.type, named, True
                )
        case inspect.Metadata(type=described):
            yield from _leaves(label, described, named, nested)
        case inspect.UnionType(types=types):
            for each in types:
                yield from _leaves(label, each, named, nested)
        case inspect.ListType(item_type=item) | inspect.VarTupleType(item_type=item):
            yield from _leaves(f"{label} []", item, named, True)
        case inspect.TupleType(item_types=items):
            for index, item in enumerate(items):
                yield from _leaves(f"{label} #{index}", item, named, True)
        case inspect.DictType(value_type=inspect.StructType() as value):
            yield from _leaves(f"{label} *", value, named, True)
        case inspect.LiteralType(values=values):
            yield from (f"{label}: {value!r}" for value in values)
        case inspect.NoneType():
            pass
        case _:
            yield f"{label}: {PLAIN[type(shape)]}"


SHARED = {"Place", "Position", "Range", "At", "Node", "Pane", "Anchor", "View", "NoteInfo"}


def _command_line():
    for words, command in subcommands():
        yield " ".join(words)
        for parameter in (each for each in command.params if not getattr(each, "hidden", False)):
            flags = [flag for flag in parameter.opts if flag.startswith("-")]
            choices = getattr(parameter.type, "choices", ())
            yield from (" ".join((*words, word)) for word in (*flags, *choices))


def _python_api():
    for name in ctx_lsp.__all__:
        yield f"python {name}"
    yield from (f"python Entry.{field}" for field in ctx_lsp.Entry._fields)
    for name, member in vars(ctx_lsp.Context).items():
        if name == "__init__" or not name.startswith("_"):
            parameters = python.signature(getattr(member, "fget", member)).parameters
            yield from (f"python Context.{name}({parameter})" for parameter in parameters)


def _mcp_tools():
    from ctx_lsp.mcp.server import create_server

    for tool in asyncio.run(create_server(Path(), print).list_tools()):
        yield f"mcp {tool.name}"
        yield from (f"mcp {tool.name} {name}" for name in tool.input_schema.get("properties", ()))


def recorded():
    return set(RECORDED.read_text(encoding="utf-8").splitlines()) if RECORDED.exists() else set()


if __name__ == "__main__":
    RECORDED.write_text("".join(f"{item}\n" for item in sorted(recorded() | items())), "utf-8")

"""Stored records as the page shows them. Places are as they were stored, not as the files are now:
the page is there to show what the store holds."""

import json

from ctx_lsp.core import layouts
from ctx_lsp.core.places.symbols import enclosing_symbol
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import (
    KINDS,
    Anchor,
    File,
    Layout,
    Record,
    Snapshot,
    Switch,
    Value,
    kind_of,
    path_of,
)
from ctx_lsp.core.secrets import blank, mask_value

Item = dict[str, object]

NO_TEXT = "no text kept"
_LONGEST_VALUE = 20_000  # characters shown


def item_of(record: Record, text: Text | None) -> Item:
    item: Item = {field: getattr(record, field) for field in KINDS[type(record)].shown}
    if record.owner:
        item["owner"] = record.owner
    if path := path_of(record):
        item["path"] = path
    # Each on its own: a file called `token` must not make the line after it look like a secret.
    item = {name: blank(part) if isinstance(part, str) else part for name, part in item.items()}
    if path and (anchors := record.anchors()):
        item |= _place(path, anchors[0], text)
    match record:
        case Value():
            item["value"] = _masked(record)
        case Switch():
            item["reasons"] = list(map(blank, record.reasons))
        case Snapshot() if record.displaced_by:
            del item["name"]
        case Layout():
            groups = [g for page in (record.shown, *record.pages) for g in layouts.groups(page)]
            item |= {"panes": len(groups), "tabs": sum(len(group.tabs) for group in groups)}
    return item | {
        "id": record.id,
        "kind": _kind(record),
        "parent": record.parent,
        "time": record.time,
        "order": record.order if isinstance(record, File) else record.born,
    }


def _kind(record: Record) -> str:
    """A displaced screen is stored as a snapshot, but the user neither saved nor named it."""
    is_displaced = isinstance(record, Snapshot) and record.displaced_by
    return "screen" if is_displaced else kind_of(type(record))


def _place(path: str, anchor: Anchor, text: Text | None) -> Item:
    place: Item = {"line": max(0, anchor.line + (anchor.below or 0)) + 1}
    if text is None or text.hashed:
        return place | {"absent": NO_TEXT}
    line = text.clamp(anchor.line, 0)[0]
    place["symbol"] = enclosing_symbol(text.lines, line, path)
    if anchor.below is not None:
        return place | {"absent": "in unsaved text"}
    return place | {"preview": text.preview(line)}


def _masked(value: Value) -> str:
    masked = mask_value(value.key, json.loads(value.json))
    text = json.dumps(masked, ensure_ascii=False)
    if len(text) > 80:
        text = json.dumps(masked, ensure_ascii=False, indent=2)
    return text if len(text) <= _LONGEST_VALUE else f"{text[:_LONGEST_VALUE]}…"

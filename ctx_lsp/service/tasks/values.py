"""Values in their four scopes, and the `editor.*` settings among them."""

import json
from typing import Literal

import msgspec
from msgspec.structs import replace

from ctx_lsp.core.complaints import complaint
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.records import PROJECT, Deleted, Value, natural_id
from ctx_lsp.core.secrets import is_secret_name
from ctx_lsp.core.settings import EditorSettings
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session
from ctx_lsp.store.store import Store

Scope = Literal["window", "task", "project", "global"]

MAX_BYTES = 1024 * 1024
MAX_DEPTH = 64
_EDITOR_KEYS = {f"editor.{name}": name for name in EditorSettings.__struct_encode_fields__}


def scopes(session: Session) -> list[Scope]:
    """Narrowest first."""
    lasting: list[Scope] = ["task", "project", "global"]
    return ["window", *lasting] if session.editor else lasting


def home_of(session: Session, project: Project, scope: Scope, task: str = "") -> tuple[Store, str]:
    """The store and the parent of the scope's values."""
    if scope not in scopes(session):
        raise InvalidArgument("`scope`: only an editor has a window. Use task, project or global.")
    if scope == "window":
        return session.projects[0].store, session.projects[0].window_id
    parent = (task or project.task_id) if scope == "task" else PROJECT
    return session.host.globals if scope == "global" else project.store, parent


def find(session: Session, project: Project, scope: Scope, key: str) -> Value | None:
    return find_in(*home_of(session, project, scope), key, session.host.clock.wall())


def find_in(store: Store, parent: str, key: str, now: float) -> Value | None:
    value = store.table(Value, parent).get(natural_id(Value, parent, key))
    return None if value is None or value.is_expired(now) else value


def sweep(session: Session, project: Project) -> None:
    now = session.host.clock.wall()
    for scope in scopes(session):
        store, parent = home_of(session, project, scope)
        for value in [each for each in store.table(Value, parent).values() if each.is_expired(now)]:
            expire(store, value)


def expire(store: Store, value: Value) -> None:
    """Barely above the value's rank, so that a renewal made elsewhere meanwhile wins."""
    store.refine(replace(deletion(value), born=value.born, stamp=value.stamp + 1))


def deletion(value: Value) -> Deleted:
    """Under a secret key, each machine has a value of its own."""
    return Deleted(id=value.id, stays=is_secret_name(value.key))


def encode(key: str, value: object) -> str:
    """Checks the limits, and the type of an editor setting."""
    level, depth = [value], 0
    while containers := [item for item in level if isinstance(item, dict | list | tuple)]:
        if (depth := depth + 1) > MAX_DEPTH:
            raise InvalidArgument(f"`value` is nested more than {MAX_DEPTH} levels deep.")
        level = [
            c for item in containers for c in (item.values() if isinstance(item, dict) else item)
        ]
    try:
        text = json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":"))
    except (TypeError, ValueError) as error:
        raise InvalidArgument(f"`value` is not JSON: {error}.") from None
    encoded = text.encode(errors="backslashreplace")  # a lone surrogate becomes its JSON escape
    if len(encoded) > MAX_BYTES:
        raise InvalidArgument(f"`value` is {len(encoded):,} bytes as JSON; the limit is 1 MiB.")
    if key in _EDITOR_KEYS:
        try:
            msgspec.convert({_EDITOR_KEYS[key]: value}, EditorSettings)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InvalidArgument(complaint(error, f"`value` for {key}")) from None
    return encoded.decode()


def editor_settings(session: Session, project: Project) -> dict[str, object]:
    """Later wins: configuration, values from the widest scope to the narrowest, the mode."""
    settings: dict[str, object] = msgspec.to_builtins(project.settings.editor)
    for scope in reversed(scopes(session)):
        store, parent = home_of(session, project, scope)
        for value in store.table(Value, parent).values():
            if value.key in _EDITOR_KEYS and not (
                value.untrusted or value.is_expired(session.host.clock.wall())
            ):
                settings[_EDITOR_KEYS[value.key]] = json.loads(value.json)
    settings |= msgspec.to_builtins(project.mode.editor)
    if isinstance(numbers := settings.get("lineNumbers"), bool):
        settings["lineNumbers"] = "on" if numbers else "off"
    return {name: setting for name, setting in settings.items() if setting is not None}

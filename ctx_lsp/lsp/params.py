"""The parts of LSP's messages that the server reads, and its own notifications' parameters."""

from typing import Any

from ctx_lsp.service.wire import Message, Name, Position, Range, Uri


class Located(Message, frozen=True):
    uri: Uri


class Initialize(Message, frozen=True):
    process_id: int | None = None
    root_uri: Uri | None = None
    root_path: Uri | None = None
    workspace_folders: list[Located] | None = None
    initialization_options: Any = None
    capabilities: Any = None


class OpenedDocument(Located, frozen=True):
    text: str
    language_id: str | None = None


class DidOpen(Message, frozen=True):
    text_document: OpenedDocument


class InDocument(Message, frozen=True):
    text_document: Located


class ContentChange(Message, frozen=True):
    text: str
    range: Range | None = None


class DidChange(InDocument, frozen=True):
    content_changes: list[ContentChange]


class Hover(InDocument, frozen=True):
    position: Position


class ActionContext(Message, frozen=True):
    only: list[str] | None = None
    trigger_kind: int | None = None


class CodeAction(InDocument, frozen=True):
    range: Range
    context: ActionContext = ActionContext()


class ExecuteCommand(Message, frozen=True):
    command: Name
    arguments: list[Any] | None = None


class Rename(Message, frozen=True):
    old_uri: Uri
    new_uri: Uri


class DidRename(Message, frozen=True):
    files: list[Rename]


class FolderChanges(Message, frozen=True):
    added: tuple[Located, ...] = ()
    removed: tuple[Located, ...] = ()


class DidChangeFolders(Message, frozen=True):
    event: FolderChanges


class DidChangeConfiguration(Message, frozen=True):
    settings: Any = None


class Nothing(Message, frozen=True):
    pass

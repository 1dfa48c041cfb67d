"""What each LSP method does to the window."""

from collections.abc import Callable
from typing import Any, TypeVar

from ctx_lsp import __version__
from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.lsp import params
from ctx_lsp.lsp.client import Client
from ctx_lsp.project import uris
from ctx_lsp.service.notifications import NOTIFICATIONS
from ctx_lsp.service.recording import buffers
from ctx_lsp.service.registry import commands
from ctx_lsp.service.window import Window

Handler = TypeVar("Handler", bound=Callable[..., object])

ACTION_KIND = "refactor.ctx"  # VS Code sends no automatic requests to a server with only `source`
AUTOMATIC = 2
METHODS: dict[str, tuple[Callable[..., object], type[Any]]] = {}


def _method(name: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        METHODS[name] = handler, next(iter(handler.__annotations__.values()))
        return handler

    return register


class Handlers:
    def __init__(self, client: Client, start: params.Initialize) -> None:
        self.client = client
        folders = [folder.uri for folder in start.workspace_folders or ()]
        root = start.root_uri or (
            start.root_path and uris.to_uri(uris.from_native(start.root_path))
        )
        options = start.initialization_options
        settings = options.get("ctx-lsp", options) if isinstance(options, dict) else None
        self.window = Window(client, folders or ([root] if root else []), settings)

    def introduction(self) -> dict[str, object]:
        every_file = {"filters": [{"scheme": "file", "pattern": {"glob": "**/*"}}]}
        capabilities = {
            "positionEncoding": self.client.encoding,
            "textDocumentSync": {"openClose": True, "change": 2, "save": True},
            "codeActionProvider": {"codeActionKinds": [ACTION_KIND]},
            "executeCommandProvider": {"commands": list(commands())},
            # Only to learn the cursor; where one server alone is asked, ours is listed last.
            "hoverProvider": not (self.client.plugin and self.client.plugin.cursor),
            "workspace": {
                "workspaceFolders": {"supported": True, "changeNotifications": True},
                "fileOperations": {"didRename": every_file},
            },
        }
        return {
            "capabilities": capabilities,
            "serverInfo": {"name": "ctx-lsp", "version": __version__},
        }

    def tick(self, quiet_for: float) -> None:
        self.client.give_up_on_late_answers()
        self.window.tick(quiet_for)

    @_method("initialized")
    def initialized(self, _: params.Nothing) -> None:
        self.window.begin()

    @_method("textDocument/didOpen")
    def did_open(self, message: params.DidOpen) -> None:
        document = message.text_document
        self.window.opened(document.uri, document.language_id or "", document.text)

    @_method("textDocument/didChange")
    def did_change(self, message: params.DidChange) -> None:
        changes = [buffers.Change(each.range, each.text) for each in message.content_changes]
        self.window.changed(message.text_document.uri, changes)

    @_method("textDocument/didSave")
    def did_save(self, message: params.InDocument) -> None:
        self.window.saved(message.text_document.uri)

    @_method("textDocument/didClose")
    def did_close(self, message: params.InDocument) -> None:
        self.window.closed(message.text_document.uri)

    @_method("textDocument/hover")
    def hover(self, message: params.Hover) -> None:
        self.window.hovered(message.text_document.uri, message.position)

    @_method("textDocument/codeAction")
    def code_action(self, message: params.CodeAction) -> list[dict[str, object]]:
        is_automatic = message.context.trigger_kind == AUTOMATIC
        self.window.asked_for_actions(message.text_document.uri, message.range, is_automatic)
        only = message.context.only or [""]
        if is_automatic or not any(f"{ACTION_KIND}.".startswith(k and f"{k}.") for k in only):
            return []
        return [
            {
                "title": title,
                "kind": ACTION_KIND,
                "command": {
                    "title": title,
                    "command": name,
                    "arguments": [argument] if argument else [],
                },
            }
            for title, name, argument in self.window.actions()
        ]

    @_method("workspace/executeCommand")
    def execute_command(self, message: params.ExecuteCommand) -> object:
        arguments = message.arguments or [None]
        if len(arguments) > 1:
            raise InvalidArgument("`arguments` holds at most one item, an object.")
        return self.window.execute(message.command, arguments[0]).result()

    @_method("workspace/didRenameFiles")
    def did_rename(self, message: params.DidRename) -> None:
        self.window.renamed([(each.old_uri, each.new_uri) for each in message.files])

    @_method("workspace/didChangeWorkspaceFolders")
    def did_change_folders(self, message: params.DidChangeFolders) -> None:
        for folder in message.event.added:
            self.window.add_folder(folder.uri)
        for folder in message.event.removed:
            self.window.remove_folder(folder.uri)

    @_method("workspace/didChangeConfiguration")
    def did_change_configuration(self, message: params.DidChangeConfiguration) -> None:
        if isinstance(message.settings, dict) and "ctx-lsp" in message.settings:
            self.window.configure(message.settings["ctx-lsp"])


def _plugin_method(handle: Callable[[Window, Any], None]) -> Callable[[Handlers, Any], None]:
    return lambda handlers, message: handle(handlers.window, message)


METHODS |= {
    name: (_plugin_method(handle), shape) for name, (handle, shape) in NOTIFICATIONS.items()
}

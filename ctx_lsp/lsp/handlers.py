"""What each LSP method does to the window."""

import time
from collections.abc import Callable
from typing import Any, TypeVar

from ctx_lsp import __version__
from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.lsp import params
from ctx_lsp.lsp.client import Client
from ctx_lsp.project import uris
from ctx_lsp.service import breakpoints, buffers, dispatch, renames, splits, switching, tracking
from ctx_lsp.service.actions import actions, feedback
from ctx_lsp.service.registry import commands
from ctx_lsp.service.window import Window
from ctx_lsp.service.wire import CursorReport, FileBreakpoints, LayoutReport, Position

Handler = TypeVar("Handler", bound=Callable[..., object])

ACTION_KIND = "refactor.ctx"  # VS Code sends no automatic requests to a server with only `source`
AUTOMATIC = 2
METHODS: dict[str, tuple[Callable[..., object], type[Any]]] = {}
_DOUBT_SECONDS = 0.4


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
        self.session = self.window.session
        self._doubted: tuple[float, CursorReport] | None = None

    def introduction(self) -> dict[str, object]:
        every_file = {"filters": [{"scheme": "file", "pattern": {"glob": "**/*"}}]}
        capabilities = {
            "positionEncoding": self.client.encoding,
            "textDocumentSync": {"openClose": True, "change": 2, "save": True},
            "codeActionProvider": {"codeActionKinds": [ACTION_KIND]},
            "executeCommandProvider": {"commands": list(commands())},
            # Only to learn the cursor; where one server alone is asked, ours is listed last.
            "hoverProvider": not self.session.abilities.cursor,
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
        if self._doubted and time.monotonic() > self._doubted[0]:
            self._believe_doubted()
        self.client.give_up_on_late_answers()
        self.window.tick(quiet_for)

    @_method("initialized")
    def initialized(self, _: params.Nothing) -> None:
        self.window.begin()

    @_method("textDocument/didOpen")
    def did_open(self, message: params.DidOpen) -> None:
        document = message.text_document
        self.window.notice_file(document.uri)
        self.window.look_outside()
        buffers.opened(self.session, document.uri, document.language_id or "", document.text)

    @_method("textDocument/didChange")
    def did_change(self, message: params.DidChange) -> None:
        changes = [buffers.Change(each.range, each.text) for each in message.content_changes]
        buffers.changed(self.session, message.text_document.uri, changes)

    @_method("textDocument/didSave")
    def did_save(self, message: params.InDocument) -> None:
        buffers.saved(self.session, message.text_document.uri)

    @_method("textDocument/didClose")
    def did_close(self, message: params.InDocument) -> None:
        self.window.look_outside(is_close=True)
        buffers.closed(self.session, message.text_document.uri)

    @_method("textDocument/hover")
    def hover(self, message: params.Hover) -> None:
        self._infer(message.text_document.uri, message.position)

    @_method("textDocument/codeAction")
    def code_action(self, message: params.CodeAction) -> list[dict[str, object]]:
        is_automatic = message.context.trigger_kind == AUTOMATIC
        if not (message.range.start != message.range.end and self._holds_cursor(message)):
            self._infer(message.text_document.uri, message.range.start, is_automatic)
        only = message.context.only or [""]
        if is_automatic or not any(f"{ACTION_KIND}.".startswith(k and f"{k}.") for k in only):
            return []
        dispatch.catch_up(self.session)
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
            for title, name, argument in actions(self.session)
        ]

    @_method("workspace/executeCommand")
    def execute_command(self, message: params.ExecuteCommand) -> object:
        arguments = message.arguments or [None]
        if len(arguments) > 1:
            raise InvalidArgument("`arguments` holds at most one item, an object.")
        self._believe_doubted()
        name, argument = message.command, arguments[0]
        # Behind a key or a code action, nothing shows the reply unless a plugin does.
        by_hand = name in self.session.offered or (isinstance(argument, dict) and "at" in argument)
        needs_feedback = by_hand and not self.client.plugin
        try:
            result = dispatch.execute(self.session, name, argument)
        except CtxError as error:
            if needs_feedback:
                self.client.tell(str(error))
            raise
        finally:
            self.window.publish()
        if needs_feedback and (text := feedback(name, result)):
            self.client.tell(text, is_warning=False)
        return result

    @_method("workspace/didRenameFiles")
    def did_rename(self, message: params.DidRename) -> None:
        for rename in message.files:
            renames.by_editor(self.session, rename.old_uri, rename.new_uri)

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

    @_method("ctx/didMoveCursor")
    def did_move_cursor(self, message: CursorReport) -> None:
        self._report(message, inferred=False)

    @_method("ctx/didChangeLayout")
    def did_change_layout(self, message: LayoutReport) -> None:
        splits.capture(self.session, message)

    @_method("ctx/didCloseFile")
    def did_close_file(self, message: params.Located) -> None:
        self.window.look_outside(is_close=True)
        if target := self.session.target(message.uri):
            buffers.leave(target)

    @_method("ctx/didChangeBreakpoints")
    def did_change_breakpoints(self, message: FileBreakpoints) -> None:
        breakpoints.capture(self.session, message)

    @_method("ctx/didSignal")
    def did_signal(self, message: params.Signal) -> None:
        self.window.signal(message.name, message.active)
        self.window.publish()

    @_method("ctx/didFailSettings")
    def did_fail_settings(self, message: params.Failure) -> None:
        self.window.settings_failed(message.message[:500])

    def _report(self, message: CursorReport, inferred: bool) -> None:
        self.window.look_outside()
        tracking.report(self.session, message, inferred)
        switching.act_on_activity(self.session.project)

    def _infer(self, uri: str, position: Position, may_be_false: bool = False) -> None:
        """On entering a file, VS Code first asks for actions at 0:0, wherever the cursor is."""
        if self.session.reports_cursor:
            return
        if self._doubted and self._doubted[1].uri == uri:
            self._doubted = None
        self._believe_doubted()
        report = CursorReport(uri=uri, position=position)
        if may_be_false and position == Position(0, 0):
            self._doubted = time.monotonic() + _DOUBT_SECONDS, report
        else:
            self._report(report, inferred=True)

    def _believe_doubted(self) -> None:
        doubted, self._doubted = self._doubted, None
        if doubted:
            self._report(doubted[1], inferred=True)

    def _holds_cursor(self, message: params.CodeAction) -> bool:
        """Eglot asks about the whole expression around the cursor, not the cursor."""
        cursor, target = self.session.cursor, self.session.target(message.text_document.uri)
        if not (cursor and target and cursor.spot.target.path == target.path):
            return False
        return message.range.start.line <= tracking.cursor_row(cursor) <= message.range.end.line

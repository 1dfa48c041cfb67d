"""The server's loop. One thread does all the work, in the order that messages came."""

import math
import os
import signal
import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue
from typing import Any, NoReturn

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.secrets import blank
from ctx_lsp.lsp import connection as rpc
from ctx_lsp.lsp import params
from ctx_lsp.lsp.client import Client
from ctx_lsp.lsp.handlers import AUTOMATIC, METHODS, Handlers
from ctx_lsp.service.window import TICK
from ctx_lsp.service.wire import parse

_END = object()
_BACKLOG = 100  # messages


class Server:
    def __init__(self) -> None:
        self._connection = rpc.Connection(sys.stdout.buffer)
        self._inbox: SimpleQueue[tuple[float, Any]] = SimpleQueue()
        self._handlers: Handlers | None = None
        self._is_shut_down = False
        self._editor_pid: int | None = None

    def run(self) -> NoReturn:
        for name in ("SIGTERM", "SIGHUP", "SIGINT"):
            if hasattr(signal, name):
                signal.signal(getattr(signal, name), lambda *_: self._enqueue(_END))
        self._connection.listen(self._receive, lambda: self._enqueue(_END))
        heard = ticked = time.monotonic()
        while True:
            try:
                arrival, message = self._inbox.get(timeout=max(0, ticked + TICK - time.monotonic()))
            except Empty:
                pass
            else:
                if message is _END:
                    self._exit(0)
                self._date(arrival)
                self._handle(message)
                heard = time.monotonic()
            if (now := time.monotonic()) >= ticked + TICK:
                ticked = now
                if self._inbox.empty():
                    self._date(math.inf)
                self._tick(now - heard)

    def _receive(self, message: Any) -> None:
        """On the reader's thread. Editors wait for every server's answer to a hover or an
        automatic code action, so ours, which is always empty, does not wait its turn."""
        if not isinstance(message, dict):
            self._connection.refuse(None, rpc.INVALID_REQUEST, "A message must be an object.")
            return
        method, raw = message.get("method"), message.get("params")
        if "id" in message and self._handlers and not self._is_shut_down:
            try:
                if method == "textDocument/hover":
                    parse(raw, params.Hover)
                    message = self._answer_now(message, None)
                elif method == "textDocument/codeAction" and (
                    parse(raw, params.CodeAction).context.trigger_kind == AUTOMATIC
                ):
                    message = self._answer_now(message, [])
            except InvalidArgument:
                pass  # refused in its turn
        self._enqueue(message)
        if self._inbox.qsize() > _BACKLOG:
            time.sleep(0.001)  # lets the worker catch up with a burst, such as a macro's

    def _enqueue(self, message: object) -> None:
        self._inbox.put((time.time(), message))

    def _date(self, arrival: float) -> None:
        """A checkout or a switch from outside takes its turn among the editor's messages."""
        if self._handlers:
            self._handlers.window.receive(arrival)

    def _answer_now(self, message: dict[str, Any], result: object) -> dict[str, Any]:
        self._connection.reply(message["id"], result)
        return {"method": message["method"], "params": message["params"]}

    def _handle(self, message: dict[str, Any]) -> None:
        if callable(message):
            with self._guard({}):
                message()
            return
        method = message.get("method")
        with self._guard(message):
            if method is None and self._handlers:
                self._handlers.client.answered(message)
            elif method is not None:
                result = self._call(str(method), message.get("params"))
                if "id" in message:
                    self._connection.reply(message["id"], result)

    def _call(self, method: str, raw: object) -> object:
        if method == "exit":
            self._exit(0 if self._is_shut_down else 1)
        if self._handlers is None:
            if method != "initialize":
                raise _Refusal(rpc.NOT_INITIALIZED, "Send `initialize` first.")
            start = parse(raw, params.Initialize)
            self._handlers = Handlers(
                Client(self._connection, start.capabilities, self._enqueue), start
            )
            self._editor_pid = start.process_id if _is_running(start.process_id) else None
            return self._handlers.introduction()
        if self._is_shut_down or method == "initialize":
            raise _Refusal(rpc.INVALID_REQUEST, f"It is too late for `{method}`.")
        if method == "shutdown":
            self._is_shut_down = True
            self._handlers.window.shut_down()
            return None
        if method not in METHODS:
            raise _Refusal(rpc.METHOD_NOT_FOUND, f"There is no method `{method[:100]}`.")
        handler, shape = METHODS[method]
        return handler(self._handlers, parse(raw, shape))

    def _tick(self, quiet_for: float) -> None:
        # A child of the editor may hold our input open after the editor itself has died.
        if self._editor_pid and not _is_running(self._editor_pid):
            self._exit(1)
        if self._handlers and not self._is_shut_down:
            with self._guard({}):
                self._handlers.tick(quiet_for)

    def _exit(self, status: int) -> NoReturn:
        if self._handlers:
            with self._guard({}):
                self._handlers.window.close()
        os._exit(status)  # the reader cannot be woken from its read

    @contextmanager
    def _guard(self, message: dict[str, Any]) -> Iterator[None]:
        """No failure ends the server or opens a pop-up: a request gets an error, the rest a log."""
        try:
            yield
        except Exception as error:
            code, text = _describe(error)
            if "id" in message and "method" in message:
                self._connection.refuse(message["id"], code, text)
            elif not isinstance(error, _Refusal):
                entry = {"type": 1, "message": f"{message.get('method', 'ctx-lsp')}: {text}"}
                self._connection.notify("window/logMessage", entry)


class _Refusal(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(message)
        self.code = code


def _describe(error: Exception) -> tuple[int, str]:
    text = blank(str(error)[:2000])
    if isinstance(error, _Refusal):
        return error.code, text
    if isinstance(error, CtxError):
        return rpc.INVALID_PARAMS if isinstance(
            error, InvalidArgument
        ) else rpc.REQUEST_FAILED, text
    # The frames alone: the exception's own text may quote a user's file.
    frames = "".join(traceback.format_tb(error.__traceback__))
    return (
        rpc.INTERNAL_ERROR,
        f"Internal error ({type(error).__name__}). Please report it.\n{frames}",
    )


def _is_running(pid: int | None) -> bool:
    if not pid or pid < 0 or os.name != "posix":
        return False
    try:
        os.kill(pid, 0)
    except (ProcessLookupError, OverflowError):
        return False
    except PermissionError:
        return True
    return True

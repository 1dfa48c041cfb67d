"""pygls's transport, with plain JSON in place of its typed messages.

Its typed layer sends no reply to malformed parameters, mangles the keys of custom ones, takes a
nested `jsonrpc` key for a message, and keeps a future for every `didChange`.
"""

import logging
import sys
import threading
from collections.abc import Callable
from typing import Any, BinaryIO

import cattrs
import msgspec
from pygls import io_
from pygls.protocol import JsonRPCProtocol
from pygls.server import JsonRPCServer

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603
NOT_INITIALIZED = -32002
REQUEST_FAILED = -32803


class _PlainProtocol(JsonRPCProtocol):
    on_message: Callable[[Any], None]

    def structure_message(self, data: dict[str, Any]) -> Any:
        return data

    def handle_message(self, message: Any) -> None:
        self.on_message(message)

    def send(self, message: dict[str, object]) -> None:
        self._send_data({"jsonrpc": self.VERSION, **message})


class Connection:
    """Any thread may send."""

    def __init__(self, output: BinaryIO) -> None:
        # pygls logs whole messages, and users' text with them.
        logger = logging.getLogger("pygls")
        logger.addHandler(logging.NullHandler())
        logger.propagate = False
        protocol = JsonRPCServer(_PlainProtocol, cattrs.BaseConverter).protocol  # type: ignore[arg-type]
        assert isinstance(protocol, _PlainProtocol)
        protocol.set_writer(io_.StdoutWriter(output))
        self._protocol = protocol

    def listen(self, on_message: Callable[[Any], None], on_end: Callable[[], None]) -> None:
        """Calls back on a thread of its own, which does nothing slow: an editor's writes to the
        server must never block."""

        def read() -> None:
            try:
                io_.run(threading.Event(), sys.stdin.buffer, self._protocol, None, unreadable)
            finally:
                on_end()

        def unreadable(error: Exception, _: object) -> None:
            self.refuse(None, PARSE_ERROR, f"The message is not JSON ({type(error).__name__}).")

        self._protocol.on_message = on_message
        threading.Thread(target=read, daemon=True).start()

    def reply(self, id: object, result: object) -> None:
        self._send({"id": id, "result": msgspec.to_builtins(result)})

    def refuse(self, id: object, code: int, message: str) -> None:
        self._send({"id": id, "error": {"code": code, "message": message}})

    def notify(self, method: str, params: object) -> None:
        self._send({"method": method, "params": msgspec.to_builtins(params)})

    def request(self, id: int, method: str, params: object) -> None:
        self._send({"id": id, "method": method, "params": msgspec.to_builtins(params)})

    def _send(self, message: dict[str, object]) -> None:
        try:
            self._protocol.send(message)
        except BrokenPipeError:
            return  # the editor has gone, and the end of its input will follow

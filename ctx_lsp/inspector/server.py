"""Serves the page on the loopback address until it is interrupted."""

import os
import socket
from collections.abc import Callable
from contextlib import suppress

import uvicorn

from ctx_lsp.core.errors import CtxError
from ctx_lsp.inspector.app import create_app
from ctx_lsp.inspector.guard import Access, guarded
from ctx_lsp.service.session import Session


def serve(session: Session, port: int, announce: Callable[[str], None]) -> None:
    """`announce` is given the one-time link. Port 0 is any free one."""
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise CtxError(f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}.") from error
    with listener, suppress(KeyboardInterrupt):
        access = Access(listener.getsockname()[1])
        app = create_app(session, access.prefix)
        config = uvicorn.Config(
            guarded(app, access),
            ws="none",
            lifespan="off",
            log_level="error",
            proxy_headers=False,
            server_header=False,
            timeout_graceful_shutdown=3,
        )
        announce(access.link)
        uvicorn.Server(config).run([listener])

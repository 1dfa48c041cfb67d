"""The language server. Only this package imports pygls and lsprotocol."""

import gc


def serve() -> None:
    """Speak LSP on standard input and output, then end the process."""
    # Importing lsprotocol makes many objects and no garbage.
    gc.disable()
    from ctx_lsp.lsp.server import Server

    gc.freeze()
    gc.enable()
    Server().run()

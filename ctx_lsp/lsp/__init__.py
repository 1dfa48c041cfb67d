"""The language server. Only this package imports pygls and lsprotocol."""

import gc


def serve() -> None:
    """Speak LSP on standard input and output, then end the process."""
    # Importing lsprotocol makes many objects, and only short-lived garbage.
    usual = gc.get_threshold()
    gc.set_threshold(5000, 1000)
    from ctx_lsp.lsp.features import server

    gc.freeze()
    gc.set_threshold(*usual)
    server.run()

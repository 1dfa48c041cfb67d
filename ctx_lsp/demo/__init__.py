"""`ctx-lsp demo`: a scripted editor at work on the real server."""

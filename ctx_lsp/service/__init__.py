"""Every decision that ctx-lsp makes, shared by all front ends."""

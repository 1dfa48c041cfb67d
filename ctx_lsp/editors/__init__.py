"""What `ctx-lsp setup` installs, one package an editor."""

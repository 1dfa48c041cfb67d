"""Tasks, branches and modes, and switching between them."""

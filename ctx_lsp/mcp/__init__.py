"""The Model Context Protocol front end, for assistants. It needs the `mcp` extra."""

"""The export format, and writing and importing it."""

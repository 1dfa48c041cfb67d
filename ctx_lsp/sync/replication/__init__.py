"""Keeps one person's machines in step through a remote."""

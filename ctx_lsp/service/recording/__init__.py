"""Turns what the editor reports into records."""

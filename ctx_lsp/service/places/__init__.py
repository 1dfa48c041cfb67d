"""Finds where stored places are now."""

"""Keeps what is on screen, and brings it back."""

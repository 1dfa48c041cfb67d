"""Texts, open documents, anchors in them, and the trail of stops."""

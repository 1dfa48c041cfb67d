"""Forgetting, tidying, backups and background sync."""

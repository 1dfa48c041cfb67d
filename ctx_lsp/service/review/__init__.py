"""The checklist of a task's changes."""

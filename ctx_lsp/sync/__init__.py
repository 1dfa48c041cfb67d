"""Context on its way to another machine or person: export, import, sync and sharing."""

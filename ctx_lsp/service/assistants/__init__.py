"""The brief, and what assistants may read and do."""

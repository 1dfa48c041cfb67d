"""A local page that shows, live, everything that is stored about a project."""

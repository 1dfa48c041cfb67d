"""Finds the places that hold some words, with no index and no copy of their lines.

A place knows its line by a digest. So the files are read as they are now, and a line with that
digest gives the place its words. Only a line that is no longer there is looked up in the text that
the place was set in.
"""

from ctx_lsp.core.search.matching import Hit, Sources, search
from ctx_lsp.core.search.query import Entry

__all__ = ["Entry", "Hit", "Sources", "search"]

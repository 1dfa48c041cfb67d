"""Find a place again after its file changed. docs/relocation.md describes the method."""

from ctx_lsp.core.relocation.tokens import follow_column
from ctx_lsp.core.relocation.within_file import Relocation

__all__ = ["Relocation", "follow_column"]

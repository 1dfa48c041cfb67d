"""Which store a checkout has."""

from collections.abc import Callable
from pathlib import Path

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.project.roots import Checkout, project_id
from ctx_lsp.store import upkeep


def name_of_store(checkout: Checkout, home: Path, warn: Callable[[str], None]) -> str:
    """That of a copied repository starts as a copy of the original's."""

    def copy_store(original: str, new: str) -> None:
        try:
            upkeep.copy_store(home / f"{original}.sqlite", home / f"{new}.sqlite")
        except StoreUnavailable as error:
            warn(f"{error} So this copy of a repository starts with nothing remembered.")

    return project_id(checkout, home, copy_store)

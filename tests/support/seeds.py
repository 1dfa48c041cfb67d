import os


def seeds(default):
    """The seeds of a randomised test. CTX_LSP_SEEDS is a count, or a range such as `20-30`."""
    first, _, end = os.environ.get("CTX_LSP_SEEDS", str(default)).rpartition("-")
    return range(int(first or 0), int(end))

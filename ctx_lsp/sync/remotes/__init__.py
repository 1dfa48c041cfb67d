"""Places that keep named objects. Sync needs no locks and no conditional writes of them."""

from urllib.parse import urlsplit

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.sync.remotes.base import Remote

REDIS_SCHEMES = ("redis://", "rediss://")


def open_remote(url: str, folder: str, endpoint: str | None = None) -> Remote:
    """The part of the remote at `url` that lies under `folder`. Nothing is asked of it yet."""
    try:
        parts = urlsplit(url)
        _ = parts.port
    except ValueError:
        raise InvalidArgument("The remote's URL is malformed.") from None
    if url.startswith(REDIS_SCHEMES):
        from ctx_lsp.sync.remotes.redis import RedisRemote

        return RedisRemote(url, folder)
    if parts.scheme in ("file", "s3"):
        from ctx_lsp.sync.remotes.objects import Bucket, Folder

        return Folder(url, folder) if parts.scheme == "file" else Bucket(url, folder, endpoint)
    raise InvalidArgument(
        "A remote is a URL: file:///FOLDER, s3://BUCKET/PREFIX, redis://HOST or rediss://HOST."
    )

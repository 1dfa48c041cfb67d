"""Errors whose message is meant for the user."""


class CtxError(Exception):
    """ctx-lsp refused or could not do what was asked. The message names the cause."""


class InvalidArgument(CtxError):
    """An argument is malformed, too large, or names something that does not exist."""


class VersionConflict(CtxError):
    """A value has changed since the version given as `ifVersion`."""


class StoreUnavailable(CtxError):
    """The store cannot be read or written just now."""

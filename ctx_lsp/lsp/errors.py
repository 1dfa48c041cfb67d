"""What an editor is told of a failure."""

import traceback

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError, JsonRpcInvalidParams

from ctx_lsp.core.errors import CtxError, InvalidArgument
from ctx_lsp.core.secrets import blank


def for_editor(error: BaseException) -> JsonRpcException:
    if isinstance(error, JsonRpcException):
        return error
    if isinstance(error, CtxError):
        text = blank(str(error)[:2000])
        if isinstance(error, InvalidArgument):
            return JsonRpcInvalidParams(text)
        return JsonRpcException(text, types.LSPErrorCodes.RequestFailed.value)
    # The frames alone: the exception's own text may quote a user's file.
    frames = "".join(traceback.format_tb(error.__traceback__))
    return JsonRpcInternalError(
        f"Internal error ({type(error).__name__}). Please report it.\n{frames}"
    )

"""The editor at the other end of the connection. It may never answer."""

import itertools
import re
import time
from collections.abc import Callable, Sequence
from typing import Any, get_args

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.places.text import Encoding
from ctx_lsp.core.secrets import blank
from ctx_lsp.lsp.connection import Connection
from ctx_lsp.service.editor import Abilities
from ctx_lsp.service.wire import LayoutOrder, Place, Range, parse

Then = Callable[[dict[str, Any]], None]  # given the response, or {} if none came in time

_WARNING, _INFO = 2, 3
_LAYOUT_SECONDS = 15
_PICK_SECONDS = 300
_MOST_CHOICES = 20


class Client:
    def __init__(
        self, connection: Connection, capabilities: object, enqueue: Callable[[object], None]
    ) -> None:
        self._enqueue = enqueue
        self._connection = connection
        self._ids = itertools.count(1)
        self._waiting: dict[object, tuple[float, Then]] = {}
        offered = _dig(capabilities, "general", "positionEncodings")
        usable = (
            [name for name in offered if name in get_args(Encoding)]
            if isinstance(offered, list)
            else []
        )
        self.encoding: Encoding = usable[0] if usable else "utf-16"
        declared = _dig(capabilities, "experimental", "ctx")
        self.plugin: Abilities | None = None
        try:
            self.plugin = None if declared is None else parse(declared, Abilities)
        except InvalidArgument as error:
            self.tell(f"The capability experimental.ctx is ignored: {error}")

    def show(self, place: Place) -> None:
        # Helix obeys without advertising it, and without `takeFocus` editors open a split.
        params = {
            "uri": place.uri,
            "takeFocus": True,
            "selection": Range(place.position, place.position),
        }
        self._connection.request(next(self._ids), "window/showDocument", params)

    def apply_layout(self, order: LayoutOrder, then: Callable[[], None]) -> None:
        self._ask("ctx/applyLayout", order, _LAYOUT_SECONDS, lambda _: then())

    def pick(self, question: str, choices: Sequence[str], then: Callable[[str], None]) -> None:
        choices = choices[:_MOST_CHOICES]

        def answered(response: dict[str, Any]) -> None:
            if "error" in response:
                self.tell(f"This editor has no picker. Give `name`, one of: {', '.join(choices)}")
            elif (title := _dig(response, "result", "title")) in choices:
                then(title)

        actions = [{"title": choice} for choice in choices]
        params = {"type": _INFO, "message": question, "actions": actions}
        self._ask("window/showMessageRequest", params, _PICK_SECONDS, answered)

    def tell(self, message: str, is_warning: bool = True) -> None:
        # Terminal editors may print it as it is, and it may hold a file's name.
        text = re.sub("[\x00-\x09\x0b-\x1f\x7f-\x9f]", "\ufffd", f"ctx-lsp: {blank(message)}")
        self.notify(
            "window/showMessage", {"type": _WARNING if is_warning else _INFO, "message": text}
        )

    def notify(self, method: str, params: object) -> None:
        self._connection.notify(method, params)

    def soon(self, work: Callable[[], None]) -> None:
        self._enqueue(work)

    def answered(self, response: dict[str, Any]) -> None:
        id = response.get("id")
        if isinstance(id, int) and id in self._waiting:
            self._waiting.pop(id)[1](response)

    def give_up_on_late_answers(self) -> None:
        now = time.monotonic()
        for id in [id for id, (deadline, _) in self._waiting.items() if deadline < now]:
            self._waiting.pop(id)[1]({})

    def _ask(self, method: str, params: object, seconds: float, then: Then) -> None:
        id = next(self._ids)
        self._waiting[id] = time.monotonic() + seconds, then
        self._connection.request(id, method, params)


def _dig(tree: Any, *keys: str) -> Any:
    for key in keys:
        tree = tree.get(key) if isinstance(tree, dict) else None
    return tree

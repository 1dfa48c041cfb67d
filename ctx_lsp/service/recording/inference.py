"""The cursor in an editor without a plugin, from the requests that it happens to make."""

from collections.abc import Callable

from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import CursorReport, Position, Range

_DOUBT_SECONDS = 0.4


class Inference:
    """On entering a file, VS Code first asks for actions at 0:0, wherever the cursor is. So such a
    request is held back for a moment, in case a correction follows."""

    def __init__(self, session: Session, report: Callable[[CursorReport], None]) -> None:
        self._session, self._report = session, report
        self._doubted: tuple[float, CursorReport] | None = None

    def hovered(self, uri: str, position: Position) -> None:
        self._infer(uri, position, may_be_false=False)

    def asked_for_actions(self, uri: str, span: Range, is_automatic: bool) -> None:
        """Eglot asks about the whole expression around the cursor, which says nothing new."""
        cursor = self._session.cursor
        is_around = span.start != span.end and cursor and cursor.file == self._session.file(uri)
        if not (is_around and cursor and span.start.line <= cursor.row <= span.end.line):
            self._infer(uri, span.start, is_automatic)

    def believe(self, only_if_due: bool = False) -> None:
        doubted = self._doubted
        if doubted and not (only_if_due and self._session.host.clock.steady() <= doubted[0]):
            self._doubted = None
            self._report(doubted[1])

    def _infer(self, uri: str, position: Position, may_be_false: bool) -> None:
        if self._session.navigation.reports_cursor:
            return
        if self._doubted and self._doubted[1].uri == uri:
            self._doubted = None
        self.believe()
        report = CursorReport(uri=uri, position=position)
        if may_be_false and position == Position(0, 0):
            self._doubted = self._session.host.clock.steady() + _DOUBT_SECONDS, report
        else:
            self._report(report)

"""The life of a window: its folders, its clock, and its end."""

import time
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import suppress
from pathlib import Path

from ctx_lsp.core.errors import CtxError, StoreUnavailable
from ctx_lsp.core.places.trail import BackStack
from ctx_lsp.core.records import File, Mark, Note, Task, Value, kind_of
from ctx_lsp.core.records import Window as WindowRecord
from ctx_lsp.project import uris
from ctx_lsp.project.liveness import WindowLock
from ctx_lsp.project.roots import find_checkout, project_id
from ctx_lsp.service import dispatch
from ctx_lsp.service.actions import Action, actions, feedback
from ctx_lsp.service.editor import Editor
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import buffers, journal, renames, tracking
from ctx_lsp.service.screens import restoring
from ctx_lsp.service.session import Session, Step
from ctx_lsp.service.status import status
from ctx_lsp.service.tasks import branches, catalog, modes, presence, switching, values
from ctx_lsp.service.upkeep import forgetting, maintenance
from ctx_lsp.service.upkeep.background_sync import BackgroundSync
from ctx_lsp.service.wire import CursorReport, Position, Range, Status

TICK = 0.25  # seconds between looks at git, the configuration and the store
_SAVE_EVERY = 0.45
_CHORES_EVERY = 60
_QUIET_FOR_CHORES = 10
_JUST_LOOKED = 0.005
_CHECKOUT_DOUBT = 0.05
_DOUBT_SECONDS = 0.4
_WATCHED = (Mark, Task, Note, File)


class Window:
    def __init__(self, editor: Editor, folders: Sequence[str], settings: object) -> None:
        self.editor = editor
        self.session = Session(editor, editor.tell)
        self._settings = settings
        self._heartbeat = WindowLock(self.session.home, self.session.id)
        self._heartbeat.start()
        self._sync = BackgroundSync(editor.tell)
        self._published: Status | None = None
        self._saved_at = self._chores_at = self._touched_at = time.monotonic()
        self._touched_at -= _CHORES_EVERY
        self._loose: Project | None = None
        self._doubted: tuple[float, CursorReport] | None = None
        for uri in folders:
            self.add_folder(uri)
        if not self.session.projects:
            self._loose = self._open_loose_project()
        stops = [(project, stop) for project in self.session.projects for stop in project.trail()]
        stops.sort(key=lambda each: each[1].born)
        self.session.back = BackStack(Step(project, stop.id) for project, stop in stops)

    def begin(self) -> None:
        """Once the editor is ready for requests."""
        eager = [p for p in self.session.projects if p.settings.restore.on_start == "always"]
        if eager:
            restoring.restore(eager, "start")
        for project in self.session.projects:
            dispatch.apply_configuration(project)
        self.publish()

    def add_folder(self, uri: str) -> Project | None:
        session = self.session
        project = session.add_folder(uri)
        if project is None:
            return None
        project.config.set_editor_settings(self._settings)
        switching.start(project)
        project.store.before_write = lambda: forgetting.screen_batch(project)
        session.private |= bool(presence.ended_in_private(project))
        for each in session.projects:
            modes.update(each, trigger="")
        project.offers_restore = project.settings.restore.on_start == "offer"
        presence.withdraw_dead(project)
        presence.announce(project)
        with suppress(StoreUnavailable):
            project.save(wait=0.2)
        session.back.prepend([Step(project, stop.id) for stop in project.trail()])
        for buffer in list(session.buffers.values()):
            buffers.reassign(buffer)
        return project

    def remove_folder(self, uri: str) -> None:
        session = self.session
        for project in list(session.projects):
            project.spellings.pop(uri.removesuffix("/"), None)
            if project.spellings:
                continue
            if len(session.projects) == 1:
                self._loose = self._open_loose_project()
            session.projects.remove(project)
            own = list(project.store.table(Value, project.window_id).values())
            catalog.copy_into(session.projects[0].store, session.projects[0].window_id, own)
            self._leave(project)
            session.back.keep(lambda step: step.project in session.projects)
            session.cursor = session.last_project = None
            for buffer in list(project.buffers.values()):
                buffers.reassign(buffer)

    def receive(self, arrival: float) -> None:
        """Call it before each message with when that arrived, in seconds since the epoch, so that
        a checkout takes its turn among the editor's messages. With none waiting, give infinity."""
        self.session.heard_at = arrival

    def opened(self, uri: str, language: str, text: str) -> None:
        self.notice_file(uri)
        self.look_outside()
        buffers.opened(self.session, uri, language, text)

    def changed(self, uri: str, changes: Sequence[buffers.Change]) -> None:
        buffers.changed(self.session, uri, changes)

    def saved(self, uri: str) -> None:
        buffers.saved(self.session, uri)

    def closed(self, uri: str) -> None:
        self.look_outside(is_close=True)
        buffers.closed(self.session, uri)

    def renamed(self, uris: Sequence[tuple[str, str]]) -> None:
        for old, new in uris:
            renames.by_editor(self.session, old, new)

    def hovered(self, uri: str, position: Position) -> None:
        self._infer(uri, position)

    def asked_for_actions(self, uri: str, span: Range, is_automatic: bool) -> None:
        if not (span.start != span.end and self._holds_cursor(uri, span)):
            self._infer(uri, span.start, is_automatic)

    def actions(self) -> list[Action]:
        dispatch.catch_up(self.session)
        return actions(self.session)

    def execute(self, name: str, argument: object) -> Future[object]:
        """The command's result or failure. It is settled on the worker, at once or later."""
        self._believe_doubted()
        reply: Future[object] = Future()
        # Behind a key or a code action, nothing shows the reply unless a plugin does.
        by_hand = name in self.session.offered or (isinstance(argument, dict) and "at" in argument)
        needs_feedback = by_hand and not self.editor.plugin
        try:
            result = dispatch.execute(self.session, name, argument)
        except CtxError as error:
            if needs_feedback:
                self.editor.tell(str(error))
            reply.set_exception(error)
            return reply
        finally:
            self.publish()
        if needs_feedback and (text := feedback(name, result)):
            self.editor.tell(text, is_warning=False)
        reply.set_result(result)
        return reply

    def report_cursor(self, message: CursorReport, inferred: bool) -> None:
        self.look_outside()
        tracking.report(self.session, message, inferred)
        switching.act_on_activity(self.session.project)

    def _infer(self, uri: str, position: Position, may_be_false: bool = False) -> None:
        """On entering a file, VS Code first asks for actions at 0:0, wherever the cursor is."""
        if self.session.reports_cursor:
            return
        if self._doubted and self._doubted[1].uri == uri:
            self._doubted = None
        self._believe_doubted()
        report = CursorReport(uri=uri, position=position)
        if may_be_false and position == Position(0, 0):
            self._doubted = time.monotonic() + _DOUBT_SECONDS, report
        else:
            self.report_cursor(report, inferred=True)

    def _believe_doubted(self) -> None:
        doubted, self._doubted = self._doubted, None
        if doubted:
            self.report_cursor(doubted[1], inferred=True)

    def _holds_cursor(self, uri: str, span: Range) -> bool:
        """Eglot asks about the whole expression around the cursor, not the cursor."""
        cursor, target = self.session.cursor, self.session.target(uri)
        if not (cursor and target and cursor.spot.target.path == target.path):
            return False
        return span.start.line <= tracking.cursor_row(cursor) <= span.end.line

    def notice_file(self, uri: str) -> None:
        """In a window with no folder, a file brings its repository along."""
        if self._loose and (path := uris.from_uri(uri)):
            checkout = find_checkout(Path(uris.to_native(path)).parent)
            if checkout.git_dir and (project := self.add_folder(checkout.root.as_uri())):
                self.session.last_project = project

    def configure(self, settings: object) -> None:
        self._settings = settings
        for project in self.session.projects:
            project.config.set_editor_settings(settings)
            dispatch.apply_configuration(project)

    def signal(self, name: str, active: bool) -> None:
        session = self.session
        session.events = session.events | {name} if active else session.events - {name}
        for project in session.projects:
            modes.update(project)

    def settings_failed(self, message: str) -> None:
        project = self.session.project
        project.failed_modes.add(project.mode_name)
        modes.update(project, trigger="fallback")
        self.session.warn(f"The editor could not apply its settings: {message}")

    def look_outside(self, is_close: bool = False) -> None:
        """Before activity is recorded, since the task or the mode may just have changed.

        File times are coarse. In doubt, a move came before a checkout, and a close after it.
        """
        session = self.session
        if session.heard_at - session.caught_up_at > (0 if is_close else _JUST_LOOKED):
            session.heard_at -= 0 if is_close else _CHECKOUT_DOUBT
            dispatch.catch_up(session, wait=0.05)

    def tick(self, quiet_for: float) -> None:
        """`quiet_for` is the seconds since the editor last sent anything."""
        now = time.monotonic()
        if self._doubted and now > self._doubted[0]:
            self._believe_doubted()
        for project in self.session.projects:
            self._notice_git_init(project)
        dispatch.catch_up(self.session, wait=0.05)
        for buffer in self.session.buffers.values() if quiet_for > TICK else ():
            buffers.settle(buffer)
        if now - self._saved_at > _SAVE_EVERY:
            self._saved_at = now
            self.save(wait=0.1)
        if now - self._chores_at > _CHORES_EVERY and quiet_for > _QUIET_FOR_CHORES:
            self._chores_at = now
            self._do_chores()
        self._sync.follow(
            [p for p in self.session.projects if p is not self._loose], self._settings
        )
        self.publish()
        self._publish_changes()

    def publish(self) -> None:
        if self.editor.plugin and (new := status(self.session.project)) != self._published:
            self._published = new
            self.editor.notify("ctx/didChangeStatus", new)

    def save(self, wait: float) -> None:
        for project in self.session.projects:
            presence.announce(project, project.was_active)
            tracking.keep_open_files(project)
            if project.was_active:
                project.was_active = False
                if not presence.summonses(project):
                    branches.remember(project)
                maintenance.trim(project)
                if time.monotonic() - self._touched_at > _CHORES_EVERY:
                    self._touched_at = time.monotonic()
                    catalog.touch(project)
            journal.stage_counts(project)
            with suppress(StoreUnavailable):
                project.save(wait)
                if project.owes_scrub:
                    forgetting.scrub(project)
        with suppress(StoreUnavailable):
            self.session.globals.save(wait)

    def shut_down(self) -> None:
        """Saves everything. Can be repeated."""
        for project in self.session.projects:
            project.store.refresh(wait=0.2)
            self.session.private |= any(
                s.mode == modes.PRIVATE for s in presence.summonses(project)
            )
        self.save(wait=2)
        for buffer in self.session.buffers.values():
            buffers.settle(buffer)
        self.save(wait=2)

    def close(self) -> None:
        self.shut_down()
        for project in self.session.projects:
            self._leave(project)
        maintenance.back_up_if_due(self.session.globals, is_last_chance=True)
        self._heartbeat.stop()

    def _leave(self, project: Project) -> None:
        if record := project.store.table(WindowRecord).get(project.window_id):
            presence.withdraw(project, record)
        with suppress(StoreUnavailable):
            project.save(wait=2)
        maintenance.back_up_if_due(project.store, is_last_chance=True)
        project.store.close()

    def _open_loose_project(self) -> Project | None:
        return self.add_folder(uris.to_uri(uris.from_native(self.session.home / "no folder")))

    def _notice_git_init(self, project: Project) -> None:
        was = project.git.checkout
        if was.git_dir is None and (was.root / ".git" / "HEAD").exists():
            project.git.checkout = find_checkout(was.root)
            project_id(project.git.checkout, self.session.home)

    def _do_chores(self) -> None:
        self._heartbeat.start()
        for project in self.session.projects:
            values.sweep(project)
            with suppress(StoreUnavailable):
                if maintenance.is_due(project):
                    maintenance.tidy(project)
        for store in self.session.stores:
            maintenance.back_up_if_due(store)

    def _publish_changes(self) -> None:
        changed = {kind for store in self.session.stores for kind in store.changed}
        for store in self.session.stores:
            store.changed.clear()
        kinds = [kind_of(kind) for kind in _WATCHED if kind in changed]
        if kinds and self.editor.plugin:
            self.editor.notify("ctx/didChangeRecords", {"kinds": kinds})

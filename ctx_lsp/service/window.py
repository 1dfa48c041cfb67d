"""The life of a window: its folders, its clock, and its end."""

import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.records import File, Mark, Note, Task, Value, kind_of
from ctx_lsp.core.records import Window as WindowRecord
from ctx_lsp.core.trail import BackStack
from ctx_lsp.project import uris
from ctx_lsp.project.liveness import Heartbeat
from ctx_lsp.project.roots import find_checkout, project_id
from ctx_lsp.service import (
    branches,
    buffers,
    dispatch,
    forgetting,
    journal,
    maintenance,
    modes,
    presence,
    restoring,
    switching,
    tasks,
    tracking,
    values,
)
from ctx_lsp.service.background_sync import BackgroundSync
from ctx_lsp.service.editor import Editor
from ctx_lsp.service.project import Project
from ctx_lsp.service.session import Session, Step
from ctx_lsp.service.status import status
from ctx_lsp.service.wire import Status

TICK = 0.25  # seconds between looks at git, the configuration and the store
_SAVE_EVERY = 0.45
_CHORES_EVERY = 60
_QUIET_FOR_CHORES = 10
_JUST_LOOKED = 0.005
_CHECKOUT_DOUBT = 0.05
_WATCHED = (Mark, Task, Note, File)


class Window:
    def __init__(self, editor: Editor, folders: Sequence[str], settings: object) -> None:
        self.editor = editor
        self.session = Session(editor, editor.tell)
        self._settings = settings
        self._heartbeat = Heartbeat(self.session.home, self.session.id)
        self._heartbeat.start()
        self._sync = BackgroundSync(editor.tell)
        self._published: Status | None = None
        self._saved_at = self._chores_at = self._touched_at = time.monotonic()
        self._touched_at -= _CHORES_EVERY
        self._loose: Project | None = None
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
            tasks.copy_into(session.projects[0].store, session.projects[0].window_id, own)
            self._leave(project)
            session.back.keep(lambda step: step.project in session.projects)
            session.cursor = session.last_project = None
            for buffer in list(project.buffers.values()):
                buffers.reassign(buffer)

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
                    tasks.touch(project)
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

"""The executor: carries out a switch of task or mode, whoever decided on it."""

from msgspec.structs import replace

from ctx_lsp.core.errors import InvalidArgument
from ctx_lsp.core.places.trail import BackStack
from ctx_lsp.core.records import Erasure, Task
from ctx_lsp.core.switching import Suggestion, TaskDetector
from ctx_lsp.service.project import Project
from ctx_lsp.service.recording import journal, tracking
from ctx_lsp.service.screens import restoring
from ctx_lsp.service.session import Step
from ctx_lsp.service.tasks import branches, catalog, modes, presence
from ctx_lsp.service.wire import Reason

AUTO = "auto"
_REASONS: dict[str, Reason] = {"branch": "branch", "auto": "auto", "summons": "remote"}


def start(project: Project) -> None:
    project.store.refresh()
    project.started_blind = bool(project.store.read_failure)
    project.head_version, project.branch = project.git.head_version(), project.git.branch()
    project.erasures_seen.update(project.store.table(Erasure))
    project.task_id = branches.starting_task(project).id
    branches.remember(project)
    modes.update(project, trigger="")


def switch_task(
    project: Project, task: Task, trigger: str, grounds: Suggestion | None = None
) -> None:
    session = project.session
    if task.id == project.task_id:
        return
    if trigger != "summons":  # whoever sent it has logged it
        journal.log(project, "switch", "task", task.id, trigger, grounds)
    leaving = [file.path for file in project.files() if file.open]
    _enter(project, task)
    if session.editor:
        restoring.restore([project], _REASONS.get(trigger, "switch"), leaving=leaving)
    else:
        presence.summon(project, task=task.id)


def pick_mode(project: Project, name: str, trigger: str = "command") -> None:
    session, known = project.session, project.settings.modes
    if name != AUTO and name not in known:
        choices = ", ".join([*known, AUTO])
        raise InvalidArgument(f"`name`: there is no mode called {name!r}. Choose from {choices}.")
    task, picked = project.task, None if name == AUTO else name
    leaves_private = name != modes.PRIVATE and (session.private or not session.editor)
    session.private, session.has_picked_mode = name == modes.PRIVATE, True
    if not session.private:
        session.back.keep(lambda step: step.unrecorded is None)
        project.failed_modes.discard(name)
        if task and task.mode != picked:
            project.store.put(replace(task, mode=picked))
    for each in session.projects:
        for window in presence.ended_in_private(each) if leaves_private else ():
            each.store.delete(window)
        modes.update(each, trigger)
        # With no window to ask, this session's record makes the next one start in private.
        if session.editor or (not presence.summon(each, mode=name) and session.private):
            presence.announce(each)
    if session.cursor and not session.cursor.in_task:
        session.cursor.on_stop = False


def suggestion(project: Project) -> Suggestion | None:
    if not project.is_recording:
        return None
    found = project.task_detector.suggestion if project.settings.tasks.switching != "off" else None
    if found and found.task and catalog.find(project.store, found.task):
        return found
    return None if project.task and project.task.mode else project.mode_detector.suggestion


def accept(project: Project, found: Suggestion, trigger: str) -> None:
    if found.mode:
        pick_mode(project, found.mode, trigger)
    elif found.task:
        # The user is already at work in that task, so they stay on the line they are on.
        cursor, task = project.session.cursor, catalog.require(project, found.task)
        here = project.file(cursor.spot.target.path) if cursor and cursor.in_task else None
        if here:
            catalog.reopen(project, task.id, here)
        switch_task(project, task, trigger, found)


def dismiss(project: Project, found: Suggestion) -> None:
    _log_suggestion(project, "dismissal", found)
    if found.task:
        project.task_detector.dismiss(found.task)
    elif found.mode:
        project.mode_detector.dismiss(found.mode)


def act_on_activity(project: Project) -> None:
    found = suggestion(project)
    if found is None:
        return
    if found.task and project.settings.tasks.switching == "auto" and project.task_detector.certain:
        accept(project, found, "auto")
    elif (found.task or found.mode) != project.logged_suggestion:
        project.logged_suggestion = found.task or found.mode
        _log_suggestion(project, "suggestion", found)


def follow_others(project: Project) -> None:
    """Act on what git, the command line and other windows have done."""
    store = project.store
    if project.started_blind and not store.read_failure:
        _finish_start(project)
    if project.task is None and not store.read_failure:
        for orphan in catalog.contents(store, project.task_id):
            store.delete(orphan)
        _enter(project, branches.starting_task(project))
    follow_branch(project)
    for summons in presence.summonses(project):
        if project.session.is_after(summons.time / 1000):
            break
        store.drop(summons)
        if task := store.table(Task).get(summons.task or ""):
            switch_task(project, task, "summons")
        if summons.mode == AUTO or summons.mode in project.settings.modes:
            pick_mode(project, summons.mode)
    modes.update(project)


def follow_branch(project: Project) -> None:
    version = project.git.head_version()
    if version == project.head_version or project.session.is_after(project.git.head_moved_at()):
        return
    project.head_version, branch = version, project.git.branch()
    if branch is None:
        return  # still on the branch before, as far as tasks go
    is_same, project.branch = branch == project.branch, branch
    if not project.settings.tasks.follow_branch:
        return
    if is_same and project.git.branch_tag(branch) != "":
        return
    task = branches.task_for(project, branch, left=project.task)
    switch_task(project, task, "branch", Suggestion(1, [f"The branch changed to {branch}."]))


def _finish_start(project: Project) -> None:
    """Work done meanwhile stays in the task that the window guessed."""
    presence.inherit_private(project)
    project.started_blind = False
    if not (project.session.last_active or project.came_from):
        _enter(project, branches.starting_task(project))


def _enter(project: Project, task: Task) -> None:
    session = project.session
    journal.stage_counts(project)
    if task.archived:
        project.store.put(replace(task, archived=False))
    project.came_from, project.task_id = project.task_id, task.id
    project.entered.clear()
    project.task_detector, project.logged_suggestion = TaskDetector(), None
    project.offers_restore = False
    project.restored_unused.clear()
    branches.remember(project)
    catalog.touch(project)
    trail = [Step(project, stop.id) for stop in project.trail()]
    session.back.keep(lambda step: step.project is not project)
    if session.project is project:
        session.back = BackStack([*session.back.steps, *trail])
    else:  # the user is at work in another root
        session.back.prepend(trail)
    if cursor := session.cursor:
        cursor.on_stop &= cursor.spot.target.project is not project
        cursor.in_task = cursor.spot.target.project is not project and tracking.is_recorded(
            cursor.spot.target
        )
    modes.update(project, trigger="")
    if session.editor:
        presence.announce(project, is_active=True)


def _log_suggestion(project: Project, event: journal.Event, found: Suggestion) -> None:
    if found.task:
        journal.log(
            project, event, "task", catalog.require(project, found.task).id, "activity", found
        )
    elif found.mode:
        journal.log(project, event, "mode", found.mode, "signal", found)

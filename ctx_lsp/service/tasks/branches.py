"""Which task belongs to a branch."""

from contextlib import suppress

from msgspec.structs import replace

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.records import PROJECT, Start, Task, natural_id
from ctx_lsp.core.secrets import blank
from ctx_lsp.service.project import Project
from ctx_lsp.service.tasks import catalog

DEFAULT_TASK = "default"


def starting_task(project: Project) -> Task:
    """Creates it if need be."""
    last = _task_at(project, _checkout_id(project))
    if project.branch and project.settings.tasks.follow_branch:
        return task_for(project, project.branch, left=last)
    name = project.branch or DEFAULT_TASK
    return last or _named(project, name, None)


def remember(project: Project) -> None:
    """The active task is now the one last used here."""
    ids = [_checkout_id(project)]
    if project.branch and project.settings.tasks.follow_branch:
        ids.append(_branch_id(project.branch))
    for id in ids:
        start = project.store.table(Start).get(id)
        if (start is None and not project.store.read_failure) or (
            start and start.task != project.task_id
        ):
            project.store.put(
                Start(id=id, task=project.task_id, tagged=bool(start and start.tagged))
            )


def task_for(project: Project, branch: str, left: Task | None) -> Task:
    id = _branch_id(branch)
    known = _task_at(project, id)
    if known and project.git.branch_tag(branch) in (id, None):
        return known
    if not project.store.read_failure:
        with suppress(StoreUnavailable):
            project.save(wait=3)
            # In one transaction, since every window in this checkout is about to do the same.
            return project.store.atomically(lambda: _adopt(project, branch, left), wait=3)
    return known or _named(project, branch, left)


def _adopt(project: Project, branch: str, left: Task | None) -> Task:
    store, id, safe = project.store, _branch_id(branch), blank(branch)
    start, task, tag = (
        store.table(Start).get(id),
        _task_at(project, id),
        project.git.branch_tag(branch),
    )
    if start and start.tagged and tag == "":  # a new branch, with a deleted one's name
        task = None
        if old := catalog.find(store, safe):
            names = (other.name for other in store.table(Task).values())
            name = catalog.unused_name(f"{safe} (old)", names, first=f"{safe} (old)")
            store.put(replace(old, name=name, archived=True))
            left = None if left and left.id == old.id else left
    elif task is None and not catalog.find(store, safe):
        task = _inherited(project, tag, left)
        task = task and store.put(replace(task, name=safe))
    task = task or _named(project, branch, left)
    tagged = tag == id or (tag is not None and project.git.tag_branch(branch, id))
    store.put(Start(id=id, task=task.id, tagged=tagged))
    return task


def _inherited(project: Project, tag: str | None, left: Task | None) -> Task | None:
    """The task of a branch that was renamed, or of the folder before `git init`."""
    former = _task_at(project, tag) if tag else None
    if former and _branch_id(former.name) == tag and project.git.branch_tag(former.name) == "":
        return former
    had_branches = any(id != _checkout_id(project) for id in project.store.table(Start))
    return left if left and left.name == DEFAULT_TASK and not had_branches else None


def _named(project: Project, name: str, like: Task | None) -> Task:
    name = blank(name)
    if task := catalog.find(project.store, name):
        return task
    if like:
        return catalog.copy(project, like, name, for_branch=True)
    return catalog.create(project.store, name, project.session.now())


def _task_at(project: Project, id: str) -> Task | None:
    start = project.store.table(Start).get(id)
    return project.store.table(Task).get(start.task) if start else None


def _branch_id(branch: str) -> str:
    return natural_id(Start, PROJECT, f"branch {branch}")


def _checkout_id(project: Project) -> str:
    return natural_id(Start, PROJECT, f"checkout {project.git.checkout.key}")

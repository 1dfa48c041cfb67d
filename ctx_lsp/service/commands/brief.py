from typing import Literal

from ctx_lsp.service.project import Project
from ctx_lsp.service.registry import Arguments, command
from ctx_lsp.service.session import Session
from ctx_lsp.service.wire import Count, Message


class Wanted(Arguments, frozen=True, kw_only=True):
    budget: Count | None = None
    format: Literal["markdown", "json"] = "markdown"


class Brief(Message, frozen=True):
    text: str
    tokens: int


@command("ctx.brief")
async def brief(session: Session, project: Project, arguments: Wanted) -> Brief:
    """Where was I? The project, the task and the moment, within `budget` tokens. Pinned notes are
    always there word for word."""
    from ctx_lsp.core.brief.fitting import fit
    from ctx_lsp.core.brief.tokens import estimate
    from ctx_lsp.service.assistants.briefing import gather, look_up_places
    from ctx_lsp.service.assistants.summarizer import has_new_answers

    budget = arguments.budget or project.settings.brief.budget
    if session.editor:
        await look_up_places(project, budget)
    content = gather(session, project, budget)
    if await has_new_answers(project):
        content = gather(session, project, budget)
    text = fit(content, budget, arguments.format)
    return Brief(text, estimate(text))

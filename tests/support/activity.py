"""Tasks as ranking and switching see them, kept in memory."""

from collections import defaultdict
from copy import deepcopy
from dataclasses import dataclass, field

from ctx_lsp.core.activity import DAY, SECOND
from ctx_lsp.core.ranking import likely_next
from ctx_lsp.core.switching import TaskDetector
from ctx_lsp.core.switching.migrator import LEAD_TO_SUGGEST


@dataclass
class Stop:
    path: str
    time: float
    edited: bool = False


@dataclass
class Use:
    path: str
    first: float
    time: float = 0
    visits: int = 0
    edits: int = 0
    open: bool = True


@dataclass
class Window:
    """Records visits and feeds a task detector, in the order that the service does."""

    task: str = "main"
    path: str | None = None
    now: float = 1000 * DAY
    files: dict = field(default_factory=lambda: defaultdict(dict))
    trails: dict = field(default_factory=lambda: defaultdict(list))
    lead: float = LEAD_TO_SUGGEST

    def __post_init__(self):
        self.detector = TaskDetector(self.lead)

    def switch(self, task, copy=False):
        if copy:
            self.files[task] = deepcopy(self.files[self.task])
        self.task, self.path, self.detector = task, None, TaskDetector(self.lead)

    def visit(self, path, edited=False, time=None):
        self.now = self.now + 10 * SECOND if time is None else time
        entered = path != self.path
        if entered:
            self.detector.enter(path, self.task, self.files)
        if edited:
            self.detector.edit(path)
        use = self.files[self.task].setdefault(path, Use(path, self.now))
        self.path = path
        use.time = self.now
        use.visits += entered
        use.edits += edited
        self.trails[self.task].append(Stop(path, self.now, edited))

    def walk(self, paths):
        """Visits each path (`*` after it: with an edit), and returns each step's suggested task."""
        suggested = []
        for path in paths.split():
            self.visit(path.rstrip("*"), path.endswith("*"))
            suggested.append(self.suggested)
        return suggested

    @property
    def suggested(self):
        return self.detector.suggestion and self.detector.suggestion.task

    def likely(self):
        trail = self.trails[self.task][-1000:]
        return likely_next(self.path, self.files[self.task], trail, self.now)

"""What a brief says, in its three layers. These shapes are also its JSON. Lines count from 1."""

from msgspec import Struct


class Part(Struct, frozen=True, omit_defaults=True, rename="camel"):
    pass


class BriefPlace(Part, frozen=True):
    path: str
    line: int
    symbol: str | None = None
    preview: str | None = None
    status: str = "exact"
    edited: bool = False
    name: str | None = None  # of a mark


class Remark(Part, frozen=True):
    text: str
    place: BriefPlace | None = None
    owner: str | None = None  # the teammate who shared it


class Setting(Part, frozen=True):
    key: str
    json: str
    scope: str


class Touched(Part, frozen=True):
    path: str
    symbols: tuple[str, ...] = ()


class Stretch(Part, frozen=True):
    when: str
    summary: str


class Selection(Part, frozen=True):
    first_line: int
    last_line: int
    text: str


class ProjectFacts(Part, frozen=True):
    name: str | None = None
    branch: str | None = None
    values: tuple[Setting, ...] = ()


class Work(Part, frozen=True):
    name: str | None = None
    mode: str | None = None
    constraints: tuple[Remark, ...] = ()
    notes: tuple[Remark, ...] = ()  # newest first
    values: tuple[Setting, ...] = ()
    marks: tuple[BriefPlace, ...] = ()
    edited: tuple[Touched, ...] = ()  # this and `read`: what matters most comes first
    read: tuple[str, ...] = ()
    earlier: tuple[Stretch, ...] = ()  # newest first


class Moment(Part, frozen=True):
    last_active: str | None = None
    place: BriefPlace | None = None
    selection: Selection | None = None
    stops: tuple[BriefPlace, ...] = ()  # newest first, without the one at `place`


class Content(Part, frozen=True):
    notice: str | None = None
    project: ProjectFacts = ProjectFacts()
    task: Work = Work()
    moment: Moment = Moment()
    totals: dict[str, int] = {}  # how long each list is that was cut short

"""What is left of records that went, so that no window or machine brings them back."""

from collections import defaultdict
from collections.abc import Iterable

from ctx_lsp.core.records.base import Record, ids_with_folders, kind
from ctx_lsp.core.records.local import Start, Window
from ctx_lsp.core.records.screens import Snapshot
from ctx_lsp.core.records.tasks import Task


@kind()
class Deleted(Record, frozen=True, kw_only=True, tag="deleted"):
    erased: bool = False  # an Erasure also keeps it away, so this need not stay for ever
    into: str | None = None  # the task or snapshot that takes over what this one was parent of
    stays: bool = False  # on this machine, as what it deletes did


@kind()
class Erasure(Record, frozen=True, kw_only=True, tag="erasure"):
    """Deletes older records that match, wherever they turn up. With no field set, all of them."""

    file: str | None = None  # the `stable_id` of a file's or a folder's path
    task: str | None = None
    task_born: int | None = None  # tells that task from a later one with its id
    since: float | None = None
    until: float | None = None

    def covers(self, record: Record) -> bool:
        if record.born >= self.born or isinstance(record, Deleted | Erasure | Window):
            return False
        if self.file is not None:
            return self.file in record.file_ids()
        if self.task is not None:
            return self.task in record.task_ids()
        if self.since is not None:
            is_within = self.since <= record.time <= (self.until or record.time)
            return is_within and not isinstance(record, Task | Snapshot | Start)
        return True


class Erasures:
    """Those among `records`, indexed: a project collects many, and every record is asked."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.all = [record for record in records if isinstance(record, Erasure)]
        self._by_subject: dict[str | None, list[Erasure]] = defaultdict(list)
        for erasure in self.all:
            self._by_subject[erasure.file or erasure.task].append(erasure)

    def covering(self, record: Record) -> Erasure | None:
        """The latest one that covers `record`."""
        if not self.all:
            return None
        subjects = {None, *record.task_ids(), *record.file_ids()}
        near = (erasure for key in subjects for erasure in self._by_subject.get(key, ()))
        return max((e for e in near if e.covers(record)), key=lambda e: e.born, default=None)

    def cover(self, record: Record) -> bool:
        return self.covering(record) is not None

    def cover_file(self, path: str) -> bool:
        return not self._by_subject.keys().isdisjoint(ids_with_folders(path))

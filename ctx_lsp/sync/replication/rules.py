"""Which of many records count. Every machine applies the same rules, in any order."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

from ctx_lsp.core.records import (
    PROJECT,
    Erasure,
    Record,
    Stop,
    Task,
    Used,
    file_ids,
    ids_with_folders,
)


def winners(records: Iterable[Record]) -> dict[str, Record]:
    best: dict[str, Record] = {}
    for record in records:
        if record.id not in best or record.rank > best[record.id].rank:
            best[record.id] = record
    return best


class Erasures:
    """Those among `records`, indexed: a project collects many, and every record is asked."""

    def __init__(self, records: Iterable[Record]) -> None:
        self.all = [record for record in records if isinstance(record, Erasure)]
        self._by_subject: dict[str | None, list[Erasure]] = defaultdict(list)
        for erasure in self.all:
            self._by_subject[erasure.file or erasure.task].append(erasure)

    def cover(self, record: Record) -> bool:
        if not self.all:
            return False
        mentions = (getattr(record, field, None) for field in ("task", "source", "target"))
        subjects = {None, record.id, record.parent, *file_ids(record), *mentions}
        return any(e.covers(record) for key in subjects for e in self._by_subject.get(key, ()))

    def cover_file(self, path: str) -> bool:
        return not self._by_subject.keys().isdisjoint(ids_with_folders(path))


def beyond_cap(records: Iterable[Record], max_stops: int) -> set[str]:
    """The ids of stops that have fallen off their trail. They go without a deletion."""
    trails: dict[str, list[Record]] = defaultdict(list)
    for record in records:
        if isinstance(record, Stop):
            trails[record.parent].append(record)
    too_long = (trail for trail in trails.values() if len(trail) > max_stops)
    by_age = (sorted(trail, key=lambda stop: (stop.born, stop.id)) for trail in too_long)
    return {stop.id for trail in by_age for stop in trail[:-max_stops]}


def task_of(record: Record, records: Mapping[str, Record]) -> str:
    """The id of the task that `record` is part of, or PROJECT."""
    if isinstance(record, Task):
        return record.id
    if isinstance(record, Used):
        return record.task
    parent = records.get(record.parent)
    return parent.parent if parent and parent.parent != PROJECT else record.parent

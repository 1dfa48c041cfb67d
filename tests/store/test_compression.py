"""Shelves and primers save room, and change nothing that can be read."""

import random
import sqlite3
from contextlib import ExitStack, closing
from functools import partial

import pytest
from msgspec.structs import replace

from ctx_lsp.core.places.patches import Patch
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import Anchor, Edit, Erasure, File, Record, Stop, View, stable_id
from ctx_lsp.store import recovery, rows, upkeep
from ctx_lsp.store.file_reader import FileReader
from ctx_lsp.store.rows import KeptText
from ctx_lsp.store.store import Store
from tests.support.workspace import code

TASKS, PATHS = ("one", "two", "three"), ("a.py", "lib/b.py", "lib/c.py", "lib.py")
TEXTS = [Text.of(f"line = {number}\n") for number in range(30)]


@pytest.fixture
def open_store(tmp_path):
    with ExitStack() as stack:
        yield lambda name="store": stack.enter_context(
            closing(Store(tmp_path / f"{name}.sqlite", lambda _: None, wall=lambda: 2e9))
        )


def query(store, sql):
    with closing(sqlite3.connect(store.database.path)) as database, database:
        return database.execute(sql).fetchall()


def stop(id, text=TEXTS[0], path="a.py", task="one"):
    return Stop(id=id, parent=task, path=path, anchor=Anchor(text.id, 0, 0, text.digest(0)))


def step(store, chance, number):
    kind, task = chance.choice((Stop, File, Edit)), chance.choice(TASKS)
    path, text = chance.choice(PATHS), chance.choice(TEXTS)
    known = sorted(store.table(kind, task).values(), key=lambda record: record.id)
    old = chance.choice(known) if known else None
    action = chance.choice([*["add"] * 6, "update", "delete", "drop", "merge", "late", "erase"])
    if action == "add" or not old:
        new = stop(str(number), text, path, task)
        place = {"view": View(new.anchor)} if kind is File else {"anchor": new.anchor}
        store.put_text(KeptText(text, None))
        store.put(kind(id=new.id, parent=task, path=path, **place))
    elif action == "update":
        store.put(replace(old, path=path))
    elif action in ("merge", "late"):
        stamp = old.stamp + (1 if action == "merge" else -1)
        assert store.merge([replace(old, time=number, stamp=stamp)]) == (action == "merge")
    elif action == "erase":
        store.put(Erasure(id=str(number), file=stable_id(path)))
    else:
        getattr(store, action)(old)
    store.save()


def readings(store):
    def plain(records):
        return sorted((replace(record, writer="") for record in records), key=lambda r: r.id)

    use, reader = partial(store.database.use, wait=1), FileReader()
    some = [text.digest(0) for text in TEXTS[::2]]
    return {
        "by id": plain(filter(None, (store.get(Record, str(id)) for id in range(100)))),
        "all": plain(store.everything(Record)),
        "stops": plain(store.everything(Stop)),
        "tables": [plain(store.table(File, task).values()) for task in TASKS],
        "under": [plain(store.under(path)) for path in (*PATHS, "lib")],
        "paths": store.paths(),
        "whole texts": {id for id, _ in use(rows.whole_texts)},
        "texts": query(store, "SELECT id FROM texts ORDER BY id"),
        "searched": [
            plain(use(partial(reader.read, path=path, digests=digests)))
            for path in PATHS
            for digests in (None, some)
        ],
    }


@pytest.mark.parametrize("seed", range(3))
def test_a_store_with_shelves_reads_like_one_without(open_store, seed):
    found = {}
    for name in ("plain", "shelved"):
        store, chance, found[name] = open_store(name), random.Random(seed), []
        for number in range(100):
            step(store, chance, number)
            if name == "shelved" and number % 3 == 0:
                upkeep.shelve(store, TASKS[number % 2 :])
            if number % 20 == 19:
                upkeep.collect_garbage(store)
                found[name].append(readings(open_store(name)))
    assert found["plain"] == found["shelved"]
    assert query(store, "SELECT 1 FROM shelves")


def test_a_window_hears_of_records_that_were_shelved_before_it_looked(open_store):
    one, other = open_store(), open_store()
    one.put(stop("early"))
    one.save()
    other.refresh()
    assert set(other.table(Stop, "one")) == {"early"}
    one.put(stop("late"))
    upkeep.shelve(one, TASKS)
    other.refresh()
    assert set(other.table(Stop, "one")) == {"early", "late"}


def test_an_update_loses_to_a_later_one_on_a_shelf(open_store):
    one, other = open_store(), open_store()
    old = one.put(stop("id"))
    one.put(replace(old, edited=True))
    upkeep.shelve(one, TASKS)
    other.refresh()
    other.refine(old)
    other.save()
    assert other.get(Stop, "id").edited


@pytest.mark.parametrize("is_backed_up", [True, False])
def test_a_damaged_shelf_costs_at_most_itself(open_store, is_backed_up):
    store = open_store()
    for task in TASKS:
        store.put(stop(task, task=task))
    upkeep.shelve(store, TASKS)
    if is_backed_up:
        upkeep.back_up(store)
    query(store, "UPDATE shelves SET body = substr(body, 1, 20) WHERE parent = 'one'")
    found = {record.id for record in open_store().everything(Stop)}
    assert found == set(TASKS[not is_backed_up :])
    assert recovery.damaged_copies(store.database.path)


def test_shelving_a_large_store_gives_the_room_back(open_store):
    store = open_store()
    for number in range(6000):
        store.put(stop(stable_id(str(number)), TEXTS[number % 30], PATHS[number % 4]))
    store.save()
    before = store.database.path.stat().st_size
    upkeep.shelve(store, TASKS)
    upkeep.collect_garbage(store)
    assert store.database.path.stat().st_size < before / 5


def keep_version(store, path, number):
    base = Text.of(source := code("a", 1000))
    text = Text.of(source.replace(f"a_{number} =", f"new_{number} ="))
    kept = KeptText(text.outline(), "commit", patch=Patch.between("blob", base, text), path=path)
    store.put_text(kept)
    store.put(stop(f"{path} {number}", text, path))
    store.save()
    return kept


def test_versions_of_a_file_share_their_hashes(open_store):
    store = open_store()
    for kept in [keep_version(store, "a.py", number) for number in range(10)]:
        read = open_store().text(kept.text.id)
        assert (read.text.lines, read.text.sketches) == (kept.text.lines, kept.text.sketches)
        assert (read.commit, read.patch) == ("commit", kept.patch)
    sizes = "SELECT sum(length(body)) FROM (SELECT body FROM texts UNION SELECT body FROM primers)"
    assert query(store, sizes)[0][0] < 2 * 8 * 1000


def test_a_forgotten_files_hashes_go_although_its_twin_stays(open_store):
    store = open_store()
    keep_version(store, "a.py", 1)
    (ours,) = query(store, "SELECT id FROM primers")
    twin = keep_version(store, "twin.py", 2)
    store.put(Erasure(id="erasure", file=stable_id("a.py")))
    store.save()
    assert ours not in query(store, "SELECT id FROM primers")
    assert store.text(twin.text.id).text.lines == twin.text.lines

"""The store by itself. Each Store object stands for one process's view of the same file."""

import os
import sqlite3
from contextlib import closing, contextmanager
from itertools import permutations

import pytest
from msgspec.structs import replace

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.core.places.text import Text
from ctx_lsp.core.records import Anchor, Deleted, Erasure, Mark, Note, Record, stable_id
from ctx_lsp.store import database
from ctx_lsp.store.rows import KeptText
from ctx_lsp.store.store import Store

SOURCE = Text.of("first = 1\nsecond = 2\n")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "data" / "store.sqlite"


@pytest.fixture
def open_store(path):
    opened = []

    def open_store(path=path, **options):
        opened.append(Store(path, lambda _: None, **options))
        return opened[-1]

    yield open_store
    for store in opened:
        store.close()


@pytest.fixture
def one(open_store):
    return open_store()


@pytest.fixture
def other(open_store):
    return open_store()


@pytest.fixture
def on_disk(open_store):
    """The texts of the notes, as a process that starts now finds them."""
    return lambda: sorted(note.text for note in open_store().everything(Note))


def note(text, id=None, **fields):
    return Note(id=id or text, text=text, **fields)


def mark(text):
    return Mark(id="mark", name="m", path="a.py", anchor=Anchor(text.id, 0, 0, ""))


def saved(store, record):
    record = store.put(record)
    store.save()
    return record


def listed(store, *parent):
    return sorted(note.text for note in store.table(Note, *parent).values())


@contextmanager
def locked(path):
    with closing(sqlite3.connect(path, isolation_level=None)) as database:
        database.execute("BEGIN IMMEDIATE")
        yield


class TestRanks:
    def test_an_update_keeps_born_and_a_new_record_renews_it(self, one):
        first = one.put(note("first", "n"))
        update = one.put(replace(first, text="update"))
        new = one.put(note("new", "n"))
        assert first.born == update.born < new.born
        assert first.rank < update.rank < new.rank

    def test_a_process_with_a_slow_clock_outranks_what_it_has_seen(self, open_store, on_disk):
        ahead, behind = open_store(wall=lambda: 2000), open_store(wall=lambda: 1000)
        first = saved(ahead, note("first", "n"))
        behind.refresh()
        saved(behind, replace(first, text="second"))
        assert on_disk() == ["second"]

    @pytest.mark.parametrize("late_saves_first", [False, True])
    def test_the_later_change_wins_whoever_saves_first(self, open_store, on_disk, late_saves_first):
        early, late = open_store(wall=lambda: 1000), open_store(wall=lambda: 2000)
        first = saved(early, note("first", "n"))
        early.put(replace(first, text="early"))
        late.put(replace(first, text="late"))
        for store in (late, early) if late_saves_first else (early, late):
            store.save()
        early.refresh()
        assert on_disk() == listed(early) == listed(late) == ["late"]

    def test_an_outranked_row_is_not_written_by_a_process_that_never_held_it(
        self, one, other, on_disk
    ):
        """Nothing in its memory can stop this: only the guard in SQL does."""
        first = saved(one, note("first", "n"))
        saved(one, replace(first, text="second"))
        other.refresh()
        other.refine(replace(first, pinned=True))
        other.save()
        assert on_disk() == ["second"]

    def test_a_refinement_is_written_at_the_same_rank(self, one, other):
        first = saved(one, note("first"))
        one.refine(refined := replace(first, pinned=True))
        one.save()
        assert other.get(Note, "first") == refined

    def test_an_old_copy_loses_to_any_change(self, one, other, on_disk):
        first = saved(one, note("first", "n"))
        one.put(replace(first, text="changed"))
        other.put_as_old(replace(first, text="copy"))
        other.save()
        one.save()
        assert on_disk() == ["changed"]

    def test_merging_ends_the_same_in_any_order_and_counts_only_news(self, open_store, tmp_path):
        versions = [
            note("late update", "n", born=1, stamp=9, writer="z"),
            note("made again", "n", born=5, stamp=5, writer="a"),
            note("tie, by writer", "n", born=5, stamp=5, writer="b"),
        ]
        for number, order in enumerate(permutations(versions)):
            store = open_store(tmp_path / f"{number}.sqlite")
            assert store.merge(order[:1]) == 1
            store.merge(order[1:])
            assert store.everything(Note) == versions[-1:]
            assert store.merge(order) == 0


class TestDeletions:
    @pytest.mark.parametrize("has_heard", [False, True])
    def test_a_late_update_brings_nothing_back(self, one, other, on_disk, has_heard):
        first = saved(one, note("first"))
        assert listed(other) == ["first"]
        one.delete(first)
        one.save()
        if has_heard:
            other.refresh()
        saved(other, replace(first, text="late"))
        assert on_disk() == listed(other) == []

    def test_an_update_from_another_machine_brings_nothing_back(self, one, on_disk):
        first = saved(one, note("first"))
        one.delete(first)
        assert one.merge([replace(first, stamp=2**60)]) == 0
        assert on_disk() == listed(one) == []

    def test_the_id_can_be_used_again(self, one, on_disk):
        one.delete(saved(one, note("first", "n")))
        one.save()
        saved(one, note("again", "n"))
        assert on_disk() == ["again"]

    def test_a_deletion_is_there_to_be_synced_and_a_drop_is_not(self, one):
        deleted, dropped = saved(one, note("deleted")), saved(one, note("dropped"))
        one.delete(deleted)
        one.drop(dropped)
        assert (listed(one), one.get(Note, "dropped")) == ([], None)
        assert [(type(each), each.id) for each in one.everything(Record)] == [(Deleted, "deleted")]


class TestErasures:
    @pytest.mark.parametrize(
        ("scope", "left"),
        [
            ({}, []),
            ({"file": stable_id("src/a.py")}, ["in a task", "of a neighbour"]),
            ({"file": stable_id("src")}, ["in a task", "of a neighbour"]),
            ({"task": "task"}, ["of a file", "of a neighbour"]),
            ({"since": 15, "until": 25}, ["in a task", "of a file"]),
        ],
    )
    def test_one_covers_its_scope_also_in_tables_never_read(self, one, other, on_disk, scope, left):
        one.put(note("of a file", path="src/a.py", time=10))
        one.put(note("of a neighbour", path="src2/a.py", time=20))
        saved(one, note("in a task", parent="task", time=30))
        other.refresh()
        saved(other, Erasure(id="erasure", **scope))
        one.refresh()
        assert on_disk() == sorted(listed(one) + listed(one, "task")) == left

    def test_it_covers_what_another_process_has_not_saved_yet(self, open_store, on_disk):
        early, late = open_store(wall=lambda: 1000), open_store(wall=lambda: 2000)
        early.put(note("unsaved"))
        saved(late, Erasure(id="erasure"))
        early.save()
        assert on_disk() == listed(early) == []

    def test_it_covers_old_records_that_turn_up_later_and_spares_new_ones(self, one, on_disk):
        saved(one, Erasure(id="erasure"))
        one.merge([note("old", born=1, stamp=2**60)])
        saved(one, note("new"))
        assert on_disk() == listed(one) == ["new"]


class TestChangeFeed:
    def test_a_table_follows_another_process_on_refresh(self, one, other):
        changed, deleted = one.put(note("first")), saved(one, note("deleted"))
        other.refresh()
        assert listed(other) == ["deleted", "first"]
        other.take_changed()
        one.put(replace(changed, text="changed"))
        one.delete(deleted)
        saved(one, note("added"))
        assert listed(other) == ["deleted", "first"]
        other.refresh()
        assert listed(other) == ["added", "changed"]
        assert Note in other.take_changed()
        other.refresh()
        assert not other.take_changed()

    def test_processes_keep_each_others_records(self, one, other, on_disk):
        one.put(note("mine"))
        saved(other, note("yours"))
        one.save()
        assert on_disk() == listed(one) == ["mine", "yours"]

    def test_reading_from_a_point_gives_only_what_changed_since(self, one):
        saved(one, note("before"))
        point = one.seq
        after = saved(one, note("after"))
        assert one.everything(Note, point) == one.everything(Record, point) == [after]

    def test_reading_makes_no_file(self, one, path):
        one.refresh()
        assert (listed(one), one.get(Note, "n"), path.exists()) == ([], None, False)


class TestTransactions:
    def test_a_change_sees_the_latest_records(self, one, other, on_disk):
        first = saved(one, note("a", "n"))
        saved(other, replace(other.get(Note, first.id), text="ab"))

        def append():
            held = one.table(Note)["n"]
            return one.put(replace(held, text=held.text + "c"))

        assert one.atomically(append).text == "abc"
        assert on_disk() == ["abc"]

    @pytest.mark.parametrize("action", ["put", "update", "delete", "drop"])
    def test_a_change_that_fails_is_taken_back(self, one, on_disk, action):
        first = saved(one, note("saved"))
        one.put(note("waiting"))

        def change():
            record = {"put": note("new"), "update": replace(first, text="new")}.get(action, first)
            getattr(one, "put" if action == "update" else action)(record)
            raise ValueError("no")

        with pytest.raises(ValueError, match="no"):
            one.atomically(change)
        one.save()
        assert on_disk() == listed(one) == ["saved", "waiting"]

    def test_changes_outlast_a_locked_store(self, one, path, on_disk):
        saved(one, note("before"))
        one.put(note("during"))
        with locked(path), pytest.raises(StoreUnavailable):
            one.save(wait=0)
        assert listed(one) == ["before", "during"]
        one.save()
        assert on_disk() == ["before", "during"]


class TestTexts:
    def test_one_is_saved_only_with_a_record_that_needs_it(self, one, other):
        unneeded = Text.of("unneeded\n")
        one.put_text(KeptText(SOURCE, "commit"))
        one.put_text(KeptText(unneeded, None))
        saved(one, mark(SOURCE))
        kept = other.text(SOURCE.id)
        assert (list(kept.text.lines), kept.commit) == (list(SOURCE.lines), "commit")
        assert other.text(unneeded.id) is None

    def test_one_goes_when_its_records_are_erased(self, one, other):
        one.put_text(KeptText(SOURCE, None))
        saved(one, mark(SOURCE))
        assert other.has_text(SOURCE.id)
        saved(one, Erasure(id="erasure", file=stable_id("a.py")))
        assert other.text(SOURCE.id) is None

    @pytest.mark.parametrize("is_erased", [False, True])
    def test_one_that_comes_late_is_kept_unless_its_record_has_gone(self, one, other, is_erased):
        since = one.seq
        saved(one, mark(SOURCE))
        if is_erased:
            saved(one, Erasure(id="erasure"))
        one.put_text(KeptText(SOURCE, None), since)
        one.save()
        assert other.has_text(SOURCE.id) != is_erased


def test_where_an_open_file_cannot_be_renamed_an_idle_process_lets_a_recovery_happen(
    one, other, path, on_disk, monkeypatch
):
    def replace_as_on_windows(source, target, replace=os.replace):
        if source == path and (one.database._connection or next(refusals, False)):
            raise PermissionError(13, "in use")
        replace(source, target)

    refusals = iter([True, True])  # a third process is reading
    monkeypatch.setattr(database, "_STAYS_OPEN", False)
    monkeypatch.setattr(os, "replace", replace_as_on_windows)
    one.put(note("remembered"))
    one.save()
    path.write_bytes(b"damaged " * 500)
    other.put(note("new"))
    other.save()
    one.refresh()
    one.save()
    assert on_disk() == ["new", "remembered"]

"""Tasks that machines made, renamed and removed without knowing of each other."""

import time

import pytest

from tests.support.machines import sync_all


def note(machine, text):
    machine.do("ctx.note.add", text=text)


def test_tasks_of_one_name_are_one_task(laptop, desktop):
    for each, text in ((laptop, "one"), (desktop, "two")):
        each.switch("fix")
        note(each, text)
    sync_all(laptop, desktop)
    assert laptop.tasks() == desktop.tasks() == ["fix", "main"]
    assert laptop.notes() == desktop.notes() == ["one", "two"]


@pytest.mark.parametrize("joins_first", [False, True])
def test_a_fresh_machine_undoes_neither_a_rename_nor_a_mode(laptop, desktop, joins_first):
    laptop.sync()
    if joins_first:
        desktop.sync()
    laptop.do("ctx.task.rename", to="release")
    laptop.do("ctx.mode.switch", name="debug")
    note(desktop, "fresh")
    sync_all(laptop, desktop)
    for each in (laptop, desktop):
        status = each.do("ctx.status")
        assert (status["task"], status["mode"], each.notes()) == ("release", "debug", ["fresh"])
    desktop.do("ctx.task.rename", to="main")
    desktop.do("ctx.mode.switch", name="auto")
    sync_all(desktop, laptop)
    assert (laptop.tasks(), laptop.do("ctx.status")["mode"]) == (["main"], "code")


def test_the_last_cursor_wins_in_a_file_that_both_opened_by_themselves(laptop, desktop):
    here, there = laptop.editor(), desktop.editor()
    for editor, line in ((here, 10), (there, 40), (here, 70)):
        editor.move("a.py", line)
        editor.run("ctx.snapshot.save")  # a command's reply means that all is saved
    sync_all(desktop, laptop)
    assert there.go("ctx.restore") == ("a.py", 70)


def test_a_fresh_task_joins_its_namesake_and_not_the_one_that_had_its_name(laptop, desktop):
    laptop.mark("1", line=1)
    laptop.do("ctx.task.rename", to="old")
    laptop.switch("main")
    note(laptop, "laptop's")
    desktop.mark("1", line=2)
    sync_all(laptop, desktop)
    for each in (laptop, desktop):
        assert each.tasks() == ["main", "old"]
        assert (each.notes(), each.marks()) == (["laptop's"], {"1": ("a.py", 2)})
        each.switch("old")
        assert (each.notes(), each.marks()) == ([], {"1": ("a.py", 1)})


@pytest.mark.parametrize("name", ["fix", "another"])  # either id may be the one that stays
def test_namesakes_fold_and_late_work_follows(laptop, desktop, machine, name):
    offline = machine()
    laptop.switch(name)
    laptop.switch("draft")
    laptop.mark("1", line=1)
    laptop.do("ctx.task.remove", name=name)
    sync_all(laptop, desktop, offline)
    laptop.do("ctx.task.rename", to=name)
    laptop.do("ctx.snapshot.save", name="saved")
    desktop.switch(name)
    desktop.mark("2", line=2)
    sync_all(laptop, desktop)
    offline.switch("draft")
    note(offline, "late")
    sync_all(offline, laptop, desktop)
    for each in (laptop, desktop, offline):
        assert each.tasks() == sorted([name, "main"])
        assert (set(each.marks()), each.notes()) == ({"1", "2"}, ["late"])
        assert [saved["name"] for saved in each.do("ctx.snapshot.list")] == ["saved"]


@pytest.mark.parametrize("had_joined", [False, True])
def test_an_old_removal_spares_a_task_that_it_never_saw(laptop, desktop, monkeypatch, had_joined):
    if had_joined:
        desktop.sync()
    laptop.switch("fix")
    note(laptop, "removed")
    laptop.sync()
    laptop.switch("main")
    laptop.do("ctx.task.remove", name="fix")
    laptop.sync()
    real = time.time
    monkeypatch.setattr(time, "time", lambda: real() - 3 * 3600)
    desktop.switch("fix")
    note(desktop, "first")
    note(desktop, "second")
    sync_all(desktop, laptop)
    laptop.switch("fix")
    assert laptop.notes() == desktop.notes() == ["first", "second"]


def test_forgetting_all_spares_a_machine_that_had_not_joined(laptop, desktop):
    desktop.mark("a year's work", "a.py")
    desktop.mark("in a forgotten file", "b.py")
    laptop.do("ctx.forget", all=True)
    laptop.do("ctx.forget", uri=laptop.uri("b.py"))
    sync_all(laptop, desktop)
    assert set(laptop.marks()) == set(desktop.marks()) == {"a year's work"}


def test_a_removal_leaves_the_work_done_meanwhile_in_the_trash(laptop, desktop):
    laptop.switch("fix")
    laptop.switch("main")
    sync_all(laptop, desktop)
    laptop.do("ctx.task.remove", name="fix")
    desktop.switch("fix")
    note(desktop, "too late")
    sync_all(laptop, desktop)
    assert laptop.tasks() == desktop.tasks() == ["main"]
    desktop.do("ctx.trash.restore")
    sync_all(desktop, laptop)
    laptop.switch("fix")
    assert laptop.notes() == ["too late"]


def test_work_done_after_everything_was_forgotten_stays(laptop, desktop):
    desktop.switch("fix")
    note(desktop, "before")
    sync_all(desktop, laptop)
    laptop.do("ctx.forget", all=True)
    note(desktop, "after")
    sync_all(laptop, desktop)
    desktop.switch("fix")
    assert desktop.notes() == ["after"]


def test_the_longest_name_travels(laptop, desktop):
    laptop.switch(name := "n" * 1024)
    sync_all(laptop, desktop)
    assert name in desktop.tasks()

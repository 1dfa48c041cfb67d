"""Removing is not forgetting, and forgetting takes the copies that nobody asked for."""

import shutil

import pytest

from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.records import Note
from ctx_lsp.service.upkeep import forgetting, maintenance, plans
from tests.support.machines import let_days_pass, readable_bytes, sync_all


def note(machine, text, **extra):
    return machine.do("ctx.note.add", text=text, **extra)["id"]


def in_trash(machine):
    return [(entry["kind"], entry["name"]) for entry in machine.do("ctx.trash.list")]


def forget_note(machine, text):
    with machine.project() as project:
        (found,) = (
            n for n in project.store.table(Note, project.task_id).values() if n.text == text
        )
        forgetting.carry_out(project, plans.for_record(project, found))


def test_what_is_removed_or_replaced_comes_back(laptop):
    laptop.mark("m", line=5)
    laptop.mark("m", line=9)
    id = note(laptop, "first\nwords")
    laptop.do("ctx.note.edit", id=id, text="second")
    laptop.do("ctx.note.remove", id=id)
    assert in_trash(laptop) == [("note", "second"), ("note", "first\nwords"), ("mark", "m")]
    assert "Restored the note second" in laptop.ctx("trash", "restore")
    assert laptop.notes() == ["second"]
    laptop.ctx("trash", "restore", laptop.do("ctx.trash.list")[-1]["id"][:8])
    assert laptop.marks() == {"m": ("a.py", 5)}
    laptop.do("ctx.trash.restore")  # the one that this displaced
    assert laptop.marks() == {"m": ("a.py", 9)}


def test_a_task_comes_back_whole_beside_its_namesake(laptop):
    laptop.switch("fix")
    editor = laptop.editor()
    for line in (10, 50, 90):
        editor.move("a.py", line)
    editor.run("ctx.snapshot.save", name="saved")
    editor.quit()
    note(laptop, "kept")
    laptop.mark("1", line=5)
    laptop.switch("main")
    laptop.do("ctx.task.remove", name="fix")
    laptop.switch("fix")
    assert laptop.notes() == []
    laptop.switch(laptop.do("ctx.trash.restore")["name"])
    assert laptop.tasks() == ["fix", "fix 2", "main"]
    assert (laptop.notes(), laptop.marks()) == (["kept"], {"1": ("a.py", 5)})
    assert [stop["position"]["line"] for stop in laptop.do("ctx.trail")] == [90, 50, 10]
    assert [(s["name"], s["files"]) for s in laptop.do("ctx.snapshot.list")] == [("saved", 1)]


def test_the_trash_is_emptied_after_seven_days(laptop, monkeypatch):
    laptop.do("ctx.note.remove", id=note(laptop, "ocelot"))
    let_days_pass(monkeypatch, 8)
    with pytest.raises(CtxError, match="empty"):
        laptop.do("ctx.trash.restore")
    with laptop.project() as project:
        maintenance.tidy(project)
    assert b"ocelot" not in laptop.store.read_bytes()


def test_forgetting_reaches_into_the_trash(laptop):
    laptop.switch("bid")
    note(laptop, "ocelot", uri=laptop.uri("b.py"))
    note(laptop, "lynx")
    laptop.switch("main")
    laptop.do("ctx.task.remove", name="bid")
    laptop.do("ctx.forget", uri=laptop.uri("b.py"))
    assert [word in laptop.stored_bytes() for word in (b"ocelot", b"lynx")] == [False, True]
    laptop.do("ctx.forget", task="bid")
    assert (in_trash(laptop), b"lynx" in laptop.stored_bytes()) == ([], False)


@pytest.mark.parametrize("arrives_late", [False, True])
def test_a_task_removed_and_restored_elsewhere_loses_no_work_here(laptop, desktop, arrives_late):
    laptop.switch("fix")
    note(laptop, "known to both")
    sync_all(laptop, desktop)
    note(laptop, "not yet sent")
    desktop.switch("other")
    desktop.do("ctx.task.remove", name="fix")
    desktop.do("ctx.trash.restore")
    if arrives_late:
        laptop.sync()
    sync_all(desktop, laptop)
    assert in_trash(laptop) == [("note", "not yet sent")]
    laptop.switch("fix")
    laptop.do("ctx.trash.restore")
    assert sorted(laptop.notes()) == ["known to both", "not yet sent"]


def test_of_two_machines_changes_to_one_note_the_loser_goes_to_the_trash(laptop, desktop):
    id = note(laptop, "draft")
    sync_all(laptop, desktop)
    for each, text in ((laptop, "one"), (desktop, "two")):
        each.do("ctx.note.edit", id=id, text=text)
    sync_all(laptop, desktop)
    assert (laptop.notes(), in_trash(laptop)[0]) == (["two"], ("note", "one"))


@pytest.mark.parametrize("what", ["note", "task"])
def test_copies_made_for_branches_go_on_every_machine(laptop, desktop, remote, what):
    note(laptop, "inherited")
    laptop.git("switch", "-c", "hiring")
    note(laptop, "ocelot")
    note(laptop, "draft")
    sync_all(laptop, desktop)
    for branch in ("hiring", "offline", "further"):
        desktop.git("switch", "-c", branch)
        desktop.do("ctx.status")
    desktop.do("ctx.note.edit", id=desktop.do("ctx.note.list")[-1]["id"], text="my own")
    if what == "note":
        forget_note(laptop, "ocelot")
    else:
        laptop.git("switch", "-c", "other")
        laptop.do("ctx.forget", task="hiring")
    assert b"ocelot" not in laptop.stored_bytes()
    sync_all(laptop, desktop)
    assert desktop.notes() == ["inherited", "my own"]
    assert b"ocelot" not in laptop.stored_bytes() + desktop.stored_bytes() + readable_bytes(remote)


def test_a_copy_that_format_1_made_goes_with_its_task(laptop):
    laptop.git("switch", "-c", "hiring")
    note(laptop, "ocelot")
    laptop.git("switch", "-c", "other")
    assert laptop.notes() == ["ocelot"]
    laptop.query("UPDATE records SET body = json_remove(body, '$.origin')")
    laptop.do("ctx.forget", task="hiring")
    assert b"ocelot" not in laptop.stored_bytes()


@pytest.mark.parametrize("wish", ["uri", "task", "minutes", "all"])
def test_a_note_reworded_elsewhere_after_a_forget_stays(laptop, desktop, wish):
    id = note(laptop, "ocelot", uri=laptop.uri("a.py"))
    sync_all(laptop, desktop)
    wishes = {"uri": laptop.uri("a.py"), "task": "main", "minutes": 5, "all": True}
    laptop.do("ctx.forget", **{wish: wishes[wish]})
    laptop.sync()
    desktop.do("ctx.note.edit", id=id, text="later")
    sync_all(desktop, laptop)
    assert laptop.notes() == desktop.notes() == ["later"]
    assert b"ocelot" not in laptop.stored_bytes() + desktop.stored_bytes()


def test_a_copied_repository_starts_as_a_copy_and_a_moved_one_is_the_same(laptop):
    note(laptop, "shared")
    original = laptop.root
    copy = laptop.root = shutil.copytree(original, original.with_name("experiment"))
    assert laptop.notes() == ["shared"]
    note(laptop, "only here")
    laptop.root = original.rename(original.with_name("moved"))
    assert laptop.notes() == ["shared"]
    assert laptop.do("ctx.forget", all=True, dryRun=True)["copies"] == [str(copy)]
    moved, laptop.root = laptop.root, copy
    laptop.do("ctx.forget", all=True)
    laptop.root = moved
    assert (laptop.notes(), len(list(laptop.home.rglob("*.sqlite")))) == (["shared"], 2)

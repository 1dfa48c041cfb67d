"""What one release stored opens whole in every later one.

Each folder in fixtures/stores is a store as a release wrote it, with what that release answered,
and fixtures/remotes has the same stores synced. They are never edited.
For a new format, run `python -m tests.promises.test_old_stores`.
"""

import json
import shutil
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from ctx_lsp.core.records import Task
from ctx_lsp.store import upkeep
from ctx_lsp.store.schema import MIGRATIONS
from ctx_lsp.store.store import Store
from ctx_lsp.sync.replication import packs
from tests.support.workspace import PLUGIN, TOTAL, Workspace, code, point, where

STORES = Path(__file__).parents[1] / "fixtures" / "stores"
REMOTES = STORES.with_name("remotes")
PROJECT_ID = "0123456789abcdef" * 2
LISTS = ["trail", "recent", "mark.list", "note.list", "value.list", "snapshot.list", "review.list"]
PAGED = {**PLUGIN, "screen": True, "tabs": False, "folders": True}


def set_up_project(workspace):
    workspace.files("a.py", "b.py")
    workspace.commit()
    workspace.write(".git/ctx-lsp-id", PROJECT_ID)


def answers(workspace):
    """Once the code has changed so that only the stored texts can find it."""
    for name in "ab":
        workspace.write(f"{name}.py", "# pulled\n" * 3 + code(name).replace("load_", "read_"))
    workspace.files("old.py")
    editor, found = workspace.editor(plugin=PLUGIN), {}
    found["log"] = editor.run("ctx.log")
    for task in ("main", "fix 修复"):
        found[task] = {"mode": editor.run("ctx.task.switch", name=task)["mode"]}
        found[task] |= {name: editor.run(f"ctx.{name}") for name in LISTS}
        editor.run("ctx.restore")
        found[task]["restore"] = editor.sent("ctx/applyLayout")[-1]
    found["lastEdit"] = editor.run("ctx.lastEdit")
    if any(task["name"] == "pages" for task in editor.run("ctx.task.list")):  # from format 2 on
        editor = workspace.editor(plugin=PAGED)
        editor.run("ctx.task.switch", name="pages")
        found["pages"] = {name: editor.run(f"ctx.{name}") for name in (*LISTS, "screen.list")}
        editor.run("ctx.restore")
        found["pages"]["restore"] = editor.sent("ctx/applyLayout")[-1]
        workspace.files("ticked.py")
        found["pages"]["ticks"] = {f["path"]: f["review"] for f in editor.run("ctx.review.files")}
    return json.loads(json.dumps(found).replace(workspace.root.as_uri(), ""))


def open_store(workspace, folder):
    set_up_project(workspace)
    if (tag := folder / "branch-tag.txt").exists():  # format 1 tagged its branches
        workspace.git("config", "branch.main.ctx-lsp", tag.read_text().strip())
    shutil.copytree(
        folder, workspace.home / "data", ignore=shutil.ignore_patterns("*.json", "*.txt")
    )


def within(now, then):
    """`now` without the fields that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: within(now[key], then[key]) for key in then if key in now}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return list(map(within, now, then))
    return now


@pytest.mark.parametrize("version", range(1, len(MIGRATIONS) + 1))
def test_a_released_store_opens_whole(workspace, version):
    open_store(workspace, STORES / f"format-{version}")
    then = json.loads((STORES / f"format-{version}/answers.json").read_bytes())
    assert within(answers(workspace), then) == then


@pytest.mark.parametrize("version", range(1, packs.FORMAT + 1))
def test_a_released_remote_opens_whole(workspace, tmp_path, version):
    """It is that version's store, synced. Its log and global values never left."""
    set_up_project(workspace)
    remote = shutil.copytree(REMOTES / f"format-{version}", tmp_path / "remote")
    workspace.cli("sync", "--remote", remote.as_uri(), "--key", "fixture")
    then, now = (
        json.loads((STORES / f"format-{version}/answers.json").read_bytes()),
        answers(workspace),
    )
    if "pages" in then:
        for name in ("restore", "ticks"):
            assert within(now["pages"][name], then["pages"][name]) == then["pages"][name]
    for task in ("main", "fix 修复"):
        for name in (
            "mode",
            "trail",
            "recent",
            "note.list",
            "snapshot.list",
            "review.list",
            "restore",
        ):
            assert within(now[task][name], then[task][name]) == then[task][name]
        assert list(map(where, now[task]["mark.list"])) == list(map(where, then[task]["mark.list"]))
        kept = [(v["key"], v["value"]) for v in then[task]["value.list"] if v["scope"] != "global"]
        assert [(v["key"], v["value"]) for v in now[task]["value.list"]] == kept


def test_a_process_of_format_1_that_is_still_running_is_turned_away(workspace):
    """Its first query must fail, and not in a way that it takes for damage and repairs."""
    open_store(workspace, STORES / "format-1")
    with closing(sqlite3.connect(workspace.store)) as older:
        assert older.execute("SELECT seq, clock, generation FROM state").fetchall()
        workspace.cli("status")
        with pytest.raises(sqlite3.OperationalError, match=r"^integer overflow"):
            older.execute("SELECT seq, clock, generation FROM state").fetchall()


def use_everything(workspace):
    editor = workspace.editor(plugin=PLUGIN)
    editor.move("a.py", 10)
    editor.mark("project mark", "a.py", 20, 3)
    editor.run("ctx.value.set", key="build", value={"make": [1, None]}, scope="project")
    editor.run("ctx.value.set", key="editor.tabSize", value=2, scope="global")
    editor.run("ctx.task.switch", name="fix 修复")
    editor.run("ctx.mode.switch", name="review")
    editor.move("b.py", 30, 2, topLine=25, selection={"start": point(28), "end": point(30, 2)})
    editor.edit("b.py", "x", (30, 0))
    editor.move("a.py", 50)
    tabs = [[{"uri": editor.uri(name), "pinned": name == "a.py"}] for name in ("a.py", "b.py")]
    row = {
        "kind": "row",
        "children": [{"kind": "group", "size": 0.5, "tabs": each} for each in tabs],
    }
    for _ in range(2):
        editor.notify("ctx/didChangeLayout", {"layout": row})
    stop_at = {"uri": editor.uri("a.py"), "breakpoints": [{"line": 7, "condition": "n > 1"}]}
    editor.notify("ctx/didChangeBreakpoints", stop_at)
    editor.run("ctx.mark.set", name="1")
    editor.run("ctx.note.add", text="Keep the API", pinned=True, here=True)
    editor.run("ctx.value.set", key="test", value="pytest -x", scope="task")
    editor.run("ctx.snapshot.save", name="before")
    editor.mark("removed", "a.py", 1)
    editor.run("ctx.mark.remove", name="removed")
    editor.run("ctx.forget", uri=editor.uri("c.py"))
    editor.run("ctx.task.copy", to="removed")
    editor.run("ctx.task.remove", name="removed")
    workspace.files("old.py")
    editor.mark("renamed", "old.py", 4)
    rename = {"oldUri": editor.uri("old.py"), "newUri": editor.uri("new.py")}
    editor.notify("workspace/didRenameFiles", {"files": [rename]})
    editor.quit()


def use_whole_screens(workspace):
    """In a task of their own, with the other records that format 2 brought."""
    workspace.write("from.py", code("from") + TOTAL)
    workspace.files("to.py")
    workspace.commit()
    (workspace.root / "wide.txt").write_text(code("wide"), encoding="utf-16")
    editor = workspace.editor(plugin=PAGED)
    editor.run("ctx.task.switch", name="pages")
    editor.status()  # answers the order to show that task

    def group(name, line, **view):
        tab = {"uri": editor.uri(name), "position": point(line), **view}
        return {"kind": "group", "id": name[0], "tabs": [tab]}

    editor.notify("ctx/didChangeLayout", {"layout": group("b.py", 3)})
    editor.run("ctx.snapshot.save", name="plain")
    editor.notify("ctx/didChangeLayout", {"layout": group("a.py", 90)})
    editor.run("ctx.restore", snapshot="plain")
    editor.status()
    editor.notify("ctx/didChangeLayout", {"layout": group("b.py", 3)})
    folded = group("a.py", 12, topLine=8, folds=[{"start": 20, "end": 30}]) | {"listHeight": 5}
    page = group("b.py", 40) | {"pageFolder": workspace.root.as_uri(), "pageName": "second"}
    editor.notify("ctx/didChangeLayout", {"layout": folded, "pages": [page], "page": 1})
    entry = {"uri": editor.uri("b.py"), "position": point(7), "text": "unused"}
    editor.notify("ctx/didChangeQuickfix", {"entries": [entry]})
    editor.move("a.py", 12, group="a", topLine=8)
    editor.run("ctx.slot.add")
    editor.open("wide.txt", code("wide"))
    editor.mark("wide", "wide.txt", 30, scope="task")
    editor.mark("moved", "from.py", 122, scope="task")
    editor.close("from.py")
    workspace.files("from.py")
    workspace.write("to.py", code("to") + TOTAL)
    assert where(editor.marks()["moved"]) == ("to.py", 122)
    workspace.files("ticked.py")
    editor.run("ctx.review.files", base="HEAD")
    editor.run("ctx.review.done", uri=editor.uri("ticked.py"))
    editor.quit()


if __name__ == "__main__":
    fixture = STORES / f"format-{len(MIGRATIONS)}"
    fixture.mkdir(parents=True)
    with tempfile.TemporaryDirectory() as scratch:
        writer, reader = (
            Workspace(Path(scratch, n, "project"), Path(scratch, n, "home")) for n in "wr"
        )
        set_up_project(writer)
        use_everything(writer)
        use_whole_screens(writer)
        for store in writer.home.rglob("*.sqlite"):
            with closing(Store(store, print)) as opened:
                upkeep.shelve(
                    opened, [task.id for task in opened.everything(Task) if task.name != "main"]
                )
            shutil.copy(store, fixture)
        (remote := REMOTES / f"format-{packs.FORMAT}").mkdir()
        writer.cli("sync", "--remote", remote.as_uri(), "--key", "fixture")
        open_store(reader, fixture)
        (fixture / "answers.json").write_text(json.dumps(answers(reader)) + "\n")
        reader.close()

"""One file is one entry, under the disk's own spelling, on a disk that takes several."""

import os
import sys

import pytest

from ctx_lsp.core.records import stable_id
from tests.support import blind_disk
from tests.support.workspace import code, where

COMPOSED, DECOMPOSED = "caf\u00e9.py", "cafe\u0301.py"


@pytest.fixture
def start(workspace):
    """Windows' disk needs no stand-in."""
    command = None if os.name == "nt" else [sys.executable, "-P", blind_disk.__file__, "serve"]
    return lambda *roots: workspace.editor(*roots, command=command)


def files(workspace):
    """Those of the task, once the last editor has saved."""
    workspace.editors[-1].run("ctx.note.add", text="saved")
    rows = workspace.query("SELECT json_extract(body, '$.path') FROM records WHERE kind = 'file'")
    return sorted(path for (path,) in rows)


def visit(editor, name, line):
    editor.open(name, "one\n" * 100)
    editor.move(name, line)


@pytest.mark.parametrize(
    ("own", "other"),
    [("src/Ab.py", "Src/aB.PY"), (COMPOSED, DECOMPOSED), (DECOMPOSED, COMPOSED.upper())],
    ids=["case", "composed", "decomposed"],
)
def test_two_spellings_are_one_file(workspace, start, own, other):
    if os.name == "nt" and not own.isascii():
        pytest.skip("Windows tells Unicode forms apart")
    workspace.files(own)
    editor = start()
    visit(editor, other, 5)
    editor.mark("m", other, 5)
    visit(editor, own, 50)
    assert (files(workspace), editor.marks()["m"]["path"]) == ([own], own)


def test_so_they_are_outside_the_project(workspace, start):
    workspace.files("../Lib/Tool.py")
    editor = start()
    for line, name in enumerate(("lib/tool.py", "LIB/Tool.py")):
        visit(editor, (workspace.root.parent / name).as_uri(), line)
    (path,) = files(workspace)
    assert path.endswith("/Lib/Tool.py")


def test_a_file_that_is_not_saved_yet_lies_in_its_folder(workspace, start):
    workspace.files("src/a.py")
    editor = start()
    visit(editor, "SRC/New.py", 1)
    assert files(workspace) == ["src/New.py"]


def test_two_spellings_of_a_folder_are_one_project(workspace, start):
    workspace.files("a.py")
    start().mark("m", "a.py", 3)
    editor = start(workspace.root.with_name("PROJECT"))
    editor.open("a.py", code("a"))
    editor.move("a.py", 9)
    assert (files(workspace), where(editor.marks()["m"])) == (["a.py"], ("a.py", 3))


@pytest.mark.skipif(os.name == "nt", reason="Windows always gave the disk's spelling of a root")
def test_a_folder_keeps_the_store_that_it_had_under_another_spelling(workspace, start):
    workspace.cli("note", "add", "kept")
    other, folders = workspace.root.with_name("PROJECT"), workspace.home / "data/folders"
    (folders / stable_id(str(workspace.root))).rename(folders / stable_id(str(other)))
    for root in (other, workspace.root):
        assert [note["text"] for note in start(root).run("ctx.note.list")] == ["kept"]


@pytest.fixture
def respelled(workspace, start):
    """An editor, after a.py with its mark has become A.py."""
    workspace.files("a.py")
    editor = start()
    editor.move("a.py", 3)
    editor.mark("m", "a.py", 3)
    editor.quit()
    (workspace.root / "a.py").rename(workspace.root / "between")
    (workspace.root / "between").rename(workspace.root / "A.py")
    return start()


def test_records_follow_a_rename_that_changes_only_the_case(workspace, respelled):
    respelled.move("A.py", 50)
    assert (files(workspace), where(respelled.marks()["m"])) == (["A.py"], ("A.py", 3))


def test_forgetting_takes_the_former_spelling_too(workspace, respelled):
    respelled.run("ctx.forget", uri=respelled.uri("A.py"))
    assert (files(workspace), respelled.marks()) == ([], {})


@pytest.mark.skipif(sys.platform != "linux", reason="needs a disk that minds spelling")
def test_a_disk_that_minds_spelling_keeps_files_apart(workspace):
    names = ["A.py", "a.py", DECOMPOSED, COMPOSED]
    workspace.files(*names, "b.py")
    editor = workspace.editor()
    for name in (*names, "B.PY"):
        visit(editor, name, 1)
    assert files(workspace) == sorted([*names, "B.PY"])


@pytest.mark.skipif(os.name == "nt", reason="needs the stand-in's dead mount")
def test_a_dead_mount_holds_up_nothing(workspace, start):
    workspace.files("a.py", "b.py")
    editor = start()
    for name in ("a.py", "b.py", "dead-mount/c.py"):
        visit(editor, name, 5)
    assert editor.go("ctx.back") == ("b.py", 5)

"""Telling the user's typing from a formatter's work and from a reload."""

import os
import time

import pytest

from tests.support.workspace import code, point, where


@pytest.fixture
def editor(workspace):
    """At a.py:50, having typed in b.py."""
    workspace.files("a.py", "b.py")
    workspace.commit()
    editor = workspace.editor()
    editor.move("b.py", 5)
    editor.edit("b.py", "x", (5, 2))
    editor.move("a.py", 50)
    editor.status()
    return editor


def pull(workspace, name, text):
    """An editor takes a moment to notice."""
    workspace.write(name, text)
    os.utime(workspace.root / name, (time.time() - 0.1,) * 2)


def last_edit(editor):
    place = editor.run("ctx.lastEdit")
    return place["path"], place["position"]


def test_a_whole_document_format_is_no_edit(editor):
    editor.edit("a.py", code("a").replace("'", '"'))
    assert last_edit(editor) == ("b.py", point(5, 3))


def test_a_formatters_scattered_changes_are_no_edit(editor):
    changes = [{"range": {"start": point(n), "end": point(n)}, "text": "\n"} for n in (90, 50, 10)]
    document = {"uri": editor.uri("a.py"), "version": 2}
    editor.notify("textDocument/didChange", {"textDocument": document, "contentChanges": changes})
    assert last_edit(editor) == ("b.py", point(5, 3))


def test_a_reload_sent_as_a_small_change_is_no_edit(workspace, editor):
    pull(workspace, "a.py", "# pulled\n" + code("a"))
    editor.edit("a.py", "# pulled\n", (0, 0))
    assert last_edit(editor) == ("b.py", point(5, 3))


def test_typing_that_is_saved_at_once_is_an_edit(workspace, editor):
    lines = code("a").splitlines(keepends=True)
    pull(workspace, "a.py", "".join([*lines[:50], "x", *lines[50:]]))
    editor.edit("a.py", "x", (50, 0))
    assert last_edit(editor) == ("a.py", point(50, 1))


def test_typing_in_an_editor_that_sends_whole_documents_is_an_edit(editor):
    editor.edit("a.py", code("a").replace("a_50 ", "a_50x "))
    assert last_edit(editor) == ("a.py", point(50, 5))


def test_a_rewrite_that_moves_the_cursor_is_no_jump(editor):
    editor.edit("a.py", "# licence\n" * 30 + code("a").replace("'", '"'))
    editor.move("a.py", 81)
    assert editor.trail() == [("a.py", 81), ("b.py", 5)]


def test_an_emptied_line_is_gone(editor):
    editor.mark("m", "a.py", 50)
    editor.edit("a.py", "", (50, 0), (50, 200))
    assert editor.marks()["m"]["status"] == "gone"


def test_a_restore_aims_at_the_text_that_the_buffer_is_about_to_have(workspace, editor):
    editor.run("ctx.task.switch", name="other")
    pull(workspace, "a.py", pulled := "# pulled\n" * 20 + code("a"))
    assert editor.go("ctx.task.previous") == ("a.py", 70)
    editor.edit("a.py", pulled)
    assert where(editor.run("ctx.current")) == ("a.py", 70)
    assert editor.trail() == [("a.py", 70), ("b.py", 5)]


def test_a_note_moves_on_with_a_save_and_a_rename(workspace):
    workspace.write("a.py", "one = 1\ntwo = 2\nthree = 3\n")
    editor = workspace.editor()
    editor.move("a.py", 1)
    editor.run("ctx.note.add", text="tied", here=True)
    for start, end, text in ((0, 3, "result"), (9, 10, "ask_the_server()")):
        editor.edit("a.py", text, (1, start), (1, end))  # beyond recognition, but for the edits
    editor.save("a.py", "one = 1\nresult = ask_the_server()\nthree = 3\n")
    editor.close("a.py")
    (workspace.root / "a.py").rename(workspace.root / "b.py")
    rename = {"oldUri": editor.uri("a.py"), "newUri": editor.uri("b.py")}
    editor.notify("workspace/didRenameFiles", {"files": [rename]})
    workspace.write("a.py", "another = 0\n")
    editor.quit()
    place = workspace.run("ctx.note.list")[0]["place"]
    assert (place["path"], place["position"]["line"], place["status"]) == ("b.py", 1, "exact")

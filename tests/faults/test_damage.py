import os
import stat
from contextlib import suppress
from functools import partial

import pytest

from tests.support.workspace import wait_for


@pytest.fixture
def saved(workspace):
    """A closed store with a backup, and the marks m0 to m99."""
    workspace.files("a.py")
    editor = workspace.editor()
    for line in range(100):
        editor.mark(f"m{line}", "a.py", line)
    editor.quit()
    return workspace.store


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda data: b"damaged " * 500, id="overwritten"),
        pytest.param(lambda data: data[:60] + b"\xff" * 4 + data[64:], id="negative version"),
        pytest.param(lambda data: b"", id="emptied"),
        pytest.param(lambda data: data[: len(data) // 2], id="cut short"),
        pytest.param(lambda data: data[:8192] + b"\xff" * (len(data) - 8192), id="bad pages"),
        pytest.param(lambda data: data.replace(b'"name":"m7"', b'"name"!"m7"'), id="bad record"),
    ],
)
def test_a_damaged_store_is_set_aside_and_recovered_from_its_backup(workspace, saved, damage):
    saved.write_bytes(damaged := damage(saved.read_bytes()))
    editor = workspace.editor()
    editor.mark("new", "a.py", 1)
    assert len(editor.marks()) == 101
    (warning,) = editor.warnings()
    (aside,) = saved.parent.glob("*.damaged-*")
    assert str(aside) in warning
    assert aside.stat().st_size == len(damaged)
    editor.quit()
    assert workspace.editor().warnings() == []
    assert "Recovered" in workspace.cli("doctor", check=False).stdout


def test_with_no_backup_the_readable_rows_are_saved(workspace, saved):
    saved.with_suffix(".backup").unlink()
    saved.write_bytes(saved.read_bytes().replace(b'"name":"m7"', b'"name"!"m7"'))
    assert len(workspace.run("ctx.mark.list")) == 99


def test_running_windows_put_back_what_they_remember(workspace, saved):
    first, second = workspace.editor(), workspace.editor()
    first.mark("since the backup", "a.py", 1)
    assert len(second.marks()) == 101
    saved.write_bytes(b"damaged " * 500)
    wait_for(lambda: first.warnings() or second.warnings())
    first.quit()
    second.quit()
    assert len(workspace.run("ctx.mark.list")) == 101


def test_a_store_from_a_newer_version_is_refused_untouched(workspace, saved):
    workspace.query("PRAGMA user_version = 99")
    before = saved.read_bytes()
    editor = workspace.editor()
    editor.move("a.py", 5)
    (warning,) = editor.warnings()
    editor.quit()
    refusal = workspace.cli("mark", "list", check=False)
    assert "newer" in warning
    assert (refusal.returncode, "newer" in refusal.stderr, saved.read_bytes()) == (1, True, before)


@pytest.mark.skipif(os.name == "nt", reason="Windows has no file modes")
def test_only_the_owner_can_read_it_and_no_file_is_named_after_the_project(workspace, saved):
    for path in (saved.parent, *saved.parent.rglob("*")):
        assert "project" not in path.name
        assert path.parent.name == "folders" or not stat.S_IMODE(path.stat().st_mode) & 0o077, path
    assert [path.name for path in workspace.root.iterdir()] == ["a.py"]


def is_removed(path):
    with suppress(PermissionError):  # on Windows, while it is being read
        path.unlink()
        return True
    return False


@pytest.mark.parametrize("is_open", [True, False])
def test_a_store_that_vanishes_comes_back_and_says_so(workspace, is_open):
    editor = workspace.editor()
    editor.run("ctx.note.add", text="backed up")
    editor.quit()
    editor = workspace.editor() if is_open else None
    expected = (
        ["backed up", editor.run("ctx.note.add", text="since")["text"]] if editor else ["backed up"]
    )
    wait_for(partial(is_removed, workspace.store))
    editor = editor or workspace.editor()
    assert [note["text"] for note in editor.run("ctx.note.list")] == expected
    assert "had vanished" in editor.warnings()[0]
    editor.quit()
    assert [note["text"] for note in workspace.run("ctx.note.list")] == expected

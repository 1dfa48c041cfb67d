"""Files that change their name, and code that changes its file."""

import time

import pytest

from tests.support.workspace import TOTAL, code, wait_for, where


def state(editor):
    mark = editor.marks()["m"]
    return (*where(mark), mark["status"])


@pytest.fixture
def editor(workspace):
    """With the mark `m` on line 30 of a.py, in a repository."""
    workspace.files("a.py", "b.py")
    workspace.commit()
    editor = workspace.editor()
    editor.mark("m", "a.py", 30)
    return editor


def rename_in(editor, workspace, old, new):
    (workspace.root / old).rename(workspace.root / new)
    rename = {"oldUri": editor.uri(old), "newUri": editor.uri(new)}
    editor.notify("workspace/didRenameFiles", {"files": [rename]})


@pytest.mark.parametrize("how", ["staged", "committed", "plain mv", "twice"])
def test_a_renamed_file_is_followed_there_and_back(workspace, editor, how):
    editor.close("a.py")
    (workspace.root / "a.py").unlink()
    if how == "twice":
        workspace.write("between.py", code("a"))
        workspace.commit()
        (workspace.root / "between.py").unlink()
    workspace.write("pkg/new.py", "# moved\n" + code("a"))
    if how == "staged":
        workspace.git("add", "-A")
    elif how != "plain mv":
        workspace.commit()
    assert editor.go("ctx.mark.goto", name="m") == ("new.py", 31)
    workspace.write("a.py", code("a"))
    assert state(editor) == ("a.py", 30, "exact")


def test_a_folder_renamed_by_the_editor_is_followed(workspace):
    workspace.write("old/tiny.py", "x\ny\n")
    editor = workspace.editor()
    editor.mark("m", "old/tiny.py", 1)
    editor.move("old/tiny.py", 1)
    rename_in(editor, workspace, "old", "new")
    editor.close("old/tiny.py")
    assert state(editor) == ("new/tiny.py", 1, "exact")
    assert list(map(where, editor.run("ctx.restore")["opened"])) == [("new/tiny.py", 1)]


@pytest.mark.parametrize("in_git", [True, False])
def test_a_deleted_file_is_not_swapped_for_an_old_copy(workspace, in_git):
    workspace.write("copy.py", code("a"))
    workspace.files("a.py")
    if in_git:
        workspace.commit()
    editor = workspace.editor()
    editor.mark("m", "a.py", 30)
    editor.close("a.py")
    (workspace.root / "a.py").unlink()
    assert state(editor) == ("a.py", 30, "missing")


@pytest.mark.parametrize("in_git", [True, False])
def test_a_function_is_followed_into_another_file(workspace, in_git):
    workspace.write("a.py", code("a") + TOTAL)
    workspace.files("b.py")
    if in_git:
        workspace.commit()
    editor = workspace.editor()
    editor.mark("m", "a.py", 122)
    editor.quit()
    workspace.files("a.py")
    workspace.write("b.py", TOTAL + code("b"))
    assert workspace.editor().go("ctx.mark.goto", name="m") == ("b.py", 2)


def test_a_rename_in_the_editor_leaves_a_way_back_for_other_checkouts(workspace, editor):
    editor.close("a.py")
    rename_in(editor, workspace, "a.py", "new.py")
    assert state(editor) == ("new.py", 30, "exact")
    workspace.git("stash", "--include-untracked")
    assert state(editor) == ("a.py", 30, "exact")


def test_a_file_is_followed_when_later_commits_rewrite_most_of_it(workspace, editor):
    editor.quit()
    workspace.git("mv", "a.py", "new.py")
    workspace.commit()
    kept = "".join(code("a").splitlines(keepends=True)[25:35])
    workspace.write("new.py", code("rewritten", 100) + kept)
    workspace.commit()
    assert state(workspace.editor()) == ("new.py", 105, "exact")


def test_a_file_moved_to_another_folder_is_followed_outside_git(workspace):
    workspace.files("a.py")
    editor = workspace.editor()
    editor.mark("m", "a.py", 30)
    editor.quit()
    (workspace.root / "pkg").mkdir()
    (workspace.root / "a.py").rename(workspace.root / "pkg/a.py")
    assert state(workspace.editor()) == ("pkg/a.py", 30, "exact")


def test_a_restored_file_goes_on_under_its_new_name_alone(workspace, editor):
    editor.move("a.py", 50)
    editor.quit()
    workspace.git("mv", "a.py", "new.py")
    editor = workspace.editor()
    assert list(map(where, editor.run("ctx.restore")["opened"])) == [("new.py", 50)]
    editor.close("new.py")
    assert editor.run("ctx.restore") == {"opened": [], "missing": []}


def test_a_tab_stays_on_its_file_when_the_code_under_the_cursor_leaves(workspace):
    workspace.write("a.py", code("a") + TOTAL)
    workspace.commit()
    editor = workspace.editor()
    editor.move("a.py", 122)
    editor.quit()
    workspace.files("a.py")
    workspace.write("b.py", TOTAL)
    assert [place["path"] for place in workspace.editor().run("ctx.restore")["opened"]] == ["a.py"]


@pytest.mark.parametrize("in_git", [True, False])
@pytest.mark.parametrize("is_open", [True, False], ids=["open", "closed"])
def test_a_folder_moved_by_the_shell_is_followed(workspace, in_git, is_open):
    workspace.files("src/old/deep/a.py", "src/copy/a.py")
    workspace.write("src/old/tiny.py", "x\ny\n")
    if in_git:
        workspace.commit()
    editor = workspace.editor()
    wait_for(lambda: time.time() > (workspace.root / "src/old/tiny.py").stat().st_ctime + 0.05)
    editor.mark("m", "src/old/deep/a.py", 30)
    editor.mark("tiny", "src/old/tiny.py", 1)
    if not is_open:
        editor.quit()
    (workspace.root / "src/old").rename(workspace.root / "src/new")
    editor = editor if is_open else workspace.editor()
    assert state(editor) == ("src/new/deep/a.py", 30, "exact")
    assert where(editor.marks()["tiny"]) == ("src/new/tiny.py", 1)


@pytest.mark.parametrize("commits", [0, 1, 2], ids=["staged", "committed inside", "and outside"])
def test_a_rename_inside_a_submodule_is_followed(workspace, commits):
    workspace.files("lib/a.py", "b.py")
    for command in (["init"], ["add", "-A"], ["commit", "-m", "first"]):
        workspace.git("-C", "lib", *command)
    workspace.commit()
    editor = workspace.editor()
    editor.mark("m", "lib/a.py", 30)
    editor.quit()
    workspace.git("-C", "lib", "mv", "a.py", "new.py")
    if commits:
        workspace.git("-C", "lib", "commit", "-m", "rename")
    if commits > 1:
        workspace.commit()
    assert state(workspace.editor()) == ("lib/new.py", 30, "exact")


def test_a_file_renamed_by_git_then_rewritten_then_renamed_by_the_editor(workspace, editor):
    editor.move("a.py", 50)
    editor.quit()
    workspace.git("mv", "a.py", "x.py")
    workspace.commit()
    workspace.write("x.py", code("a", 60) + code("z", 150))
    workspace.commit()
    editor = workspace.editor()
    rename_in(editor, workspace, "x.py", "y.py")
    assert state(editor) == ("y.py", 30, "exact")
    assert list(map(where, editor.run("ctx.restore")["opened"])) == [("y.py", 50)]


def test_a_rename_in_the_editor_reaches_each_of_many_tasks(workspace, editor):
    editor.move("a.py", 50)
    for number in range(60):
        editor.run("ctx.task.copy", to=f"task {number}")
    rename_in(editor, workspace, "a.py", "new.py")
    count = """SELECT count(*) FROM records
        WHERE kind = 'file' AND json_extract(body, '$.path') = '{}'"""
    wait_for(lambda: workspace.query(count.format("new.py")) == [(61,)])
    assert workspace.query(count.format("a.py")) == [(0,)]

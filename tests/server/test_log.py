"""Each switch is logged once, with its cause."""

import pytest

from tests.support.workspace import PLUGIN, wait_for


@pytest.fixture(autouse=True)
def repository(workspace):
    workspace.files("a.py")
    workspace.commit()


def log(side):
    return [(each["from"], each["to"], each["trigger"]) for each in side.run("ctx.log")][::-1]


def test_a_pick_from_the_command_line_is_logged_once_however_many_windows_follow(workspace):
    editors = [workspace.editor(plugin=PLUGIN) for _ in range(2)]
    for editor in editors:
        editor.move("a.py", 3)
        editor.status()
    workspace.cli("mode", "switch", "review")
    for editor in editors:
        wait_for(lambda editor=editor: editor.status()["mode"] == "review")
        editor.quit()
    assert log(workspace) == [("code", "review", "command")]


def test_a_mode_that_comes_with_a_task_is_logged(workspace):
    editor = workspace.editor(plugin=PLUGIN)
    editor.run("ctx.mode.switch", name="review")
    editor.run("ctx.task.switch", name="other")
    assert log(editor)[1:] == [("main", "other", "command"), ("review", "code", "task")]


def test_a_mode_that_ends_by_itself_says_why(workspace):
    editor = workspace.editor(plugin=PLUGIN)
    for is_active in (True, False):
        editor.notify("ctx/didSignal", {"name": "debug", "active": is_active})
    assert log(editor)[-1] == ("debug", "code", "signal")
    assert editor.run("ctx.log")[0]["reasons"] == ["Nothing calls for debug any more."]


def test_a_checkout_with_no_editor_is_logged(workspace):
    workspace.cli("status")
    workspace.git("switch", "-c", "feat")
    workspace.cli("status")
    assert log(workspace) == [("main", "feat", "branch")]


def test_leaving_private_holds_no_mode(workspace):
    editor = workspace.editor(plugin=PLUGIN)
    assert editor.run("ctx.mode.switch", name="code")["held"]
    assert "held" not in editor.run("ctx.mode.switch", name="auto")
    editor.run("ctx.mode.switch", name="private")
    assert editor.actions("a.py", 0)[0]["title"] == "Leave private mode"
    status = editor.run("ctx.mode.leavePrivate")
    assert (status["mode"], status.get("held")) == ("code", None)
    editor.notify("ctx/didSignal", {"name": "diff", "active": True})
    assert editor.status()["mode"] == "review"

import pytest

from tests.support.workspace import PLUGIN, point

STEPPED = [f"m{index}.py" for index in range(7)]


@pytest.fixture
def editor(workspace):
    workspace.files("a.py", "open.py", *STEPPED)
    workspace.commit()
    editor = workspace.editor(plugin=PLUGIN)
    editor.move("open.py", 5)
    editor.move("a.py", 40)
    return editor


def debug(editor, active):
    editor.notify("ctx/didSignal", {"name": "debug", "active": active})


def paths(places):
    return {place["path"] for place in places}


def test_only_what_stepping_opened_leaves(editor):
    debug(editor, True)
    for name in ("open.py", *STEPPED):
        editor.move(name, 7)
        if name == "m1.py":
            editor.edit(name, "# fixed\n", (7, 0))
        elif name == "m2.py":
            editor.run("ctx.mark.set", name="here")
        elif name == "m3.py":
            points = {"uri": editor.uri(name), "breakpoints": [{"line": 7}]}
            editor.notify("ctx/didChangeBreakpoints", points)
        elif name == "m4.py":
            editor.run("ctx.goto", uri=editor.uri(name), position=point(30))
    debug(editor, False)
    left = {"a.py", "open.py", *STEPPED} - {"m0.py", "m5.py"}
    assert paths(editor.run("ctx.task.show")["files"]) == left
    assert paths(editor.run("ctx.recent")) == left - {"m6.py"}
    assert paths(editor.run("ctx.trail")) <= left
    assert editor.sent("ctx/applyLayout")[-1]["close"] == [editor.uri("m0.py"), editor.uri("m5.py")]
    assert editor.go("ctx.back") == ("a.py", 40)
    assert editor.go("ctx.forward") == ("m6.py", 7)


def test_a_preview_tab_that_the_next_step_replaced_leaves_too(editor):
    debug(editor, True)
    for name in ("m0.py", "m1.py"):
        editor.move(name, 7)
        editor.notify("ctx/didCloseFile", {"uri": editor.uri(name)})
    editor.move("a.py", 41)
    debug(editor, False)
    assert paths(editor.run("ctx.recent")) == {"open.py"}


def test_a_run_that_stops_nowhere_changes_nothing(editor):
    before = editor.trail()
    debug(editor, True)
    debug(editor, False)
    assert (editor.trail(), editor.sent("ctx/applyLayout")) == (before, [])


def test_stepping_in_one_file_leads_back_to_the_start(editor):
    debug(editor, True)
    for line in (10, 11, 12):
        editor.move("a.py", line)
    debug(editor, False)
    assert editor.trail() == [("a.py", 12), ("a.py", 40), ("open.py", 5)]


@pytest.mark.parametrize("ending", ["quit", "switch"])
def test_leaving_in_the_middle_stores_no_litter(workspace, editor, ending):
    debug(editor, True)
    for name in STEPPED:
        editor.move(name, 7)
    if ending == "quit":
        editor.quit()
    else:
        editor.run("ctx.task.switch", name="other")
    shown = workspace.run("ctx.task.show", name="main")
    assert paths(shown["files"]) == {"a.py", "open.py", "m6.py"}


def test_any_mode_may_be_one_or_not(workspace, editor):
    workspace.configure("[modes.debug]\nexcursion = false\n[modes.explore]\nexcursion = true\n")
    for mode, names in (("debug", STEPPED[:2]), ("explore", STEPPED[2:4])):
        editor.run("ctx.mode.switch", name=mode)
        for name in names:
            editor.move(name, 7)
        editor.run("ctx.mode.switch", name="auto")
    assert paths(editor.run("ctx.task.show")["files"]) & {*STEPPED} == {"m0.py", "m1.py", "m3.py"}

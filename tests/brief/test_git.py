import json
import subprocess

import pytest

from tests.support.workspace import PLUGIN


@pytest.fixture
def feat(workspace):
    workspace.files("a.py", "b.py", "c.py")
    workspace.commit()
    workspace.git("switch", "-c", "feat")
    return workspace


def append(workspace, name, line):
    workspace.write(name, f"{(workspace.root / name).read_text()}{line}\n")


def commit(workspace, name, subject, *options):
    append(workspace, name, f"# {subject}")
    workspace.git("commit", "-am", subject, *options)


def facts(workspace, *options):
    return json.loads(workspace.cli("brief", "--json", *options).stdout)["git"]


def test_notes_come_first_then_unfinished_work_then_places(feat):
    commit(feat, "a.py", "Start on retries")
    append(feat, "c.py", "idea = 1")
    feat.git("stash", "push", "-m", "an idea")
    append(feat, "b.py", "half = 1")
    feat.cli("mark", "set", "entry", "a.py:5")
    feat.cli("note", "add", "Next: the backoff")
    text = feat.cli("brief").stdout
    parts = "the backoff", "`b.py` (modified)", "an idea", "Start on retries", "`a.py:5`"
    assert sorted(parts, key=text.index) == list(parts)
    feat.git("switch", "main")
    assert "stashes" not in facts(feat)
    other = facts(feat, "--task", "feat")
    assert (other["commits"][0]["subject"], other.get("uncommitted")) == ("Start on retries", None)


def test_a_rebase_under_way_names_its_conflict(feat):
    commit(feat, "a.py", "mine")
    feat.git("switch", "main")
    commit(feat, "a.py", "theirs")
    feat.git("switch", "feat")
    with pytest.raises(subprocess.CalledProcessError):
        feat.git("rebase", "main")
    git = facts(feat)
    assert git["operation"] == "rebase"
    assert git["uncommitted"] == [{"path": "a.py", "state": "conflict"}]


def test_what_others_changed_among_the_tasks_files_and_marks(feat):
    editor = feat.editor(plugin=PLUGIN)
    editor.move("b.py", 3)
    editor.mark("entry", "a.py", 5)
    editor.quit()
    other = "--author=Other <other@example.com>"
    commit(feat, "a.py", "Tighten it", other)
    commit(feat, "b.py", "My own")
    commit(feat, "c.py", "Elsewhere", other)
    feat.git("switch", "main")
    commit(feat, "b.py", "On the trunk", other)
    feat.git("switch", "feat")
    feat.editor(plugin=PLUGIN).move("a.py", 20)
    changes = [
        (each["path"], each["latest"]["subject"], each.get("marks"), each.get("notMerged"))
        for each in facts(feat)["meanwhile"]
    ]
    assert changes == [
        ("a.py", "Tighten it", ["entry"], None),
        ("b.py", "On the trunk", None, True),
    ]


def test_git_gives_away_nothing_excluded_forgotten_or_secret(feat):
    feat.configure('[privacy]\nexclude = ["b.py"]\n')
    commit(feat, "a.py", "Use password = 'hunter2hunter2'")
    feat.cli("mark", "set", "m", "c.py:2")
    feat.cli("forget", "c.py")
    for name in ("b.py", "c.py"):
        append(feat, name, "x = 1")
    text = feat.cli("brief").stdout
    assert "Use password" in text
    assert [word for word in ("b.py", "c.py", "hunter2") if word in text] == []


def test_files_only_glanced_at_and_the_neighbour_of_cut_code_are_not_named(workspace):
    workspace.files("b.py", "c.py")
    cut = "def cut_me():\n    return compute(1, 2)\n\n\n"
    workspace.write("a.py", f"import os\n\n\n{cut}def innocent():\n    pass\n")
    editor = workspace.editor(plugin=PLUGIN)
    editor.move("a.py", 4)
    editor.edit("a.py", "", (3, 0), (7, 0))
    editor.move("b.py", 5)
    for line in range(5, 65, 12):
        editor.move("c.py", line)
    text = editor.run("ctx.brief")["text"]
    assert ("a.py" in text, "b.py" in text, "innocent" in text) == (True, False, False), text


def test_outside_a_project_it_says_so(workspace):
    assert "is not a project" in workspace.cli("brief").stdout


def test_the_shell_says_nothing_of_git_while_an_editor_is_private(feat):
    editor = feat.editor(plugin=PLUGIN)
    editor.move("a.py", 3)
    feat.write("diary.txt", "Dear diary")
    assert "diary.txt" in feat.cli("brief").stdout
    editor.run("ctx.mode.switch", name="private")
    assert "diary.txt" not in feat.cli("brief").stdout
    editor.quit()
    assert "diary.txt" not in feat.cli("brief").stdout

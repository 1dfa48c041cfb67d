"""While git does not answer at all, everything else does."""

import os
import shutil
import sqlite3
from contextlib import closing
from unittest import mock

import pytest

from ctx_lsp.project.git import program
from tests.support.machines import Machine
from tests.support.workspace import point, wait_for, where


@pytest.fixture
def gate(workspace, tmp_path):
    """The servers' git waits for as long as this file exists."""
    gate, script = tmp_path / "gate", tmp_path / "bin/git"
    script.parent.mkdir()
    wait = f"while [ -e {gate} ]; do sleep 0.05; done"
    script.write_text(f'#!/bin/sh\n{wait}\nexec {shutil.which("git")} "$@"\n')
    script.chmod(0o755)
    yield gate
    gate.unlink(missing_ok=True)


def editor_behind(gate, workspace):
    with mock.patch.dict(workspace.env, PATH=f"{gate.parent}/bin{os.pathsep}{os.environ['PATH']}"):
        return workspace.editor()


def test_jumps_switches_and_other_writers_go_on_and_texts_follow(workspace, gate):
    workspace.commit()
    workspace.files("a.py", "b.py", "scratch.py")
    editor = editor_behind(gate, workspace)
    gate.touch()
    for name in ("a.py", "scratch.py", "b.py"):
        editor.move(name, 5)
    editor.mark("m", "b.py", 9)
    editor.close("scratch.py")
    (workspace.root / "scratch.py").unlink()
    assert editor.go("ctx.back") == ("a.py", 5)
    workspace.git("switch", "-c", "feat")
    editor.wait_for_task("feat")
    workspace.cli("note", "add", "from outside")
    assert editor.run("ctx.task.switch", name="other")["task"] == "other"
    assert not workspace.query("SELECT id FROM texts")
    gate.unlink()
    wait_for(lambda: len(workspace.query("SELECT id FROM texts")) == 3)


def test_a_list_that_waits_for_a_search_holds_up_no_jump(workspace, gate):
    workspace.files("a.py", "b.py", "old.py")
    workspace.commit()
    workspace.cli("mark", "set", "m", "old.py:8")
    workspace.git("mv", "old.py", "new.py")
    gate.touch()
    editor = editor_behind(gate, workspace)
    for name in ("a.py", "b.py"):
        editor.move(name, 5)
    params = {"command": "ctx.mark.list", "arguments": []}
    editor.send({"id": "list", "method": "workspace/executeCommand", "params": params})
    assert editor.go("ctx.back") == ("a.py", 5)
    gate.unlink()
    while (message := editor._read()).get("id") != "list":
        pass
    assert list(map(where, message["result"])) == [("new.py", 7)]


def test_a_switch_shows_a_renamed_file_once_it_is_found(workspace, gate):
    workspace.files("a.py", "old.py")
    workspace.commit()
    editor = workspace.editor()
    for name in ("a.py", "old.py"):
        editor.move(name, 7)
    editor.run("ctx.task.switch", name="other")
    editor.quit()
    workspace.git("mv", "old.py", "new.py")
    gate.touch()
    editor = editor_behind(gate, workspace)
    assert editor.go("ctx.task.switch", name="main") == ("a.py", 7)
    gate.unlink()
    wait_for(lambda: editor.status() and editor.shown_since()[-1] == ("new.py", 7))


def test_no_transaction_runs_git(tmp_path):
    machine, run, calls = Machine(tmp_path, None), program.run, []
    machine.files("a.py", "b.py")
    machine.commit()
    machine.mark("m")

    def spy(*arguments, **options):
        with closing(sqlite3.connect(machine.store, timeout=0)) as other:
            other.execute("BEGIN IMMEDIATE")  # fails if the store is locked
        calls.append(arguments)
        return run(*arguments, **options)

    machine.ctx("export", tmp_path / "context.json")
    machine.do("ctx.forget", all=True)
    with mock.patch.object(program, "run", spy):
        machine.git("switch", "-c", "feat")
        machine.ctx("import", tmp_path / "context.json")
        machine.do("ctx.note.add", text="tied", uri=machine.uri("b.py"), position=point(1))
    assert calls
    assert len(machine.query("SELECT id FROM texts")) == 2

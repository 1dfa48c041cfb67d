"""No edit to the configuration erases anything at once."""

import sqlite3
from contextlib import closing

import pytest

from tests.server.test_forgetting import leave_traces, traces
from tests.support.machines import Machine, let_days_pass
from tests.support.workspace import wait_for


@pytest.fixture
def machine(tmp_path):
    made = Machine(tmp_path, None)
    made.files("cart.py", "hr/wages.md", "hr/handbook.md")
    made.commit()
    for name in ("cart.py", "hr/wages.md", "hr/handbook.md"):
        made.mark(name, name)
    yield made
    made.close()


def test_a_half_typed_pattern_hides_with_one_message_and_erases_nothing(workspace):
    workspace.files("cart.py")
    editor, other = workspace.editor(), workspace.editor()
    leave_traces(editor, "cart.py")
    before = editor.marks(), editor.trail(), editor.run("ctx.note.list")
    workspace.configure('[privacy]\nexclude = ["*"]')
    assert (editor.marks(), editor.trail(), editor.run("ctx.note.list")) == ({}, [], [])
    assert "cart" not in workspace.cli("brief").stdout + workspace.cli("export").stdout
    (message,) = {*editor.warnings(), *other.warnings()}
    assert "1 excluded file: " in message
    assert "1 mark, 1 note, " in message
    workspace.configure('[privacy]\nexclude = ["*.private.md"]')
    assert (editor.marks(), editor.trail(), editor.run("ctx.note.list")) == before
    assert other.marks().keys() == before[0].keys()


def test_what_is_hidden_is_erased_after_seven_days(machine, monkeypatch):
    machine.configure('[privacy]\nexclude = ["hr/*", "!hr/handbook.md"]')
    assert set(machine.marks()) == {"cart.py", "hr/handbook.md"}
    let_days_pass(monkeypatch, 6)
    machine.configure('[privacy]\nexclude = ["hr/*"]')
    assert set(machine.marks()) == {"cart.py"}
    assert traces(machine, "wages", "handbook") == {"wages", "handbook"}
    let_days_pass(monkeypatch, 2)
    machine.do("ctx.status")
    assert traces(machine, "wages", "handbook") == {"handbook"}
    machine.configure("")
    assert set(machine.marks()) == {"cart.py", "hr/handbook.md"}


def test_a_pattern_that_comes_back_waits_anew(machine, monkeypatch):
    for pattern in ("*", "nothing", "*"):
        machine.configure(f'[privacy]\nexclude = ["{pattern}"]')
        machine.do("ctx.status")
        let_days_pass(monkeypatch, 4)
    machine.do("ctx.status")
    machine.configure("")
    assert len(machine.marks()) == 3


def test_forgetting_the_excluded_takes_unsaved_batches_too(workspace):
    workspace.files("cart.py", "hr/stored.md", "hr/first.md", "hr/second.md")
    one, two = workspace.editor(), workspace.editor()
    one.mark("kept", "cart.py", 3)
    leave_traces(one, "hr/stored.md")
    with closing(sqlite3.connect(workspace.store, timeout=30)) as database:
        database.execute("BEGIN IMMEDIATE")
        for editor, name in ((one, "hr/first.md"), (two, "hr/second.md")):
            editor.move(name, 9)
            editor.status()
        workspace.configure('[privacy]\nexclude = ["hr/"]')
    assert "1 mark" in workspace.cli("forget", "--excluded", "--dry-run").stdout
    workspace.cli("forget", "--excluded")
    one.move("hr/stored.md", 90)
    assert traces(workspace, ".md", "load_stored", "load_first", "load_cart") == {"load_cart"}


def test_an_untrusted_projects_file_only_hides(machine, monkeypatch):
    machine.write(".ctx-lsp.toml", 'privacy.exclude = ["hr/"]')
    assert set(machine.marks()) == {"cart.py"}
    let_days_pass(monkeypatch, 30)
    machine.ctx("trust")
    machine.do("ctx.status")
    assert traces(machine, "wages") == {"wages"}
    let_days_pass(monkeypatch, 8)
    machine.do("ctx.status")
    assert traces(machine, "wages") == set()


def test_an_editors_pattern_hides_from_the_command_line_too(machine):
    editor = machine.editor(initializationOptions={"privacy": {"exclude": ["hr/"]}})
    assert set(editor.marks()) == set(machine.marks()) == {"cart.py"}
    editor.notify("workspace/didChangeConfiguration", {"settings": {"ctx-lsp": {}}})
    assert len(editor.marks()) == len(machine.marks()) == 3


def test_a_half_typed_cap_drops_no_stops(workspace):
    workspace.files("cart.py", "tax.py")
    editor = workspace.editor()

    def count():
        return workspace.query("SELECT count(*) FROM records WHERE kind = 'stop'")[0][0]

    for line in range(0, 100, 20):
        editor.move("cart.py", line)
    wait_for(lambda: workspace.query("SELECT id FROM records WHERE kind = 'cap'"))
    workspace.configure("[trail]\nmax_stops = 1")
    editor.move("tax.py", 0)
    assert editor.trail() == [("tax.py", 0)]
    editor.quit()
    assert count() == 6

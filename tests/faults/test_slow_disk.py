"""A disk that is slow to answer, as behind a virus scanner, still has its files."""

import sys

import pytest

from ctx_lsp.demo.editor import Refused
from tests.support.workspace import point, where

SERVER = """
import os, time
from ctx_lsp.__main__ import main
def stat(path, *more, real=os.stat, **named):
    time.sleep({"slow.py": 0.2, "dead.py": 600}.get(os.path.basename(str(path)), 0))
    return real(path, *more, **named)
os.stat = stat
main()
"""


@pytest.fixture
def editor(workspace):
    workspace.files("slow.py", "dead.py")
    return workspace.editor(command=[sys.executable, "-P", "-c", SERVER, "serve"])


@pytest.mark.parametrize("command", ["ctx.mark.set", "ctx.slot.add", "ctx.goto"])
def test_a_command_waits_for_the_file_that_it_names(editor, command):
    place = editor.run(command, uri=editor.uri("slow.py"), position=point(7))
    assert where(place) == ("slow.py", 7)


def test_a_file_that_never_answers_is_not_called_missing(editor):
    with pytest.raises(Refused, match="does not answer for dead"):
        editor.run("ctx.note.add", text="why?", uri=editor.uri("dead.py"))
    assert editor.run("ctx.note.list") == []

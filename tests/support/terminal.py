"""A terminal editor under tmux, with a home and a project of its own."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import msgspec

from ctx_lsp.service import headless
from tests.support.programs import require
from tests.support.workspace import require_git


def eventually(probe, expected=True, explain=lambda: ""):
    deadline = time.monotonic() + 60
    while (found := probe()) != expected:
        assert time.monotonic() < deadline, f"{found!r} is not {expected!r}\n{explain()}"
        time.sleep(0.05)


def use_home(folder, monkeypatch, *programs):
    """Make `folder` the home of a user who has just these editors."""
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("USERPROFILE", str(folder))
    for name in [name for name in os.environ if name.startswith("XDG_")]:
        monkeypatch.delenv(name)
    for program in programs:
        monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    return folder


def make_project(folder):
    """A repository of three files, in which line 3n + 1 defines function n."""
    folder.mkdir()
    for name in ("cart", "tax", "pay"):
        functions = (f'def {name}_{n}():\n    """About {name} {n}."""\n\n' for n in range(40))
        (folder / f"{name}.py").write_text("".join(functions))
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "Start"]):
        subprocess.run([require_git(), *arguments], cwd=folder, check=True)
    return folder


def stored(project, command, **argument):
    """A command's result, as a process other than the editor's server sees it."""
    with headless.open_session(project, print) as session:
        return json.loads(msgspec.json.encode(headless.run(session, command, argument)))


def starter(kind, folder, wait_until_ready):
    """The body of a fixture: yields a function that starts an editor, and closes each one."""
    started = []

    def start(*arguments):
        started.append(kind(folder, *arguments))
        wait_until_ready(started[-1])
        return started[-1]

    yield start
    for editor in started:
        editor.close()


class Terminal:
    def __init__(self, folder):
        self._sockets = tempfile.TemporaryDirectory()  # a socket's path must be short
        self.sockets = Path(self._sockets.name)
        self._tmux = [require("tmux"), "-u", "-f", os.devnull, "-S", self.sockets / "tmux"]
        self._start = ["new-session", "-d", "-x", "160", "-y", "48", "-c", folder]

    def start(self, *command):
        self._run(*self._start, "env", "LC_ALL=C.UTF-8", *command)

    def _run(self, *arguments):
        return subprocess.run([*self._tmux, *arguments], capture_output=True, encoding="utf-8")

    def press(self, *keys):
        self._run("send-keys", *keys).check_returncode()

    def type(self, text):
        self.press("-l", "--", text)

    def screen(self):
        return self._run("capture-pane", "-p").stdout

    def expect(self, probe, expected=True):
        eventually(probe, expected, self.screen)

    def expect_text(self, text):
        self.expect(lambda: text in self.screen())

    def expect_exit(self):
        self.expect(lambda: self._run("has-session").returncode != 0)

    def close(self):
        self._run("kill-server")
        self._sockets.cleanup()

"""Machines that sync. Commands run in the test's own process, which is many times quicker."""

import gzip
import json
import os
import time
from contextlib import chdir, contextmanager
from unittest import mock

import msgspec
from click.testing import CliRunner

from ctx_lsp.cli.main import cli
from ctx_lsp.core.records import Deleted, Local, Record
from ctx_lsp.service import headless
from tests.support.workspace import Workspace, point, where

TOKEN = "ghp_" + "Qw7LmZx9" * 4 + "Ab3d"


class Machine(Workspace):
    def __init__(self, base, remote):
        super().__init__(base / "project", base / "home")
        self.remote, self.warnings = remote, []

    def clone(self, origin):
        self.git("clone", "-q", str(origin.root), ".")
        return self

    @contextmanager
    def session(self):
        with (
            mock.patch.dict(os.environ, CTX_LSP_HOME=str(self.home)),
            headless.open_session(self.root, self.warnings.append) as session,
        ):
            yield session

    @contextmanager
    def project(self):
        with self.session() as session:
            yield session.project

    def do(self, command, /, **argument):
        with self.session() as session:
            return json.loads(msgspec.json.encode(headless.run(session, command, argument)))

    def ctx(self, *arguments, fails=False):
        """What the command line prints, standard error too."""
        with chdir(self.root):
            env = {"CTX_LSP_HOME": str(self.home)}
            done = CliRunner().invoke(cli, map(str, arguments), env=env, catch_exceptions=False)
        assert bool(done.exit_code) == fails, done.output
        return done.output

    def sync(self, *arguments, fails=False):
        remote = ["--remote", self.remote] if self.remote else []
        return self.ctx("sync", *remote, *arguments, fails=fails)

    def traffic(self):
        """Syncs, and returns the figures."""
        return json.loads(self.sync("--json"))[0]

    def uri(self, name):
        return (self.root / name).as_uri()

    def mark(self, label, name="a.py", line=0, **extra):
        return self.do(
            "ctx.mark.set", name=label, uri=self.uri(name), position=point(line), **extra
        )

    def marks(self):
        return {mark["name"]: where(mark) for mark in self.do("ctx.mark.list")}

    def set(self, key, value, scope="project"):
        return self.do("ctx.value.set", key=key, value=value, scope=scope)

    def values(self):
        return {each["key"]: each["value"] for each in self.do("ctx.value.list")}

    def notes(self):
        return [note["text"] for note in self.do("ctx.note.list")]

    def switch(self, task):
        self.do("ctx.task.switch", name=task)

    def tasks(self):
        return sorted(task["name"] for task in self.do("ctx.task.list", archived=True))

    def records(self):
        with self.project() as project:
            return live_records(project)


def live_records(project):
    """Those that sync is about, by id."""
    stored = project.store.everything(Record)
    return {record.id: record for record in stored if not isinstance(record, Local | Deleted)}


def sync_all(*machines):
    """Until each has heard from all the others."""
    for machine in (*machines, *machines[:-1]):
        machine.sync()


def packs_in(folder):
    return sorted(folder.rglob("*.pack"))


def readable_bytes(folder):
    """All that someone with the remote and no key can read."""
    files = [path for path in folder.rglob("*") if path.is_file()]
    contents = (path.read_bytes() for path in files)
    unpacked = (
        gzip.decompress(each) if each.startswith(b"\x1f\x8b") else each for each in contents
    )
    return b"\n".join([*unpacked, *(os.fsencode(path.relative_to(folder)) for path in files)])


def let_days_pass(monkeypatch, days):
    before = time.time
    monkeypatch.setattr(time, "time", lambda: before() + days * 86_400)

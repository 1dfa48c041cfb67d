"""Whatever three machines do, and however their syncs overlap or break off, they come to agree."""

import os
import random
import time
from collections import Counter
from contextlib import ExitStack, suppress

import pytest
from msgspec.structs import replace

from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.records import Note, Record, Task, Value, path_of
from ctx_lsp.service import dispatch, headless
from ctx_lsp.sync.remotes.base import RemoteUnavailable
from ctx_lsp.sync.replication import tier
from ctx_lsp.sync.replication.syncer import Syncer
from tests.support.machines import Machine, live_records, packs_in, readable_bytes
from tests.support.workspace import point

SEEDS = int(os.environ.get("CTX_LSP_TEST_SEEDS", "6"))
HOUR = 3600
NAMES = ["default", "x", "y", "z"]


class Network:
    def __init__(self, machines, stack, monkeypatch, rng):
        self.rng, self.is_stormy, self.busy = rng, True, []
        self.offsets = dict(zip(machines, rng.sample([-5 * HOUR, 0, 7 * HOUR], 3), strict=True))
        real = time.time
        monkeypatch.setattr(time, "time", lambda: real() + self.offsets.get(self.current, 0))
        self.sessions, self.projects, self.syncers = {}, {}, {}
        for machine in machines:
            self.busy = [machine]
            self.sessions[machine] = stack.enter_context(machine.session())
            self.projects[machine] = self.sessions[machine].project
            self.syncers[machine] = Syncer(self.projects[machine], machine.remote, key="shared")
            remote = self.syncers[machine].tiers[0].remote
            for request in ("list", "get", "put", "delete"):
                setattr(remote, request, self._eventful(getattr(remote, request)))
        self.busy = []

    @property
    def current(self):
        return self.busy[-1] if self.busy else None

    def run(self, machine, command, **argument):
        self.busy.append(machine)
        with suppress(CtxError):  # such as removing a mark that is not there
            headless.run(self.sessions[machine], command, argument)
        self.busy.pop()

    def sync(self, machine):
        self.busy.append(machine)
        try:
            result = self.syncers[machine].exchange(self.syncers[machine].tiers[0])
            dispatch.catch_up(self.sessions[machine])
            return result
        except RemoteUnavailable:
            assert self.is_stormy
        finally:
            self.busy.pop()

    def settle(self):
        self.is_stormy = False
        for _ in range(8):
            results = [self.sync(machine) for machine in self.projects]
            if not any(result.sent or result.received for result in results):
                return
        pytest.fail("the machines keep sending")

    def _eventful(self, request):
        """Before any request, the line may drop or another machine may sync."""

        def eventful(*arguments):
            luck = self.rng.random() if self.is_stormy else 1
            if luck < 0.05:
                raise RemoteUnavailable("the remote", "the line dropped")
            if luck < 0.2 and (idle := [each for each in self.projects if each not in self.busy]):
                self.sync(self.rng.choice(idle))
            return request(*arguments)

        return eventful


def random_command(rng, machine, destructive):
    name, other, label = rng.choice(NAMES), rng.choice(NAMES), rng.choice("12m")
    uri = machine.uri(rng.choice(["a.py", "b.py"]))
    scope = rng.choice(["task", "project"])
    commands = [
        ("ctx.mark.set", {"name": label, "uri": uri, "position": point(rng.randrange(99))}),
        ("ctx.mark.remove", {"name": label}),
        ("ctx.value.set", {"key": label, "value": rng.random(), "scope": scope}),
        ("ctx.value.unset", {"key": label, "scope": scope}),
        ("ctx.task.switch", {"name": name}),
        ("ctx.task.switch", {"name": other}),
        ("ctx.task.rename", {"to": other}),
        ("ctx.task.archive", {"name": name}),
        ("ctx.mode.switch", {"name": rng.choice(["debug", "auto"])}),
        ("ctx.snapshot.save", {"name": label}),
    ]
    if destructive:
        forgotten = rng.choice([{"uri": uri}, {"task": name}, {"minutes": 1}, {"all": True}])
        commands += [("ctx.task.remove", {"name": name}), ("ctx.forget", forgotten)]
    return rng.choice(commands)


def comparable(project):
    """A value's version counts the changes that one store has seen."""
    records = live_records(project).items()
    return {id: replace(r, version=0) if isinstance(r, Value) else r for id, r in records}


@pytest.mark.parametrize("seed", range(SEEDS))
def test_machines_converge(seed, tmp_path, remote, monkeypatch):
    rng, destructive = random.Random(seed), seed % 2
    monkeypatch.setattr(tier, "MOST_PACKS", 3)
    machines = [Machine(tmp_path / name, remote.as_uri()) for name in "abc"]
    for each in machines:
        each.files("a.py", "b.py")
    with ExitStack() as stack:
        network, notes = Network(machines, stack, monkeypatch, rng), set()
        for step in range(90):
            machine, luck = rng.choice(machines), rng.random()
            if luck < 0.25:
                network.sync(machine)
            elif luck < 0.27 and (stored := packs_in(remote)):
                rng.choice(stored).unlink()
            elif luck < 0.4:
                notes.add(f"note {step}")
                network.run(machine, "ctx.note.add", text=f"note {step}")
            else:
                command, argument = random_command(rng, machine, destructive)
                network.run(machine, command, **argument)
        network.settle()
        first, *others = map(comparable, network.projects.values())
        for other in others:
            assert other == first
        tasks = {id: task.name for id, task in first.items() if isinstance(task, Task)}
        assert set(Counter(tasks.values()).values()) == {1}
        if not destructive:
            assert {
                r.text for r in first.values() if type(r) is Note and r.parent in tasks
            } == notes

        # The machine whose clock is furthest behind has the last word, all the same.
        slowest = min(machines, key=network.offsets.get)
        network.run(slowest, "ctx.forget", uri=slowest.uri("a.py"))
        network.settle()
        for project in network.projects.values():
            assert "a.py" not in map(path_of, project.store.everything(Record))
        assert b"a.py" not in readable_bytes(remote)

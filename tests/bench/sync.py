"""Requests and bytes of a sync, and how soon a change arrives: `python -m tests.bench.sync`."""

import os
import statistics
import tempfile
import time
from dataclasses import astuple
from pathlib import Path

from ctx_lsp.core.records import File, Stop, View, natural_id
from ctx_lsp.service.places.anchoring import anchor_at
from ctx_lsp.service.project import ProjectFile
from ctx_lsp.service.tasks import catalog
from ctx_lsp.sync.remotes.base import Traffic
from ctx_lsp.sync.replication.syncer import Syncer
from tests.support.machines import Machine
from tests.support.servers import S3, Valkey
from tests.support.workspace import code, wait_for

TASKS, STOPS, FILES, LINES = 10, 1000, 200, 400
MINUTES, STOPS_A_MINUTE = 120, 5


def visit(project, task, number):
    path = f"src/module{number * 7 % FILES}.py"
    at = anchor_at(ProjectFile(project, path), number * 13 % LINES, lambda _: 4)
    anchor, store = at.to_store(), project.store
    common = {"parent": task, "path": path, "time": time.time() * 1000}
    store.put(Stop(id=os.urandom(10).hex(), anchor=anchor, **common))
    id = natural_id(File, task, path)
    store.put(File(id=id, view=View(anchor), order=store.tick(), visits=1, **common))
    return path


def pair(base, url):
    """Two clones, the first with full trails."""
    laptop = Machine(base / "laptop", url)
    for number in range(FILES):
        laptop.write(f"src/module{number}.py", code(f"module{number}", LINES))
    laptop.commit()
    with laptop.project() as project:
        others = (catalog.create(project.store, f"task {n}", 0).id for n in range(1, TASKS))
        for task in (project.task_id, *others):
            for number in range(STOPS):
                visit(project, task, number)
        project.save()
    return laptop, Machine(base / "desktop", url).clone(laptop)


def measure(syncer):
    """Requests, bytes sent, bytes received, and seconds of CPU."""
    (tier,), began = syncer.tiers, time.process_time()
    tier.remote.traffic = Traffic()
    syncer.exchange(tier)
    return *astuple(tier.remote.traffic), time.process_time() - began


def show(what, *runs):
    requests, sent, received, seconds = map(statistics.fmean, zip(*runs, strict=True))
    print(f"  {what:<34}{requests:>8.1f}{sent:>12,.0f}{received:>12,.0f}{seconds * 1000:>9.0f}")


def traffic(laptop, desktop):
    print(f"  {'':<34}{'requests':>8}{'sent':>12}{'received':>12}{'CPU ms':>9}")
    with laptop.project() as project, desktop.project() as other:
        writer, reader = Syncer(project, laptop.remote), Syncer(other, desktop.remote)
        show(f"first sync, {TASKS * (STOPS + FILES):,} records", measure(writer))
        show("a new clone", measure(reader))
        measure(writer)
        show("nothing changed", measure(writer))
        written, read = [], []
        for minute in range(MINUTES):
            for number in range(minute * STOPS_A_MINUTE, (minute + 1) * STOPS_A_MINUTE):
                path = visit(project, project.task_id, number)
            laptop.write(path, f"# {minute}\n" + code(path, LINES))
            visit(project, project.task_id, number)
            project.save()
            written.append(measure(writer))
            read.append(measure(reader))
        show("a minute's work, mean", *written)
        show("the same, on the other machine", *read)


def latency(laptop, desktop, hot):
    for each in (laptop, desktop):
        each.configure(f"[sync]\nremote = '{each.remote}'\nhot = '{hot}'")
    here, there = laptop.editor(), desktop.editor()
    seconds = []
    for number in range(21):
        here.run("ctx.value.set", key="count", value=number, scope="project")
        began = time.monotonic()
        wait_for(lambda n=number: (there.run("ctx.value.get", key="count") or {}).get("value") == n)
        seconds.append(time.monotonic() - began)
    _, *warm = seconds
    print(f"window to window through Valkey: median {statistics.median(warm):.2f} s, ", end="")
    print(f"worst {max(warm):.2f} s")
    for each in (laptop, desktop):
        each.close()


def main():
    os.environ["GIT_CONFIG_GLOBAL"] = os.devnull
    for role in ("AUTHOR", "COMMITTER"):
        os.environ |= {f"GIT_{role}_NAME": "Bench", f"GIT_{role}_EMAIL": "bench@example.com"}
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        base = Path(scratch)
        with S3(base / "weed") as s3, Valkey(base / "valkey") as valkey:
            os.environ |= s3.env | {"AWS_CONFIG_FILE": os.devnull}
            os.environ["AWS_SHARED_CREDENTIALS_FILE"] = os.devnull
            print("Valkey")
            traffic(*pair(base / "on-valkey", f"{valkey.url}/1"))
            print("S3")
            machines = pair(base / "on-s3", f"s3://{s3.bucket}")
            traffic(*machines)
            latency(*machines, valkey.url)


if __name__ == "__main__":
    main()

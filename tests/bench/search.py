"""`ctx.search` in a year of history, against an empty server's start-up and a jump.

The store is written directly, as `year.py` leaves it: 250 tasks among 30 of the standard library's
files each. The latest 21 have 1,000 stops and their texts, and the rest 100 stops without. Then
every file gets a line added, and one in twenty of its lines changed.
"""

import os
import random
import statistics
import sys
import sysconfig
import time
from pathlib import Path
from unittest import mock

from ctx_lsp.core.activity import DAY
from ctx_lsp.core.records import Anchor, Edit, File, Stop, View
from ctx_lsp.service import headless
from ctx_lsp.service.tasks import catalog
from ctx_lsp.store.rows import KeptText
from tests.bench import bad_day, speed

TASKS, UNCOMPACTED = 250, 21
QUERIES = ["self", "timeout socket", "__init__ return", "zzyzx", "argparse.py:966", ""]


def write_a_year(project, names, chance):
    store, texts = project.store, {name: project.text(name) for name in names}
    for day in range(TASKS):
        is_recent, when = (
            day >= TASKS - UNCOMPACTED,
            time.time() * 1000 - (TASKS - day) * 1.46 * DAY,
        )
        task, today, last = catalog.create(store, f"day-{day}", when), chance.sample(names, 30), {}
        for number in range(1000 if is_recent else 100):
            text = texts[path := chance.choice(today)]
            row = chance.randrange(len(text.lines))
            last[path] = anchor = Anchor(text.id if is_recent else "", row, 0, text.digest(row))
            store.put(
                Stop(id=f"{day}-{number}", parent=task.id, time=when, path=path, anchor=anchor)
            )
        for path, anchor in last.items():
            common = {"parent": task.id, "time": when, "path": path}
            store.put(Edit(id=f"e{day}{path}", anchor=anchor, **common))
            store.put(File(id=f"f{day}{path}", view=View(anchor), open=False, **common))
            if is_recent:
                store.put_text(KeptText(texts[path], None))
    store.save()


def timed(editor, command, **argument):
    began = time.perf_counter()
    result = editor.run(command, **argument)
    return time.perf_counter() - began, result


def main():
    library, chance = Path(sysconfig.get_path("stdlib")), random.Random(0)
    sources = [*library.glob("*.py"), *library.glob("[a-r]*/*.py")]
    with speed.scratch_workspace() as workspace:
        names = [str(path.relative_to(library)) for path in sources if path.stat().st_size > 2000]
        for name in names:
            workspace.write(name, (library / name).read_text("utf-8", "replace"))
        workspace.files("a.py", "b.py")
        workspace.commit()
        with (
            mock.patch.dict(os.environ, workspace.env),
            headless.open_project(workspace.root, print) as project,
        ):
            write_a_year(project, names, chance)
        for name in names:
            lines = (workspace.root / name).read_text("utf-8").split("\n")
            changed = (line + "  # later" * (chance.random() < 0.05) for line in lines)
            workspace.write(name, "\n".join(["# new", *changed]))
        report(workspace, names)


def report(workspace, names):
    editor = workspace.editor(kind=bad_day.PatientEditor)
    floor = statistics.median(bad_day.empty_start() for _ in range(3))
    ((count,),) = workspace.query("SELECT count(*) FROM records")
    print(f"{count:,} records in {len(names)} files; an empty server starts in {floor:.2f} s")
    print(f"{'':22}{'results':>8}{'answer':>8}{'slowest jump':>14}")
    slowest = 0
    for query in QUERIES:
        answer, results = timed(editor, "ctx.search", query=query)
        params = {"command": "ctx.search", "arguments": [{"query": query}]}
        editor.late_reply, jumps = None, []
        editor.send({"id": "late", "method": "workspace/executeCommand", "params": params})
        while not editor.late_reply:
            jumps.append(speed.seconds(bad_day.move_and_go_back, editor))
            time.sleep(0.02)
        slowest = max(slowest, *jumps)
        print(f"{query!r:22}{len(results):8}{answer / floor:8.2f}{max(jumps) / floor:14.2f}")
    sys.exit(slowest / floor > bad_day.GOAL)


if __name__ == "__main__":
    main()

"""How many of the files edited next does a brief name, against a plain log of visits?

    python -m tests.bench.brief TRACES.jsonl

The traces are those of `tests.bench.traces`. Each participant's visits go into a real store. Every
tenth visit, the brief gets the tokens that the newest quarter of the last 100 visits take as a log.
"""

import argparse
import json
import os
import tempfile
from collections import Counter
from pathlib import Path
from time import perf_counter

from msgspec.structs import replace

from ctx_lsp.core.brief.tokens import estimate
from ctx_lsp.core.records import Anchor, File, Stop, View, natural_id
from ctx_lsp.service import headless
from tests.bench.traces import stays

LOG, AHEAD = 100, 10  # visits


def record(project, time, path, edited):
    source = Path(project.root, path)
    source.parent.mkdir(parents=True, exist_ok=True)
    source.touch()
    text, task = project.text(path), project.task_id
    anchor = Anchor(text.id, 0, 0, text.digest(0))
    common = {"parent": task, "time": time, "path": path}
    project.store.put(Stop(id=os.urandom(10).hex(), anchor=anchor, edited=edited, **common))
    file = project.file(path) or File(id=natural_id(File, task, path), view=View(anchor), **common)
    counts = {"visits": file.visits + 1, "edits": file.edits + edited}
    project.store.put(replace(file, time=time, order=project.store.tick(), **counts))
    project.host.clock.replay(time)


def log_of(visits):
    return "\n".join(f"- `{path}:1`{' (edited)' * edited}" for _, path, edited in visits)


def replay(session, visits, totals):
    for done, visit in enumerate(visits[:-AHEAD], 1):
        record(session.project, *visit)
        if done < LOG or done % AHEAD:
            continue
        wanted = {path for _, path, edited in visits[done : done + AHEAD] if edited}
        quarter = log_of(visits[done - LOG // 4 : done])
        started = perf_counter()
        brief = headless.run(session, "ctx.brief", {"budget": estimate(quarter)}).text
        totals["seconds"] += perf_counter() - started
        texts = {"log": log_of(visits[done - LOG : done]), "quarter": quarter, "brief": brief}
        totals.update(briefs=1, wanted=len(wanted))
        for name, text in texts.items():
            totals[name] += sum(f"`{path}`" in text or f"`{path}:" in text for path in wanted)
            totals[name, "bytes"] += len(text.encode())


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("traces", type=Path)
    totals = Counter()
    for row in parser.parse_args().traces.read_text().splitlines():
        visits = [visit for sitting in json.loads(row)["sittings"] for visit in stays(sitting)]
        with tempfile.TemporaryDirectory() as home, tempfile.TemporaryDirectory() as root:
            os.environ["CTX_LSP_HOME"] = home
            with headless.open_session(Path(root), print) as session:
                replay(session, visits, totals)
    print(f"{totals['wanted']} files edited in the {AHEAD} visits after {totals['briefs']} briefs")
    labels = {"log": f"last {LOG} visits", "quarter": f"last {LOG // 4} visits", "brief": "brief"}
    for name, label in labels.items():
        size = totals[name, "bytes"] / totals["log", "bytes"]
        print(f"{label}: names {totals[name] / totals['wanted']:.1%}, in {size:.0%} of the bytes")
    print(f"{1000 * totals['seconds'] / totals['briefs']:.0f} ms a brief")


if __name__ == "__main__":
    main()

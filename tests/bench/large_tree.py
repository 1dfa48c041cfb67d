"""How long an editor waits while a mark is searched for in a very large repository.

    python -m tests.bench.large_tree [--files 200000]

One marked function moves to a far folder, and another is deleted, in a commit that also changes
2,000 other files. Times are against the start of an empty pygls server in the same run.
"""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from pathlib import Path

from tests.bench.bad_day import GOAL, empty_start
from tests.support.workspace import TOTAL, Workspace, code, where

CHANGED = 2000
DELETED = "def audit(ledger):\n    entries = ledger.unbalanced()\n    return escalate(entries)\n"


def import_commits(workspace, count):
    def commit(files):
        head = "commit refs/heads/main\ncommitter t <t@example.org> 1600000000 +0000\ndata 1\nc\n"
        return head + "".join(
            f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items()
        )

    def name(n):
        return f"d{n % 50}/e{n % 2000}/f{n}.py"

    first = {name(n): code(f"m{n % 5000}", 3) for n in range(count)}
    first |= {"a.py": code("a") + TOTAL + DELETED, "b.py": code("b"), "c.py": code("c")}
    second = {name(n): code(f"n{n}") for n in range(CHANGED)}
    second |= {"a.py": code("a"), "d49/sums.py": TOTAL}
    workspace.git("init", "-b", "main")
    stream = (commit(first) + commit(second)).encode()
    subprocess.run(["git", "fast-import", "--quiet"], input=stream, cwd=workspace.root, check=True)
    workspace.git("tag", "later")
    workspace.git("reset", "--hard", "later^")


def timed(action):
    began = time.monotonic()
    return action(), time.monotonic() - began


def measure(workspace):
    """Yields what was done, how long it took, and whether it has to be prompt."""
    editor = workspace.editor()
    editor.mark("moved", "a.py", 120)
    editor.mark("deleted", "a.py", 124)
    editor.mark("near", "b.py", 5)
    editor.mark("far", "c.py", 5)
    editor.quit()
    workspace.git("reset", "--hard", "later")

    editor = workspace.editor()
    mark, took = timed(lambda: editor.run("ctx.mark.goto", name="moved"))
    assert where(mark) == ("d49/sums.py", 0), mark
    yield "To the moved mark, straight after starting", took, False
    editor.marks()
    yield (
        "To the deleted one, afterwards",
        timed(lambda: editor.go("ctx.mark.goto", name="deleted"))[1],
        True,
    )

    workspace.git("checkout", "-b", "other")
    jumps, until = [], time.monotonic() + 5
    while time.monotonic() < until:
        name = "near" if len(jumps) % 2 else "far"
        jumps.append(timed(lambda name=name: editor.run("ctx.mark.goto", name=name))[1])
        time.sleep(0.05)
    yield "The slowest other jump during a search", max(jumps), True

    editor.marks()
    editor.edit("b.py", DELETED, (0, 0))
    mark, took = timed(lambda: editor.run("ctx.mark.goto", name="deleted"))
    assert where(mark) == ("b.py", 0), mark
    yield "To a function that was just pasted", took, True


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--files", type=int, default=200_000)
    args = parser.parse_args()
    with (
        tempfile.TemporaryDirectory() as scratch,
        closing(Workspace(Path(scratch, "project"), Path(scratch, "home"))) as workspace,
    ):
        import_commits(workspace, args.files)
        met, floor = True, statistics.median(empty_start() for _ in range(3))
        for what, took, must_be_prompt in measure(workspace):
            ratio = took / floor
            met &= ratio <= GOAL or not must_be_prompt
            print(f"{what:<46}{1000 * took:>6.0f} ms {ratio:>6.2f}", flush=True)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

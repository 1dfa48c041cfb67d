"""Replays recorded editor activity through ranking and task detection.

    python -m tests.bench.traces TRACES.jsonl

One participant a line: `{"sittings": [{"events": [[seconds, "select" | "edit", path], ...]}]}`.
Nobody labelled tasks: two sittings that share under half their files stand in for two tasks.
"""

import argparse
import json
from collections import Counter
from itertools import groupby, permutations
from pathlib import Path
from statistics import median

from ctx_lsp.core.activity import SECOND
from tests.support.activity import Window

SHORTEST_TASK = 16


def stays(sitting):
    """(time, path, edited) for each stay in a file."""
    runs = (list(run) for _, run in groupby(sitting["events"], key=lambda event: event[2]))
    return [(run[0][0] * SECOND, run[0][2], any(e[1] == "edit" for e in run)) for run in runs]


def ranking(people):
    hits, changes = Counter(), 0
    for sittings in people:
        window, recent = Window(), []
        for sitting in sittings:
            for index, (time, path, edited) in enumerate(sitting):
                if index:
                    changes += 1
                    likely = window.likely()
                    for top in (1, 3):
                        hits["likely", top] += path in likely[:top]
                        hits["recent", top] += path in recent[1 : top + 1]
                window.visit(path, edited, time)
                recent = [path, *(other for other in recent if other != path)]
    for top in (1, 3):
        print(
            f"next file in the top {top}, of {changes}: {hits['likely', top] / changes:.1%}; "
            f"most recent first {hits['recent', top] / changes:.1%}"
        )


def distinct(first, second):
    ours, theirs = ({path for _, path, _ in sitting} for sitting in (first, second))
    return len(ours & theirs) < min(len(ours), len(theirs)) / 2


def halves(sitting):
    return sitting[: len(sitting) // 2], sitting[len(sitting) // 2 :]


def play(window, part):
    """Replays stays after a short pause, and yields the task suggested after each."""
    shift = window.now + 30 * SECOND - part[0][0]
    for time, path, edited in part:
        window.visit(path, edited, time + shift)
        yield window.suggested


def taught(sittings):
    """A window that has done the first half of each sitting as a task, and is back in task 0."""
    window = Window()
    for number, sitting in enumerate(sittings):
        window.switch(str(number))
        list(play(window, halves(sitting)[0]))
    window.switch("0")
    return window


def returns(title, pairs):
    """Resumes one task for up to 30 stays, then drifts into the other for up to 10."""
    false, delays = Counter(), {"suggested": [], "certain": []}
    for first, second in pairs:
        window = taught([first, second])
        staying, drifting = (
            [{"suggested": task, "certain": window.detector.certain} for task in play(window, part)]
            for part in (halves(first)[1][:30], halves(second)[1][:10])
        )
        for level, found in delays.items():
            false[level] += any(step[level] for step in staying)
            found += [count for count, step in enumerate(drifting, 1) if step[level]][:1]
    for level, found in delays.items():
        print(
            f"{len(pairs)} returns ({title}): {level} {len(found) / len(pairs):.1%}, "
            f"after a median of {median(found):g} files; "
            f"{false[level] / (false[level] + len(found)):.1%} false"
        )


def quiet(people):
    """Finishes each task beside up to 12 others. Any suggestion counts as false."""
    alarms = changes = 0
    for tasks in people:
        for task in tasks:
            window = taught([task, *[other for other in tasks if distinct(task, other)][:12]])
            suggested = list(play(window, halves(task)[1]))
            alarms += sum(bool(name) for name, _ in groupby(suggested))
            changes += len(suggested)
    print(f"staying in one task beside many: {alarms} suggestions in {changes} changes of file")


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("traces", type=Path)
    rows = parser.parse_args().traces.read_text(encoding="utf-8-sig").splitlines()
    people = [[stays(sitting) for sitting in json.loads(row)["sittings"]] for row in rows]
    ranking(people)
    long = [[one for one in sittings if len(one) >= SHORTEST_TASK] for sittings in people]
    nearby = [
        (first, second)
        for tasks in long
        for index, first in enumerate(tasks)
        for second in [later for later in tasks[index + 1 :] if distinct(first, later)][:2]
    ]
    returns("the next two sittings", nearby)
    returns("all pairs", [p for tasks in long for p in permutations(tasks, 2) if distinct(*p)])
    quiet(long)


if __name__ == "__main__":
    main()

"""Replays recorded editor activity through ranking and task detection.

    python -m tests.bench.traces TRACES.jsonl

One participant a line: `{"sittings": [{"events": [[seconds, "select" | "edit", path], ...]}]}`.
Nobody labelled tasks: two sittings that share under half their files stand in for two tasks.

Each participant's returns are scored with the lead to suggest that the others' returns choose.
"""

import argparse
import json
import random
from collections import Counter
from itertools import chain, groupby, permutations
from pathlib import Path
from statistics import median, quantiles
from typing import NamedTuple

from ctx_lsp.core.activity import SECOND
from tests.support.activity import Window

SHORTEST_TASK = 16
LEADS = range(1, 7)
MOST_FALSE = 0.06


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


def taught(sittings, lead, with_claims=False):
    """A window that has done the first half of each sitting as a task, and is back in task 0. The
    traces have no branches, so `with_claims` takes the files edited for those that one changed."""
    window = Window(lead=lead)
    for number, sitting in enumerate(sittings):
        window.switch(str(number))
        list(play(window, halves(sitting)[0]))
    window.switch("0")
    if with_claims:
        claim = "changed on the branch of"
        edited = {
            task: {path: claim for path, use in files.items() if use.edits}
            for task, files in window.files.items()
        }
        window.detector.note_claims(edited)
    return window


class Outcome(NamedTuple):
    is_false: bool  # the other task came up before the return
    delay: int | None  # in stays, if the return was noticed


def trial(pair, lead, with_claims):
    """Resumes one task for up to 30 stays, then drifts into the other for up to 10. Returns the
    outcome for a suggestion, and that for an automatic switch."""
    window = taught(pair, lead, with_claims)
    staying, drifting = (
        [(bool(task), window.detector.certain) for task in play(window, halves(sitting)[1][:most])]
        for sitting, most in zip(pair, (30, 10), strict=True)
    )
    return [
        Outcome(
            any(step[level] for step in staying),
            next((count for count, step in enumerate(drifting, 1) if step[level]), None),
        )
        for level in (0, 1)
    ]


def rates(outcomes):
    """The share of returns noticed, and the share of alarms that were false."""
    noticed = sum(outcome.delay is not None for outcome in outcomes)
    false = sum(outcome.is_false for outcome in outcomes)
    return noticed / len(outcomes), false / max(1, false + noticed)


def best_lead(people):
    """The one that notices most within `MOST_FALSE`. Each person is `{lead: trials}`."""

    def merit(lead):
        noticed, false = rates([suggested for trials in people for suggested, _ in trials[lead]])
        return -max(false, MOST_FALSE), noticed, -false

    return max(LEADS, key=merit)


def leads_without_each(people):
    return [best_lead(people[:index] + people[index + 1 :]) for index in range(len(people))]


def report(title, by_person):
    """The ranges hold 95% of samples of participants, since one person's returns are alike."""
    chance, outcomes = random.Random(0), list(chain(*by_person))
    samples = (chance.choices(by_person, k=len(by_person)) for _ in range(2000))
    spreads = zip(*(rates(list(chain(*sample))) for sample in samples), strict=True)
    noticed, false = (
        f"{rate:.1%} ({cuts[0]:.0%} to {cuts[-1]:.0%})"
        for rate, cuts in zip(rates(outcomes), (quantiles(s, n=40) for s in spreads), strict=True)
    )
    delay = median([outcome.delay for outcome in outcomes if outcome.delay] or [0])
    print(f"  {title}: {noticed}, after a median of {delay:g} files; {false} false")


def returns(pairs_by_person, with_claims):
    """Returns the lead with which each person was scored."""
    people = [
        {lead: [trial(pair, lead, with_claims) for pair in pairs] for lead in LEADS}
        for pairs in pairs_by_person
    ]
    leads = leads_without_each(people)
    scored = [trials[lead] for trials, lead in zip(people, leads, strict=True)]
    evidence = "visits and changed files" if with_claims else "visits alone"
    print(f"{sum(map(len, scored))} returns of {len(people)} participants, by {evidence}")
    print(f"  leads: {leads}; all participants together choose {best_lead(people)}")
    for level, title in enumerate(("suggested", "switched")):
        report(title, [[each[level] for each in trials] for trials in scored])
    return leads


def quiet(people, leads):
    """Finishes each task beside up to 12 others. Any suggestion counts as false."""
    alarms = changes = 0
    for tasks, lead in zip(people, leads, strict=True):
        for task in tasks:
            window = taught([task, *[other for other in tasks if distinct(task, other)][:12]], lead)
            suggested = list(play(window, halves(task)[1]))
            alarms += sum(bool(name) for name, _ in groupby(suggested))
            changes += len(suggested)
    print(f"  staying in one task beside many: {alarms} suggestions in {changes} changes of file")


def pairs_of(tasks):
    return [pair for pair in permutations(tasks, 2) if distinct(*pair)]


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("traces", type=Path)
    rows = parser.parse_args().traces.read_text(encoding="utf-8-sig").splitlines()
    people = [[stays(sitting) for sitting in json.loads(row)["sittings"]] for row in rows]
    ranking(people)
    long = [[one for one in sittings if len(one) >= SHORTEST_TASK] for sittings in people]
    long = list(filter(pairs_of, long))
    if len(long) < 2:
        parser.error("Scoring returns takes two participants who each have two distinct sittings.")
    pairs = list(map(pairs_of, long))
    quiet(long, returns(pairs, with_claims=False))
    returns(pairs, with_claims=True)


if __name__ == "__main__":
    main()

"""How often a mark follows its function into another file, through the real server.

    python -m tests.bench.moved CLONES OWNER/NAME[:SUFFIX]...

CLONES holds each repository at OWNER+NAME/repo. SUFFIX is py (the default), go or rs.
Marks are set at each New Year's commit, and looked up at the next one's. A function counts if it
has four lines or more and its name is unique. It moved if that name is then unique in another file
and 70% of its words are the same. It was deleted if its name and its long lines are nowhere.
"""

import argparse
import ast
import random
import re
import subprocess
import sys
import tempfile
import warnings
from collections import Counter, defaultdict
from contextlib import closing
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Indel

from tests.support.workspace import Workspace, where

YEARS = range(2017, 2026)
MOVED_A_YEAR, DELETED_A_YEAR = 12, 4
FIRST_LINE = {
    "go": re.compile(r"()func (?:\([^)]*\) )?(\w+)"),
    "rs": re.compile(r"(\s*)(?:pub(?:\(\w+\))? )?fn (\w+)"),
}


class Function(NamedTuple):
    path: str
    line: int
    body: list[str]


class Case(NamedTuple):
    kind: str
    place: tuple[str, int]
    expected: tuple[str, int] | None


@cache
def spans(text, suffix):
    """The name, first line and end of each function. Formatted Go and Rust need no parser."""
    if suffix == "py":
        try:
            nodes = ast.walk(ast.parse(text))
        except (SyntaxError, ValueError):
            return []
        kinds = ast.FunctionDef, ast.AsyncFunctionDef
        return [(n.name, n.lineno - 1, n.end_lineno) for n in nodes if isinstance(n, kinds)]
    lines, found = text.split("\n"), []
    for row, line in enumerate(lines):
        if first := FIRST_LINE[suffix].match(line):
            rest = () if line.endswith((";", "}")) else range(row, len(lines))
            last = next((at for at in rest if lines[at] == first[1] + "}"), row)
            found.append((first[2], row, last + 1))
    return found


def functions_at(workspace, commit, suffix):
    workspace.git("checkout", "-f", "-B", "work", commit)
    by_name = defaultdict(list)
    for file in sorted(workspace.root.rglob(f"*.{suffix}")):
        path = file.relative_to(workspace.root).as_posix()
        if file.is_file() and not file.is_symlink() and not path.startswith("vendor/"):
            text = file.read_text("utf-8-sig", "replace")
            lines = [line.strip() for line in text.split("\n")]
            for name, start, end in spans(text, suffix):
                by_name[name].append(Function(path, start, lines[start:end]))
    return by_name


def cases(before, after, chance):
    remaining = {line for same in after.values() for function in same for line in function.body}
    moved, deleted = [], []
    for name, (old, *twins) in before.items():
        if twins or len(old.body) < 4:
            continue
        now = after.get(name, [])
        if not now and not any(len(line) > 20 and line in remaining for line in old.body):
            deleted.append(old)
        elif len(now) == 1 and now[0].path != old.path:
            words = (" ".join(side.body).split() for side in (old, now[0]))
            if Indel.normalized_similarity(*words) >= 0.7:
                moved.append((old, now[0]))
    for old in chance.sample(deleted, min(DELETED_A_YEAR, len(deleted))):
        yield Case("deleted", old[:2], None)
    for old, new in chance.sample(moved, min(MOVED_A_YEAR, len(moved))):
        yield Case("moved, first line", old[:2], new[:2])
        once = [text for text in old.body[1:] if old.body.count(text) == 1 == new.body.count(text)]
        if once := [text for text in once if re.search(r"\w", text)]:
            text = chance.choice(once)
            inside = [(side.path, side.line + side.body.index(text)) for side in (old, new)]
            yield Case("moved, a line inside", *inside)


def score_year(workspace, old, new, suffix, score):
    after, before = (functions_at(workspace, commit, suffix) for commit in (new, old))
    chosen = list(cases(before, after, random.Random(old)))
    if not chosen:
        return
    editor = workspace.editor()
    for number, case in enumerate(chosen):
        editor.mark(f"m{number}", *case.place)
    editor.quit()
    workspace.git("reset", "--hard", new)
    editor = workspace.editor()
    marks = editor.marks()
    editor.quit()
    for number, case in enumerate(chosen):
        mark = marks[f"m{number}"]
        landed = where(mark) if mark["status"] in ("exact", "similar") else None
        verdict = "right" if landed == case.expected else "wrong" if landed else "lost"
        score[case.kind][verdict] += 1
        if verdict != "right":
            print(f"{old[:8]} {case.place}: expected {case.expected}, got {landed}", flush=True)


def score_project(repository, suffix, score):
    def new_year(year):
        options = "-1", "--first-parent", f"--before={year}-01-01T00:00Z", "HEAD"
        return subprocess.check_output(["git", "rev-list", *options], cwd=repository, text=True)

    for old, new in pairwise(new_year(year).strip() for year in YEARS):
        if old and old != new:
            with (
                tempfile.TemporaryDirectory() as scratch,
                closing(Workspace(Path(scratch, "project"), Path(scratch, "home"))) as workspace,
            ):
                workspace.git("clone", "--shared", "--no-checkout", str(repository), ".")
                workspace.git("sparse-checkout", "set", "--no-cone", f"*.{suffix}")
                score_year(workspace, old, new, suffix, score)
    spans.cache_clear()


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("clones", type=Path)
    parser.add_argument("projects", nargs="+")
    args = parser.parse_args()
    warnings.simplefilter("ignore")  # old code's invalid escapes
    score = defaultdict(Counter)
    for project in args.projects:
        name, _, suffix = project.replace("/", "+").partition(":")
        score_project((args.clones / name / "repo").resolve(), suffix or "py", score)
    met = True
    for kind, verdicts in sorted(score.items()):
        right, wrong = (100 * verdicts[each] / verdicts.total() for each in ("right", "wrong"))
        met &= right >= 80 if kind == "deleted" else right >= 92 and wrong <= 2
        print(f"{kind:<22}{verdicts.total():>5} places{right:>7.1f}% right{wrong:>6.1f}% wrong")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())

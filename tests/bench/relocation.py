"""How often a place is found again, and how the time grows with the file.

    python -m tests.bench.relocation [--places PLACES.jsonl --clones DIR]

PLACES has one changed file a line: {source, repo, old, new, places: [{line, expect}]}, where `old`
and `new` are git object names and `expect` lists the right lines, none for a deleted one. DIR holds
each repository at OWNER+NAME/repo.
"""

import argparse
import ast
import json
import keyword
import random
import re
import subprocess
import sys
import sysconfig
import time
from collections import Counter, defaultdict
from pathlib import Path

from ctx_lsp.core.relocation import Relocation

LINE_LENGTHS = (60, 88, 120)
PLACES_A_FILE = 150


def split_lines(text):
    return re.split(r"\r\n|\r|\n", text)


def standard_library(every):
    paths = sorted(Path(sysconfig.get_path("stdlib")).glob("*.py"))[::every]
    return [path.read_text(encoding="utf-8") for path in paths]


def judge(score, landing, expected):
    """A deleted line is right only when reported gone. Any other line offered is wrong."""
    found = landing.status != "gone"
    right = landing.line in expected if found else not expected
    score.update(places=1, right=right, wrong=found and not right)
    return right


def sample(places):
    return random.Random(0).sample(places, min(len(places), PLACES_A_FILE))


def nodes(text):
    """The (line, column) of every statement, name and parameter, in the syntax tree's order."""
    lines, found, pending = split_lines(text), [], [ast.parse(text)]
    while pending:
        node = pending.pop()
        if isinstance(node, ast.stmt | ast.Name | ast.arg):
            before = lines[node.lineno - 1].encode()[: node.col_offset]
            found.append((node.lineno - 1, len(before.decode())))
        if not isinstance(node, ast.JoinedStr):  # Python 3.11 has no true positions inside
            pending += ast.iter_child_nodes(node)
    return found


def reformatted(text, line_length):
    command = [sys.executable, "-m", "ruff", "format", "--isolated", f"--line-length={line_length}"]
    done = subprocess.run([*command, "-"], input=text.encode(), capture_output=True, check=True)
    return done.stdout.decode()


def score_formatting(texts):
    """Places on the lines that `ruff format` changed; the same node of the tree is the answer."""
    score = Counter()
    for text in texts:
        old, before = split_lines(text), nodes(text)
        for line_length in LINE_LENGTHS:
            after = reformatted(text, line_length)
            new = split_lines(after)
            pairs = zip(before, nodes(after), strict=True)
            relocation = Relocation(old, new)
            for place, expected in sample([(a, b) for a, b in pairs if old[a[0]] != new[b[0]]]):
                landing = relocation.find(*place)
                if judge(score, landing, [expected[0]]):
                    score.update(same_column=landing.column == expected[1])
    return score


def functions(text):
    """The lines of each function and method, decorators included, grouped by their parent."""
    module = ast.parse(text)
    for parent in [module, *module.body]:
        if isinstance(parent, ast.Module | ast.ClassDef):
            yield [
                range(min(n.lineno for n in [node, *node.decorator_list]) - 1, node.end_lineno)
                for node in parent.body
                if isinstance(node, ast.FunctionDef)
            ]


def refactored(text, rng, rename=0.0, reorder=0.0, delete=0.0):
    """(old line, new text) rows, with these shares of names and functions changed."""
    lines = split_lines(text)
    words = sorted(set(re.findall(r"[A-Za-z_]\w*", text)) - {*keyword.kwlist, "self"})
    names = {
        word: "".join(rng.choices("abcdefghijklmnopqrstuvwxyz", k=rng.randint(4, 9)))
        for word in words
        if rng.random() < rename
    }
    slots = [[number] for number in range(len(lines))]
    for siblings in functions(text):
        moving = [span for span in siblings if rng.random() < reorder]
        source = dict(zip(moving, rng.sample(moving, len(moving)), strict=True))
        for span in siblings:
            kept = [] if rng.random() < delete else source.get(span, span)
            slots[span.start : span.stop] = [kept] + [[]] * (len(span) - 1)
    return [
        (number, re.sub(r"\w+", lambda word: names.get(word[0], word[0]), lines[number]))
        for slot in slots
        for number in slot
    ]


def score_refactoring(texts, **shares):
    """Places on the lines of functions, after a seeded change whose answers are known."""
    score = Counter()
    for text in texts:
        old, rows = split_lines(text), refactored(text, random.Random(0), **shares)
        now = {number: [at] for at, (number, _) in enumerate(rows)}
        relocation = Relocation(old, [line for _, line in rows])
        inside = [i for siblings in functions(text) for span in siblings for i in span]
        for line in sample(inside):
            judge(score, relocation.find(line, 0), now.get(line, []))
    return score


def score_labelled(places, clones):
    scores = defaultdict(Counter)
    for case in map(json.loads, places.read_text(encoding="utf-8").splitlines()):
        show = ["git", "-C", clones / case["repo"].replace("/", "+") / "repo", "show"]
        versions = (subprocess.check_output([*show, case[side]]) for side in ("old", "new"))
        relocation = Relocation(*(split_lines(v.decode("utf-8-sig", "replace")) for v in versions))
        group = "everyday" if case["source"] == "codetracker" else "hard"
        for place in case["places"]:
            judge(scores[group], relocation.find(place["line"], 0), place["expect"])
    return scores


def shapes(size):
    """Pairs of versions, by name, that make a naive diff quadratic."""
    rng = random.Random(0)
    code = [f"    total_{n} = compute(item_{n}, {n % 7})" for n in range(size)]
    few = rng.choices(["}", "", "return 0;", "break;"], k=size)
    yield "one edit", code, [*code[: size // 2], "changed()", *code[size // 2 + 1 :]]
    yield "every 50th line", code, [t if n % 50 else t + "  # why" for n, t in enumerate(code)]
    yield "every line", code, [line.replace("compute", "work_out") for line in code]
    yield "shuffled", code, rng.sample(code, size)
    yield "unrelated", code, [f"<li>{rng.random()}</li>" for _ in code]
    yield "identical lines", ["a", *["pass"] * size, "b"], ["c", *["pass"] * (size + 5), "d"]
    yield "four distinct lines", few, [line for line in few if rng.random() > 0.01]


def seconds_to_find(old, new):
    def once():
        start = time.process_time()
        Relocation(old, new).find(len(old) // 2, 4)
        return time.process_time() - start

    return min(once() for _ in range(3))


def report(name, score, right=0.0, wrong=100.0):
    """Print a row, and say whether it meets its goals."""
    share = {key: 100 * count / score["places"] for key, count in score.items()}
    column = f", {share['same_column']:.1f}% to the column" if "same_column" in share else ""
    is_met = share["right"] >= right and share["wrong"] <= wrong
    print(
        f"{name:<34}{score['places']:>6} places: {share['right']:.1f}% right, "
        f"{share['wrong']:.1f}% wrong{column}{'' if is_met else '  MISSED'}"
    )
    return is_met


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--places", type=Path)
    parser.add_argument("--clones", type=Path)
    parser.add_argument("--every", type=int, default=4, help="take each Nth standard library file")
    args = parser.parse_args()
    if bool(args.places) != bool(args.clones):
        parser.error("--places and --clones go together")

    met = []
    if args.places:
        scores = score_labelled(args.places, args.clones)
        met.append(report("labelled, hard", scores["hard"], right=88, wrong=6))
        met.append(report("labelled, everyday", scores["everyday"], right=96.5))
    texts = standard_library(args.every)
    met.append(report("changed by ruff format", score_formatting(texts), right=99))
    report("a third of names changed", score_refactoring(texts, rename=1 / 3))
    report("functions shuffled", score_refactoring(texts, reorder=1))
    report("a third of functions deleted", score_refactoring(texts, delete=1 / 3))
    report("some of each", score_refactoring(texts, rename=0.1, reorder=0.3, delete=0.1))

    print("\nThe first find in 100,000 lines, and its ratio to 10,000 (linear is 10):")
    for (name, *small), (_, *large) in zip(shapes(10_000), shapes(100_000), strict=True):
        seconds = seconds_to_find(*large)
        ratio = seconds / seconds_to_find(*small)
        met.append(ratio < 30)
        print(f"{name:<34}{1000 * seconds:>6.0f} ms {ratio:>5.1f}{'' if met[-1] else '  MISSED'}")
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())

import subprocess
import sys

from hypothesis import given
from hypothesis import strategies as st

from ctx_lsp.core.relocation import Relocation, follow_column
from ctx_lsp.core.relocation.diff import matching_runs
from ctx_lsp.core.relocation.look_alikes import look_alikes
from ctx_lsp.core.relocation.passage import Passage, Source

pieces = st.sampled_from([*"(){}[],'\"# \t\f😀é", "    ", "if", "total", "count", "load_all", "x"])
lines = st.lists(pieces, max_size=8).map("".join)
texts = st.lists(lines, min_size=1, max_size=14)
numbers = st.lists(st.integers(0, 60), min_size=1, max_size=40, unique=True)


@st.composite
def changes(draw):
    """Two versions that have lines in common."""
    pool = st.sampled_from(draw(texts))
    return tuple(draw(st.lists(pool | lines, min_size=1, max_size=14)) for _ in range(2))


def statements(ids):
    return [f"value_{n} = compute({n}, scale)" for n in ids]


@given(changes(), st.integers(0, 30))
def test_a_landing_is_inside_the_text_and_its_status_is_true(change, column):
    old, new = change
    relocation = Relocation(old, new)
    for line, text in enumerate(old):
        across = look_alikes(Passage(Source("a.py", old), line), column, Source("b.py", new))
        for landing in [relocation.find(line, column), *across]:
            assert 0 <= landing.line < len(new)
            assert 0 <= landing.column <= len(new[landing.line])
            if landing.status != "gone":
                is_same = "".join(text.split()) == "".join(new[landing.line].split())
                assert is_same == (landing.status == "exact")


@given(changes(), st.booleans())
def test_answers_do_not_depend_on_earlier_questions(change, fuzzy):
    shared = Relocation(*change, fuzzy)
    for line in reversed(range(len(change[0]))):
        assert shared.find(line, 1) == Relocation(*change, fuzzy).find(line, 1)


@given(texts, st.data())
def test_inserting_lines_keeps_every_place(old, data):
    at = data.draw(st.integers(0, len(old)))
    relocation = Relocation(old, [*old[:at], "inserted = 1", "inserted += 2", *old[at:]])
    for line in range(len(old)):
        assert relocation.find(line, 0) == (line + 2 * (line >= at), 0, "exact")


@given(numbers, st.data(), st.booleans())
def test_look_alikes_are_told_apart_through_moves_and_deletions(ids, data, fuzzy):
    kept = data.draw(st.lists(st.sampled_from(ids), min_size=1, unique=True))
    relocation = Relocation(statements(ids), statements(kept), fuzzy)
    for line, n in enumerate(ids):
        landing = relocation.find(line, 3)
        assert landing == (kept.index(n), 3, "exact") if n in kept else landing.status == "gone"


@given(numbers, st.data())
def test_a_word_is_found_wherever_the_lines_break(ids, data):
    def wrap():
        breaks = st.sampled_from([" ", " ", "\n", "\n  "])
        text, places = "call(", []
        for n in ids:
            text += data.draw(breaks)
            places.append((text.count("\n"), len(text.rpartition("\n")[2])))
            text += f"item_{n},"
        return (text + ")").split("\n"), places

    (old, before), (new, after) = wrap(), wrap()
    relocation = Relocation(old, new)
    assert [relocation.find(*place)[:2] for place in before] == after


@given(lines, lines, st.integers(-2, 40))
def test_a_column_is_inside_the_new_line(old, new, column):
    assert 0 <= follow_column(old, new, column) <= len(new)


@given(st.lists(st.integers(0, 9)), st.lists(st.integers(0, 9)))
def test_runs_are_equal_and_in_order(old, new):
    old_end = new_end = 0
    for i, j, size in matching_runs(old, new):
        assert i >= old_end
        assert j >= new_end
        assert old[i : i + size] == new[j : j + size] != []
        old_end, new_end = i + size, j + size


def test_a_line_that_only_shifted_needs_no_fuzzy_matching():
    program = """
import sys
from ctx_lsp.core.relocation import Relocation
print(*Relocation(["a", "b"], ["new", "a", "b"]).find(1, 0), "rapidfuzz" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", program]).split() == [
        b"2",
        b"0",
        b"exact",
        b"False",
    ]

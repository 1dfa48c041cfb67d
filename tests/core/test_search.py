import pytest

from ctx_lsp.core.activity import DAY
from ctx_lsp.core.places.text import Text, line_digest
from ctx_lsp.core.records import Anchor, Record
from ctx_lsp.core.search import Entry, search
from ctx_lsp.core.search.lines import File

CART = """\
class Cart:
    def total(self):
        prices = self.Prices()
        return sum(prices)

    def subtotal(self):
        port = "host:80"
        return sum(prices)
"""
NOW = 400 * DAY


class History:
    def __init__(self, **files):
        self.files = {f"shop/{name}.py": source for name, source in files.items()}
        self.entries, self.texts = [], {}

    def visit(self, name, row, days_ago=0, title="", task="main"):
        text = Text.of(self.files[path := f"shop/{name}.py"])
        self.texts[text.id] = text.lines
        record = Record(id=str(len(self.entries)), time=NOW - days_ago * DAY)
        anchor = Anchor(text.id, row, 0, text.digest(row))
        self.entries.append(Entry(record, path, anchor, title, task))

    def task_names(self):
        return {entry.task for entry in self.entries}

    def paths(self):
        return {entry.path for entry in self.entries}

    def latest(self):
        return [e for e in self.entries if e.title or e.record.time > NOW - 3 * DAY]

    def older(self, path, digests):
        older = (e for e in self.entries if e.path == path and e not in self.latest())
        return [e for e in older if digests is None or e.anchor.digest in digests]

    def file(self, path):
        return self.files.get(path)

    def old_texts(self, ids):
        return [(id, self.texts[id]) for id in ids]

    def rows(self, query, limit=50):
        return [hit.entry.anchor.line for hit in search(query, self, limit, NOW)]


@pytest.fixture
def history():
    history = History(cart=CART)
    for row in (2, 3, 6, 7):
        history.visit("cart", row, days_ago=row)
    return history


@pytest.mark.parametrize(
    ("query", "rows"),
    [
        ("SELF.prices", [2]),
        ("sum prices", [3, 7]),
        ("sum subtotal", [7]),
        ("cart.total()", [2, 3]),
        ("subt otal", [6, 7]),
        ("total", [2, 3, 6, 7]),
        ("shop/ port", [6]),
        ("sum port", []),
        ("host:80", [6]),
        ("cart.py:7", [6, 7, 3, 2]),
        ("/home/me/shop/cart.py:4:9 sum", [3, 7]),
        ("cart.py:200", []),
        ("main sum", [3, 7]),
        ("main", []),
        ("", [2, 3, 6, 7]),
    ],
)
def test_a_place_must_hold_every_word(history, query, rows):
    assert history.rows(query) == rows


def test_a_name_beats_a_whole_word_beats_a_part_and_a_year_costs_as_much():
    history = History(a="tax\ntaxes\npass\ntax = 1\n")
    history.visit("a", 1)
    history.visit("a", 0, days_ago=3)
    history.visit("a", 2, days_ago=9, title="tax")
    history.visit("a", 3, days_ago=365)
    assert history.rows("tax") == [2, 0, 1, 3]
    assert history.rows("tax", limit=1) == [2]


def test_a_line_is_one_result_however_often_it_was_seen_and_wherever_it_went(history):
    history.files["shop/cart.py"] = "import os\n" * 5 + CART
    history.visit("cart", 7)
    (hit,) = search("self.prices", history, 50, NOW)
    assert (hit.row, hit.entry.record.time) == (7, NOW)


@pytest.mark.parametrize("now", [None, CART.replace("Prices", "costs")])
def test_a_line_that_is_no_longer_there_is_found_as_it_was(history, now):
    history.files["shop/cart.py"] = now
    assert history.rows("self.prices") == [2]


def test_a_secret_cannot_be_guessed_by_searching_for_it():
    history = History(a='password = "Xk29fjQ81mZp7q"\n')
    history.visit("a", 0)
    assert (history.rows("password"), history.rows("xk29")) == ([0], [])


def test_the_quick_digests_are_the_stored_ones():
    lines = ["\ufeffa", " b\t= 1 \r", "é\u00a0c", "", "x " * 1500, "y" * 150 + " " * 100]
    found = File("a", "\n".join(lines), [])
    rows = [found.row_of(Anchor("", 0, 0, line_digest(line)))[0] for line in lines]
    assert rows == list(range(len(lines)))

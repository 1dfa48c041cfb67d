import pytest
from hypothesis import given
from hypothesis import strategies as st

from ctx_lsp.core.activity import DAY
from ctx_lsp.core.likeness import likeness
from ctx_lsp.core.ranking import SHORTLIST, likely_next
from tests.support.activity import Window


def likely(paths):
    window = Window()
    window.walk(paths)
    return window.likely()


def test_with_nothing_else_to_go_on_it_is_recency():
    assert likely("a b c d e") == ["d", "c", "b", "a"]


def test_the_previous_file_leads_whatever_the_scores():
    assert likely("cart.h* cart.c cart.h* cart.c cart.h* notes cart.c")[0] == "notes"


def test_a_file_used_together_with_this_one_moves_up():
    assert likely("view model a b c view")[:2] == ["c", "model"]


def test_an_old_neighbour_is_found_beyond_the_shortlist():
    others = " ".join(f"f{number}" for number in range(SHORTLIST * 2))
    assert "model" in likely(f"view model view model {others} view")[:10]


def test_an_edited_file_moves_up():
    assert likely("a* b c d") == ["c", "a", "b"]


def test_stops_within_a_file_count_as_one_stay():
    assert likely("a b b b b b b c d e") == likely("a b c d e")
    assert likely("a* a a b c d") == likely("a* b c d")


def test_a_file_with_a_like_name_moves_up():
    assert likely("tests/test_cart.py log.py db.py cart.py")[1] == "tests/test_cart.py"


def test_the_trail_orders_visits_of_the_same_millisecond():
    window = Window()
    for path in "abcde":
        window.visit(path, time=DAY)
    assert window.likely() == ["d", "c", "b", "a"]


@given(
    walk=st.lists(st.tuples(st.sampled_from("abcdef_"), st.booleans(), st.integers(0, 10**9))),
    current=st.sampled_from([None, "a", "unknown"]),
    kept=st.integers(0, 5),
)
def test_each_other_file_comes_once_whatever_the_trail_and_clock(walk, current, kept):
    window = Window()
    for step in walk:
        window.visit(*step)
    files = window.files["main"]
    files.pop("b", None)
    ranked = likely_next(current, files, window.trails["main"][kept:], 0)
    assert sorted(ranked) == sorted(files.keys() - {current})


@pytest.mark.parametrize(
    ("one", "other", "expected"),
    [
        ("HTTPServer.cs", "http_server.cs", 1),
        ("cart/CartView.ts", "cart/view.test.ts", 0.75),
        ("größe/商品.py", "größe/menge.py", 0.5),
        ("a.py", "b.md", 0),
        ("_", "", 0),
    ],
)
def test_likeness_is_the_share_of_common_words(one, other, expected):
    assert likeness(one, other) == expected

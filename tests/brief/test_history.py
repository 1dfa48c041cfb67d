from datetime import UTC

from ctx_lsp.core.activity import DAY, HOUR, MINUTE
from ctx_lsp.core.brief.history import BriefStop, by_importance, stretches, summary
from ctx_lsp.core.brief.wording import period
from tests.support.activity import Stop, Window


def walked(paths):
    window = Window()
    window.walk(paths)
    return window


def subjects(trail):
    return ["".join(dict.fromkeys(stop.path for stop in stretch)) for stretch in stretches(trail)]


def test_a_break_ends_a_stretch():
    assert subjects([Stop("a", 0), Stop("b", MINUTE), Stop("a", 2 * HOUR)]) == ["ab", "a"]


def test_so_does_moving_on_to_other_files_but_not_a_detour():
    assert subjects(walked("a b " * 6 + "x y " * 6).trails["main"]) == ["ab", "xy"]
    assert subjects(walked("a b " * 6 + "x y " + "a b " * 6).trails["main"]) == ["abxy"]


def test_flicking_through_files_is_left_out_unless_one_was_edited():
    flicks = [Stop(path, MINUTE + n * 300, path == "e") for n, path in enumerate("bcdefg")]
    assert subjects([Stop("a", 0), *flicks, Stop("a", 2 * MINUTE)]) == ["abeg"]


def test_a_summary_tells_edited_from_read_and_says_each_once():
    stays = [
        BriefStop("shop/cart.py", "add()", True),
        BriefStop("shop/cart.py", "Cart", False),
        *[BriefStop("shop/cart.py", "total()", True), BriefStop("shop/tax.py", "rate()", False)]
        * 2,
        *(BriefStop(f"shop/{name}.py", None, False) for name in "abcd"),
    ]
    assert summary(stays, ["tests/a.py"]) == (
        "edited `cart.py` (`total(), add()`); read `tax.py`, `shop/a.py`, `b.py` and 2 more"
    )
    assert summary([BriefStop("shop/tax.py", "rate()", False)], []) == "read `tax.py` (`rate()`)"


def test_a_file_much_used_long_ago_stays_near_the_top():
    window = walked("core x " * 10 + " ".join(f"f{n}" for n in range(1500)))
    files = sorted(window.files["main"].values(), key=lambda file: -file.time)
    ranked = by_importance(files, window.trails["main"][-1000:], window.now)
    assert ranked[0] == "f1499"
    assert "core" in ranked[:6]


def test_a_period():
    assert period(DAY, DAY + 25 * MINUTE, UTC) == "Jan 2 00:00, 25 min"
    assert period(DAY, DAY + 3 * HOUR, UTC) == "Jan 2 00:00, 3 hours"

from ctx_lsp.core.activity import DAY, MINUTE
from ctx_lsp.core.interest import interest


def minutely(keys):
    return [(key[0], n * MINUTE, key.endswith("*")) for n, key in enumerate(keys.split())]


def test_edits_outweigh_visits_and_visits_add_up():
    assert list(interest(minutely("a* b c b d"), 4 * MINUTE)) == ["a", "b", "d", "c"]


def test_interest_halves_in_two_hours_of_work():
    assert interest(minutely("a" + " b" * 120), 120 * MINUTE)["a"] == 0.5


def test_a_holiday_does_not_wipe_out_what_mattered():
    visits = [*minutely("a* b a*"), ("c", 30 * DAY, False)]
    assert list(interest(visits, 400 * DAY)) == ["a", "c", "b"]
    assert interest(visits, 400 * DAY) == interest(visits, 31 * DAY)


def test_any_key_will_do_and_a_clock_set_back_adds_nothing():
    assert interest(iter([(("a.py", "total"), DAY, False)]), 0) == {("a.py", "total"): 1}
    assert interest([], 0) == {}

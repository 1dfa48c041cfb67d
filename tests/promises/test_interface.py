"""A program written against one release keeps working in every later one."""

from tests.support import interface


def test_nothing_public_is_removed_and_what_is_new_is_recorded():
    now, promised = interface.items(), interface.recorded()
    assert sorted(promised - now) == [], "these were released, so they must stay"
    assert sorted(now - promised) == [], "run `make docs` to make these a promise"

import gc
import weakref

import pytest

from ctx_lsp.lsp import garbage


class Cycle:
    def __init__(self):
        self.itself = self


@pytest.mark.skipif(not gc.get_threshold()[2], reason="this Python collects in small steps")
def test_old_garbage_waits_until_the_user_has_paused(request):
    usual = gc.get_threshold()
    request.addfinalizer(lambda: (gc.unfreeze(), gc.set_threshold(*usual)))
    with garbage.loading():
        pass
    cycle = Cycle()
    gc.collect()
    left = weakref.ref(cycle)
    del cycle
    _growth = [[] for _ in range(500_000)]
    garbage.collect_if_due(quiet_for=1)
    assert left()
    garbage.collect_if_due(quiet_for=60)
    assert not left()

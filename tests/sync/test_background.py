"""Windows that sync by themselves."""

from contextlib import suppress

from filelock import FileLock, Timeout

from tests.support.machines import packs_in, readable_bytes
from tests.support.workspace import wait_for


def is_watched(machine):
    with suppress(Timeout), FileLock(machine.store.with_suffix(".sync-watch"), timeout=0):
        return False
    return True


def test_changes_reach_another_window_through_the_hot_tier(laptop, desktop, valkey, remote):
    for each in (laptop, desktop):
        urls = f"remote = '{remote.as_uri()}'\nhot = '{valkey.url}'"
        each.configure(f"[sync]\n{urls}\ninterval_seconds = 3600")
    here, there = laptop.editor(), desktop.editor()
    wait_for(lambda: len(valkey.client().client_list("pubsub")) == 2)
    wait_for(
        lambda: all(each.store.with_suffix(".sync-tasks").exists() for each in (laptop, desktop))
    )
    here.mark("m", "a.py", 12)
    wait_for(lambda: "m" in there.marks())
    assert b"a.py" not in readable_bytes(remote)

    valkey.kill()
    wait_for(here.warnings)
    here.mark("offline", "a.py", 20)
    valkey.start()
    wait_for(lambda: "offline" in there.marks())
    (warning,) = here.warnings()
    assert "does not answer" in warning

    here.kill()  # the sync outlives it just long enough to write through
    wait_for(lambda: not is_watched(laptop))
    assert b"offline" in readable_bytes(remote)


def test_one_outage_is_one_warning_and_another_window_takes_over(laptop, desktop, remote):
    remote.rmdir()
    laptop.configure(f"[sync]\nremote = '{remote.as_uri()}'\ninterval_seconds = 0.1")
    first = laptop.editor()
    wait_for(first.warnings)
    second = laptop.editor(initializationOptions={"privacy": {"exclude": ["b.py"]}})
    second.mark("offline", "a.py", 1)
    remote.mkdir()
    wait_for(lambda: packs_in(remote))
    (warning,) = first.warnings()
    assert "no such folder" in warning
    assert second.warnings() == []

    first.quit()
    second.mark("later", "a.py", 2)
    wait_for(lambda: desktop.sync() and "later" in desktop.marks())
    laptop.configure("")
    wait_for(lambda: not is_watched(laptop))

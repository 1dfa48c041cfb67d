"""Slow work gives way to the worker. The test's own thread stands for that."""

import sys
import threading
from concurrent.futures import Future, wait

import pytest

from ctx_lsp.project import background
from ctx_lsp.project.background import Background


@pytest.fixture
def in_a_turn(monkeypatch):
    monkeypatch.setattr(background, "_LONGEST_YIELD", 60)
    monkeypatch.setattr(background, "GRACE", 30)
    monkeypatch.setattr(sys, "setswitchinterval", lambda _: None)
    made = Background(soon=lambda work: work())
    made.begin_turn()
    return made


def search(window):
    """A job of three steps, and those that it has taken. Returns after the first."""
    taken, has_begun = [], threading.Event()

    def work():
        for step in window.between_turns(range(3)):
            taken.append(step)
            has_begun.set()

    job = window.start("search", work)
    assert has_begun.wait(30)
    return job, taken


def test_a_search_goes_on_only_once_the_worker_rests(in_a_turn):
    job, taken = search(in_a_turn)
    wait([job], 0.1)
    assert taken == [0]
    in_a_turn.rest()
    job.result(30)
    assert taken == [0, 1, 2]


def test_a_search_goes_on_while_a_jump_waits_for_it(in_a_turn):
    job, _ = search(in_a_turn)
    assert in_a_turn.is_done_in_grace(job)


def test_a_list_leaves_the_grace_to_others(in_a_turn):
    job = Future()
    with in_a_turn.without_grace():
        assert not in_a_turn.is_done_in_grace(job)
    threading.Timer(0.05, job.set_result, [None]).start()
    assert in_a_turn.is_done_in_grace(job)

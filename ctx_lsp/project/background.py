"""Slow work, kept off a window's one worker: git, searches and long lists.

There are three ways to use an answer that may be slow to come:

- go on without it, and look again later;
- wait out the short grace, as a jump does (`is_done_in_grace`);
- `await` it in a coroutine, which leaves the worker free meanwhile (`until`, `give_way`).

Without an editor nobody else is waiting, so all work is done on the spot.
"""

import sys
import threading
import time
from collections.abc import Callable, Coroutine, Generator, Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import contextmanager
from queue import SimpleQueue
from typing import Any, TypeVar
from weakref import WeakSet

T = TypeVar("T")
Soon = Callable[[Callable[[], None]], None]  # runs a function on the worker, from any thread

GRACE = 0.06  # seconds that one message may wait in all
_SLICE = 0.01  # seconds that a coroutine keeps the worker
_LONGEST_YIELD = 0.1  # seconds that a lane waits for the worker before each step


class _Pause:
    """Hands the worker back until `job` is done or `seconds` have passed."""

    def __init__(self, job: Future[Any] | None = None, seconds: float = 0) -> None:
        self.job, self.seconds = job, seconds

    def __await__(self) -> Generator["_Pause", None, None]:
        yield self


class Background:
    def __init__(self, soon: Soon | None) -> None:
        self._soon = soon
        self._lanes: dict[str, SimpleQueue[Callable[[], None]]] = {}
        self._slow: WeakSet[Future[Any]] = WeakSet()
        self._grace_left, self._turn_began = GRACE, time.monotonic()
        self._worker_waits = threading.Event()
        self._worker_waits.set()
        if soon:
            sys.setswitchinterval(0.0005)  # so that a busy lane gives way to the worker at once

    def begin_turn(self) -> None:
        """The worker has taken up its next message."""
        self._grace_left, self._turn_began = GRACE, time.monotonic()
        self._worker_waits.clear()

    def rest(self) -> None:
        """The worker has nothing more to do."""
        self._worker_waits.set()

    def between_turns(self, steps: Iterable[T]) -> Iterator[T]:
        """For a lane that computes: each step waits until the worker rests. Beside a busy thread,
        the worker has to win the interpreter back after every call to the system."""
        for step in steps:
            yield step
            if self._soon:
                self._worker_waits.wait(_LONGEST_YIELD)

    @contextmanager
    def without_grace(self) -> Iterator[None]:
        """For a caller that awaits whatever is not done, and so need not hold the worker."""
        left, self._grace_left = self._grace_left, 0
        try:
            yield
        finally:
            self._grace_left = left

    def start(self, lane: str, work: Callable[[], T]) -> Future[T]:
        """Each lane is a thread that does its work in order. `work` must not touch the store, or
        anything else that the worker changes."""
        job: Future[T] = Future()

        def do() -> None:
            if job.set_running_or_notify_cancel():
                try:
                    job.set_result(work())
                except Exception as error:
                    job.set_exception(error)

        if not self._soon:
            do()
            return job
        if lane not in self._lanes:
            self._lanes[lane] = SimpleQueue()
            threading.Thread(target=_serve, args=(self._lanes[lane],), daemon=True).start()
        self._lanes[lane].put(do)
        return job

    def is_done_in_grace(self, job: Future[Any]) -> bool:
        """Holds the worker, so nobody waits twice for the same job."""
        if not job.done() and job not in self._slow and self._grace_left > 0:
            began = time.monotonic()
            self._worker_waits.set()
            wait([job], self._grace_left)
            self._worker_waits.clear()
            self._grace_left -= time.monotonic() - began
            self._slow.add(job)
        return job.done()

    async def until(self, job: Future[Any], deadline: float) -> bool:
        """Whether `job` got done by `deadline`, which is by `time.monotonic`."""
        if not job.done() and (seconds := deadline - time.monotonic()) > 0:
            await _Pause(job, seconds)
        return job.done()

    async def give_way(self) -> None:
        """For long loops: lets waiting messages through now and then."""
        if self._soon and time.monotonic() - self._turn_began > _SLICE:
            await _Pause()

    def run(self, steps: Coroutine[Any, Any, T]) -> Future[T]:
        """Begins at once, so what comes before the first real pause keeps its turn."""
        outcome: Future[T] = Future()
        self._advance(steps, outcome)
        return outcome

    def begin(self, steps: Coroutine[Any, Any, None]) -> None:
        """As `run`, for work whose outcome nobody waits for. A failure is logged."""

        def report(outcome: Future[None]) -> None:
            if self._soon and outcome.exception():
                self._soon(outcome.result)

        self.run(steps).add_done_callback(report)

    def spawn(self, steps: Coroutine[Any, Any, None]) -> None:
        """For work that only a window does, unasked: it begins behind the waiting messages."""
        if self._soon:
            self._soon(lambda: self.begin(steps))
        else:
            steps.close()

    def _advance(self, steps: Coroutine[Any, Any, T], outcome: Future[T]) -> None:
        self._turn_began = time.monotonic()
        try:
            pause: _Pause = steps.send(None)
            while not self._soon:
                wait(filter(None, [pause.job]), pause.seconds)
                pause = steps.send(None)
        except StopIteration as end:
            outcome.set_result(end.value)
        except Exception as error:
            outcome.set_exception(error)
        else:
            self._resume_after(pause, self._soon, lambda: self._advance(steps, outcome))

    @staticmethod
    def _resume_after(pause: _Pause, soon: Soon, resume: Callable[[], None]) -> None:
        def watch(job: Future[Any]) -> None:
            wait([job], pause.seconds)
            soon(resume)

        if pause.job:
            threading.Thread(target=watch, args=(pause.job,), daemon=True).start()
        else:
            soon(resume)


def _serve(lane: "SimpleQueue[Callable[[], None]]") -> None:
    while True:
        lane.get()()

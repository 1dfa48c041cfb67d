import subprocess
import sys

import pytest

from ctx_lsp.core.activity import DAY, SECOND
from ctx_lsp.core.errors import CtxError
from ctx_lsp.core.settings import Mode, Signals
from ctx_lsp.core.switching import Circumstances, ModeDetector, Suggestion

MODES = {
    "code": Mode(),
    "debug": Mode(strong=Signals(events=["debug"])),
    "review": Mode(strong=Signals(events=["diff"], branches=["review/*"])),
    "docs": Mode(strong=Signals(paths=["docs/", "!docs/conf.py"])),
    "tests": Mode(strong=Signals(paths=["tests/"])),
    "data": Mode(weak=Signals(paths=["etl/"], languages=["sql"])),
    "private": Mode(strong=Signals(paths=["diary/"])),
}


class Editor:
    def __init__(self, **modes):
        self.modes, self.detector, self.now = MODES | modes, ModeDetector(), DAY

    def stay(self, seconds=0, path="a.py", language="python", branch="main", events=""):
        """The active mode after so long in these circumstances, polled as the service does."""
        seen = Circumstances(path, language, branch, frozenset(events.split()))
        self.detector.update(seen, self.modes, self.now)
        for _ in range(seconds):
            self.now += SECOND
            if self.detector.waiting:
                self.detector.update(seen, self.modes, self.now)
        return self.detector.active and self.detector.active.mode


@pytest.fixture
def editor():
    return Editor()


def test_an_event_enters_and_leaves_at_once(editor):
    assert editor.stay(events="debug") == "debug"
    assert editor.detector.active == Suggestion(1, ["The editor reports debug."], mode="debug")
    assert editor.stay() is None
    assert not editor.detector.waiting


def test_nested_events_return_to_the_one_before(editor):
    steps = ["diff", "diff debug", "diff", "", "debug", "debug diff", "debug"]
    modes = ["review", "debug", "review", None, "debug", "review", "debug"]
    assert [editor.stay(events=events) for events in steps] == modes


def test_events_outrank_branches_and_branches_outrank_paths(editor):
    assert editor.stay(events="debug") == "debug"
    assert editor.stay(events="debug", branch="review/12") == "debug"
    assert editor.stay(9, "docs/a.md", branch="review/12") == "review"
    assert editor.stay(0, "docs/a.md", branch=None) == "docs"


def test_a_path_is_confirmed_before_it_counts_and_outlasts_a_glance_elsewhere(editor):
    assert editor.stay(2, "docs/a.md") is None
    assert editor.stay(1, "docs/b.md") == "docs"
    assert not editor.detector.waiting
    assert editor.stay(9) == "docs"
    assert editor.stay(1) is None
    assert editor.stay(9, "docs/conf.py") is None


@pytest.mark.parametrize(("seconds", "expected"), [(2, {None}), (3, {"tests"}), (9, {"tests"})])
def test_mixed_signals_do_not_flap(editor, seconds, expected):
    seen = [editor.stay(seconds, path) for path in ["docs/a.md", "tests/a.py"] * 10]
    assert set(seen[1:]) == expected


def test_weak_signals_count_only_together(editor):
    assert editor.stay(9, "etl/a.py") is None
    assert editor.stay(9, "a.sql", "sql") is None
    assert editor.stay(3, "etl/a.sql", "sql") == "data"
    assert editor.detector.active.confidence == 0.64


def test_a_mode_may_outlast_its_signal():
    editor = Editor(debug=Mode(strong=Signals(events=["debug"]), leave_after_seconds=30))
    editor.stay(100, events="debug")
    assert editor.stay(29) == "debug"
    editor.stay(events="debug")
    assert [editor.stay(29), editor.stay(1)] == ["debug", None]


def test_two_strong_candidates_ask_and_are_not_repeated_once_dismissed():
    editor = Editor(prose=Mode(strong=Signals(languages=["markdown"])))
    assert editor.stay(3, "tests/a.py") == "tests"
    assert editor.stay(3, "docs/a.md", "markdown") == "tests"
    for mode in ("docs", "prose"):
        assert editor.detector.suggestion.mode == mode
        editor.detector.dismiss(mode)
    assert editor.stay(20, "docs/b.md", "markdown") is None
    assert editor.detector.suggestion is None


def test_more_signals_break_a_tie():
    markdown = Signals(languages=["markdown"])
    editor = Editor(prose=Mode(strong=markdown, weak=Signals(paths=["*.md"])))
    assert editor.stay(3, "docs/a.md", "markdown") == "prose"
    assert editor.detector.suggestion is None


def test_private_wins_at_once_in_any_letter_case(editor):
    assert editor.stay(0, "Diary/today.md") == "private"
    assert editor.stay(0, "diary/today.md", events="debug") == "private"
    assert editor.stay(events="debug") == "debug"


def test_a_removed_mode_is_left_at_once(editor):
    editor.stay(3, "docs/a.md")
    del editor.modes["docs"]
    assert editor.stay(0, "docs/a.md") is None


def test_a_clock_set_back_delays_nothing(editor):
    editor.stay(1, "docs/a.md")
    editor.now = 0
    assert editor.stay(2, "docs/a.md") == "docs"


@pytest.mark.parametrize(("pattern", "named"), [("!", "'!'"), ("[z-a]", "z-a")])
def test_a_bad_path_pattern_is_named(pattern, named):
    with pytest.raises(CtxError, match=named):
        Editor(broken=Mode(strong=Signals(paths=[pattern]))).stay()


def test_pathspec_is_not_loaded_until_a_mode_has_paths():
    program = """
import sys
from ctx_lsp.core.settings import Mode
from ctx_lsp.core.switching import Circumstances, ModeDetector
ModeDetector().update(Circumstances("a.py"), {"code": Mode()}, 0)
sys.exit("pathspec" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

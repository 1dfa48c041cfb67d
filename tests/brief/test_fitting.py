import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ctx_lsp.core.brief.content import (
    BriefPlace,
    Content,
    Moment,
    ProjectFacts,
    Remark,
    Selection,
    Setting,
    Stretch,
    Touched,
    Work,
)
from ctx_lsp.core.brief.fitting import OVER_BUDGET, fit, lean
from ctx_lsp.core.brief.tokens import estimate

RULE = "Never change the public API of billing"


def site(path, line=1, **extra):
    return BriefPlace(path, line, "total()", "return sum(prices)", **extra)


def content(constraints=(RULE,), many=2):
    task = Work(
        "fix-tax",
        "code",
        tuple(map(Remark, constraints)),
        notes=tuple(Remark(f"note {n}") for n in range(many)),
        marks=tuple(site(f"marked{n}.py", name=f"m{n}") for n in range(many)),
        edited=tuple(Touched(f"edited{n}.py", ("add()",)) for n in range(many)),
        read=("stop0.py", *(f"read{n}.py" for n in range(many))),
        earlier=(Stretch("Dec 1 09:00, 5 min", "read `tax.py`"),),
    )
    stops = tuple(site(f"stop{n}.py", edited=n == 1) for n in range(4))
    moment = Moment("3 days ago", site("src/shop/cart.py", 42), Selection(42, 43, "a\nb"), stops)
    return Content(
        None, ProjectFacts("shop", "main", (Setting("port", "80", "global"),)), task, moment
    )


def test_a_whole_brief():
    whole = content(many=1)
    whole = replace(whole, moment=replace(whole.moment, stops=whole.moment.stops[:2]))
    assert fit(whole, 1000).split("\n\n") == [
        "# `shop` on branch `main`",
        "Values:\n- `port = 80` (global)",
        "## Task `fix-tax`, code mode",
        f"Constraints:\n- {RULE}",
        "Notes:\n- note 0",
        "Marks:\n- `m0` at `marked0.py:1` in `total()`: `return sum(prices)`",
        "Edited:\n- `edited0.py` (`add()`)",
        "Also read:\n- `read0.py`",
        "Earlier work:\n- Dec 1 09:00, 5 min: read `tax.py`",
        "## Last active 3 days ago",
        "At `src/shop/cart.py:42` in `total()`: `return sum(prices)`",
        "Selected lines 42-43:\n```\na\nb\n```",
        "Before that, newest first:\n"
        "- `stop0.py:1` in `total()`: `return sum(prices)`\n"
        "- `stop1.py:1` in `total()` (edited): `return sum(prices)`",
    ]


@settings(max_examples=60)
@given(
    st.lists(st.text(min_size=1, max_size=60), max_size=3),
    st.integers(1, 500),
    st.sampled_from(["markdown", "json"]),
)
def test_it_fits_or_says_why_and_keeps_every_constraint(constraints, budget, format):
    text = fit(content(constraints, many=8), budget, format)
    if format == "json":
        kept = json.loads(text).get("task", {}).get("constraints", [])
        assert [note["text"] for note in kept] == constraints
    else:
        assert all(note in text for note in constraints)
    if estimate(text) > budget:
        assert constraints
        assert OVER_BUDGET in text
        assert "cart.py" not in text


def test_constraints_that_just_fit_go_without_a_label():
    assert fit(content(), estimate(RULE)) == RULE
    assert OVER_BUDGET in fit(content(), estimate(RULE) - 1)


def test_the_place_comes_next_if_only_by_its_last_name():
    wanted = f"Constraints:\n- {RULE}\n\nAt `…/cart.py:42`"
    assert fit(content(), estimate(wanted)) == wanted


def test_the_last_stops_come_before_notes_marks_and_files():
    texts = (fit(content(many=50), budget) for budget in range(1, 200))
    text = next(text for text in texts if "stop3.py" in text)
    assert all(f"stop{n}.py:1` in `total()`" in text for n in range(4))
    assert not any(word in text for word in ("note 0", "marked0", "edited0"))


def test_no_kind_crowds_out_another_and_cuts_are_counted():
    text = fit(content(many=300), 1000)
    assert 950 < estimate(text) <= 1000
    for label in ("Notes", "Marks", "Edited", "Also read"):
        listed = next(block for block in text.split("\n\n") if block.startswith(label))
        assert listed.startswith(f"{label} ({listed.count('- ')} of 300):")


def test_one_large_entry_leaves_its_room_to_others():
    base = content()
    text = fit(replace(base, task=replace(base.task, notes=(Remark("word " * 500),))), 400)
    assert "word" not in text
    assert "read1.py" in text


@pytest.mark.parametrize(
    ("selected", "shown"), [("```", "````\n```\n````"), ("<b>", "```\n<b>\n```")]
)
def test_code_cannot_break_out_of_its_fence(selected, shown):
    moment = Moment(place=BriefPlace("a`b.py", 1), selection=Selection(1, 1, selected))
    assert fit(Content(moment=moment), 100) == f"At `` a`b.py:1 ``\n\nSelected in line 1:\n{shown}"


def test_lean_is_the_constraints_and_the_latest_stop():
    assert fit(lean(content(), "Lean."), 1000).split("\n\n") == [
        "Lean.",
        f"Constraints:\n- {RULE}",
        "At `src/shop/cart.py:42` in `total()`: `return sum(prices)`",
    ]

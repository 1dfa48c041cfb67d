"""Code that changes its file, while the file stays."""

import pytest

from tests.support.workspace import TOTAL, code, wait_for, where

LOOK_ALIKE = "def totals(cart):\n    audit.record(cart)\n    return ledger.rows()\n"
# Each is much like the one before, and the last is nothing like the first.
REWRITES = [
    TOTAL,
    TOTAL.replace("item.price * item.count for item", "row.net * row.quantity for row"),
    """def total(cart):
    amounts = [row.net * row.quantity for row in cart.rows]
    rebate = best_discount(cart.coupons, amounts)
    return sum(amounts) - rebate
""",
    """def amount_due(cart):
    amounts = [row.net * row.quantity for row in cart.rows]
    rebate = best_rebate(cart.vouchers, amounts)
    return sum(amounts) - rebate
""",
]


def state(editor):
    mark = editor.marks()["m"]
    return (*where(mark), mark["status"])


def leads(workspace):
    return workspace.query("SELECT body FROM records WHERE kind = 'moved'")


@pytest.fixture
def editor(workspace):
    """With the mark `m` on the first line of `total`, at the end of a.py."""
    workspace.write("a.py", code("a") + TOTAL)
    workspace.files("b.py")
    workspace.commit()
    editor = workspace.editor()
    editor.mark("m", "a.py", 120)
    return editor


def move_to(workspace, name, left=""):
    workspace.write("a.py", code("a") + left)
    workspace.write(name, "# sums\n" + TOTAL)


@pytest.mark.parametrize("is_saved", [True, False], ids=["saved", "unsaved"])
def test_a_pasted_function_is_found_at_once_though_a_search_has_just_failed(editor, is_saved):
    editor.edit("a.py", "", (120, 0), (124, 0))
    editor.save("a.py", code("a"))
    assert state(editor)[2] == "gone"
    editor.edit("b.py", TOTAL, (5, 0))
    if is_saved:
        lines = code("b").splitlines(keepends=True)
        editor.save("b.py", "".join([*lines[:5], TOTAL, *lines[5:]]))
    assert editor.go("ctx.mark.goto", name="m") == ("b.py", 5)
    editor.edit("b.py", "\n\n", (0, 0))
    assert state(editor) == ("b.py", 7, "exact")


def test_a_mark_is_listed_in_the_file_that_it_is_in(workspace, editor):
    def listed():
        return [len(editor.run("ctx.mark.list", uri=editor.uri(name))) for name in ("a.py", "c.py")]

    editor.close("a.py")
    assert listed() == [1, 0]
    move_to(workspace, "c.py")
    assert listed() == [0, 1]


def test_a_look_alike_loses_until_the_old_checkout_returns(workspace, editor):
    editor.quit()
    move_to(workspace, "far/away/sums.py", left=LOOK_ALIKE)
    workspace.commit()
    editor = workspace.editor()
    assert state(editor) == ("far/away/sums.py", 1, "exact")
    editor.edit("a.py", "\n", (0, 0))
    editor.save("a.py", "\n" + code("a") + LOOK_ALIKE)
    editor.close("a.py")
    assert state(editor) == ("far/away/sums.py", 1, "exact")
    workspace.git("reset", "--hard", "HEAD^")
    assert state(editor) == ("a.py", 120, "exact")


def test_a_place_stays_found_as_it_moves_and_changes(workspace, editor):
    editor.quit()
    workspace.files("a.py")
    for number, text in enumerate(REWRITES):
        (workspace.root / f"c{number - 1}.py").unlink(missing_ok=True)
        workspace.write(f"c{number}.py", code(f"filler{number}", 10) + text)
        workspace.commit()
        editor = workspace.editor()
        assert where(editor.marks()["m"]) == (f"c{number}.py", 10)
        editor.quit()
    assert state(workspace.editor())[2] == "similar"


def test_a_pull_starts_the_search_and_removing_the_mark_ends_the_lead(workspace, editor):
    editor.close("a.py")
    wait_for(lambda: workspace.query("SELECT id FROM texts"))
    move_to(workspace, "c.py")
    workspace.commit()
    wait_for(lambda: leads(workspace))
    editor.run("ctx.mark.remove", name="m")
    workspace.commit()
    wait_for(lambda: not leads(workspace))


def test_the_command_line_follows_it_too(workspace, editor):
    editor.quit()
    move_to(workspace, "c.py")
    assert list(map(where, workspace.run("ctx.mark.list"))) == [("c.py", 1)]


@pytest.mark.parametrize(
    "name", ["hidden/c.py", "diary/c.py", "build/c.py", "a.py.orig", "CHANGES.md"]
)
def test_it_is_not_looked_for_in(workspace, editor, name):
    editor.quit()
    workspace.configure(
        '[privacy]\nexclude = ["hidden/"]\n[modes.private]\nstrong.paths = ["diary/"]'
    )
    workspace.write(".gitignore", "build/\n")
    move_to(workspace, name)
    assert state(workspace.editor())[::2] == ("a.py", "gone")


def test_a_deleted_function_is_not_swapped_for_its_old_twin(workspace, editor):
    workspace.write("b.py", TOTAL + code("b"))
    workspace.write("a.py", code("a") + TOTAL + "\n")
    workspace.commit()
    editor.close("a.py")
    editor.mark("m", "a.py", 120)
    editor.quit()
    workspace.files("a.py")
    workspace.git("mv", "b.py", "c.py")
    workspace.write("c.py", "# edited\n" + TOTAL + code("b"))
    workspace.commit()
    assert state(workspace.editor())[::2] == ("a.py", "gone")

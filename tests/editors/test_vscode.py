"""The extension in real VS Code. A window is slow to open, so each test is one long visit."""

import json
import re

import pytest

from tests.support.vscode import ctx, insert_lines, spot, until

pytest_plugins = ["tests.support.vscode"]
pytestmark = pytest.mark.xdist_group("vscode")


def trail(shop):
    return [spot(stop) for stop in reversed(ctx(shop, "ctx.trail"))]


def visit(code, shop, name, line):
    code.edit(name, line)
    until(lambda: trail(shop)[-1:], [(name, line)])


def test_moving_around(code, shop):
    (shop / "main.ts").write_text('import { pay70 } from "./pay";\n\npay70;\n')
    code.configure({"files.associations": {}})  # so that TypeScript's own server runs
    code.start(shop)
    check_quick_fingers(code, shop)
    check_back_and_forward(code, shop)
    check_beside_typescript(code, shop)
    check_picker_previews(code, shop)
    check_marks(code, shop)
    check_notes_brief_and_forget(code, shop)
    check_the_briefs_tab(code)
    check_cursors_survive_a_formatter(code, shop)
    check_default_keys_are_free(code)


def check_quick_fingers(code, shop):
    visit(code, shop, "tax.ts", 5)
    visit(code, shop, "cart.ts", 40)
    code.press(*["Shift+ArrowDown"] * 23, "Control+x", "Control+PageUp")
    until(lambda: trail(shop)[-1][0], "tax.ts")
    code.run("File: Save All")
    until(lambda: "cart50" not in (shop / "cart.ts").read_text())
    assert {line for name, line in trail(shop) if name == "cart.ts"} == {40}

    code.press("Alt+j", "t")
    code.prompt("Switch to a task").press_sequentially("hotfix\n")
    until(lambda: (code.status("task"), code.groups()), ("hotfix", [[]]))


def check_back_and_forward(code, shop):
    stops = [("cart.ts", 40), ("tax.ts", 60), ("cart.ts", 90)]
    for stop in stops:
        visit(code, shop, *stop)
    for key, stop in [("Alt+,", 1), ("Alt+,", 0), ("Alt+.", 1), ("Alt+.", 2)]:
        code.press(key)
        until(code.where, stops[stop])
    code.press("PageUp", "PageUp")
    until(lambda: trail(shop)[-1] == code.where() != stops[2])
    assert trail(shop)[:-1] == stops[:2], "no stop at the top of a file, for going back or paging"


def check_beside_typescript(code, shop):
    visit(code, shop, "main.ts", 3)
    until(
        lambda: (
            code.press("Control+k", "Control+i")
            or "pay70: 554330" in str(code.texts(".monaco-hover"))
        )
    )
    assert not code.texts(".lightBulbWidget, [class*=codicon-gutter-lightbulb]")
    code.press("Escape", "F12")
    until(lambda: trail(shop)[-1], ("pay.ts", 70))
    code.press("Control+.")
    until(lambda: "Back to main.ts:3" in str(code.texts(".action-widget .monaco-list-row")))
    code.press("Escape")


def check_picker_previews(code, shop):
    """Go to Definition left pay.ts in a preview tab, which a previewed file would replace."""
    code.click_tab("tax.ts", button="middle")
    tabs = until(code.groups, [["cart.ts", "main.ts", "pay.ts*"]])
    stops, top = trail(shop), code.top_line()
    code.press("Alt+j", "j")
    code.prompt("place on the trail").fill("tax.ts:60")
    until(lambda: code.where()[0] == "tax.ts" and 60 in code.line_numbers())
    code.press("Escape")
    until(lambda: (code.groups(), code.where(), code.top_line()), (tabs, ("pay.ts", 70), top))
    assert code.texts(".tab .italic .label-name") == ["pay.ts"]

    code.press("Alt+j", "j")
    code.choose("place on the trail", "tax.ts:60")
    until(lambda: trail(shop), [*stops, ("tax.ts", 60)])
    until(code.where, ("tax.ts", 60))
    assert "pay.ts" in code.groups()[0]


def check_marks(code, shop):
    code.press("Alt+j", "m")
    code.answer("Name of the mark", "rate $(bug)")
    until(code.marks, {60: "rate $(bug)"})
    code.press("ArrowDown", "ArrowDown", "Alt+j", "Shift+Digit1")
    until(code.marks, {60: "rate $(bug)", 62: "1"})
    insert_lines(shop / "tax.ts", 3)
    until(code.marks, {63: "rate $(bug)", 65: "1"})

    # A file opened at a line stays there, although its last position is another.
    code.click_tab("cart.ts", button="middle")
    until(lambda: "cart.ts" not in code.groups()[0])
    visit(code, shop, "cart.ts", 10)
    code.press("Alt+j", "1")
    until(code.where, ("tax.ts", 65))
    code.press("Alt+j", "g")
    code.choose("Go to a mark", "rate $(bug)", typed="rate")
    until(code.where, ("tax.ts", 63))
    code.press("Alt+j", "5")
    until(lambda: 'Slot 5 is empty. "Ctx: Set Mark" with the name 5' in str(code.notifications()))
    code.do("notifications.clearAll")


def check_notes_brief_and_forget(code, shop):
    code.run("Ctx: Add Note on This Line…")
    code.answer("Note on this line", "Round half to even")
    until(code.labels, ["Note: Round half to even", "⚑ 1", "⚑ rate $(bug)"])
    code.run("Ctx: Focus on Tasks View")
    note = code.page.get_by_role("treeitem").filter(has_text="Round half to even")
    note.hover()
    note.get_by_label("Pin Note").click()
    until(lambda: [note["pinned"] for note in ctx(shop, "ctx.note.list")], [True])
    code.page.get_by_role("treeitem").filter(has_text="cart.ts:10").click()
    until(code.where, ("cart.ts", 10))

    code.run("Ctx: Forget…")
    code.choose("forgotten", "This file")
    code.click_button("Forget")
    until(lambda: "cart.ts" not in dict(trail(shop)))
    code.press("Alt+j", "b")
    until(lambda: "Round half to even" in code.brief().inner_text())


def check_the_briefs_tab(code):
    code.press("Alt+j", "j")
    code.prompt("place on the trail").fill("pay.ts:70")
    until(lambda: code.where()[0], "pay.ts")
    code.press("Escape")
    until(lambda: code.where()[0], "Where was I?")
    code.brief().get_by_role("link", name="tax.ts:65").first.click()
    until(code.where, ("tax.ts", 65))


def check_cursors_survive_a_formatter(code, shop):
    """With changes on both sides of a cursor, VS Code puts it at the last of them."""
    visit(code, shop, "pay.ts", 50)
    visit(code, shop, "tax.ts", 30)
    stops = len(trail(shop))
    for path in (shop / "pay.ts", shop / "tax.ts"):
        path.write_text(path.read_text().replace("\nexport", "\n\nexport"))
    until(code.where, ("tax.ts", 57))
    until(lambda: "pay.ts:99" in str(code.texts(".pane-body .monaco-list-row")))
    assert len(trail(shop)) == stops
    code.click_tab("pay.ts")
    until(code.where, ("pay.ts", 99))


def check_default_keys_are_free(code):
    code.run("Preferences: Open Default Keyboard Shortcuts (JSON)")
    until(lambda: "Override key bindings" in str(code.texts(".view-line")))
    code.press("Control+a", "Control+c")
    text = code.page.evaluate("navigator.clipboard.readText()")
    ours, others = set(), set()
    for key, command in re.findall(r'"key": "([^" ]+)[^"]*",\s*"command": "([^"]+)"', text):
        (ours if command.startswith("ctx-lsp.") else others).add(key)
    assert (ours, ours & others) == ({"alt+,", "alt+.", "alt+j"}, set())
    assert len(others) > 100


def test_tasks_modes_and_settings(code, shop, workspace):
    # The setting made in VS Code wins over this file. The one left alone there does not.
    workspace.configure("tasks.follow_branch = false\ntrail.jump_lines = 3\n")
    (shop / "long.txt").write_text("line\n" * 70 + "word " * 100 + "\n" * 70)
    (shop / "wait.js").write_text("setInterval(() => {}, 1000);\n")
    code.configure({"ctx-lsp.tasks.follow_branch": True})
    code.start(shop)
    settings = code.settings.read_text()
    check_switching_restores_everything(code, shop)
    check_branch_leaves_the_terminal_alone(code, shop, workspace)
    check_breakpoints_outlive_their_file(code, shop)
    check_editor_settings(code, shop)
    check_modes(code, shop)
    assert json.loads(code.settings.read_text()) == json.loads(settings)
    assert not (shop / ".vscode").exists()


def switch_task(code, name, label=None):
    code.press("Alt+j", "t")
    code.choose("Switch to a task", label or name, typed=name)
    until(lambda: code.status("task"), name)


def check_switching_restores_everything(code, shop):
    visit(code, shop, "cart.ts", 40)
    visit(code, shop, "cart.ts", 45)
    assert len(trail(shop)) == 2, "VS Code's default for jump_lines must not override config.toml"
    code.press("Control+k", "Shift+Enter")
    visit(code, shop, "ship.ts", 25)
    visit(code, shop, "tax.ts", 30)
    code.run("View: Move Editor into Right Group")
    code.run("Increase Editor Width")
    code.run("Increase Editor Width")
    visit(code, shop, "pay.ts", 80)
    code.run("View: Move Editor into Group Below")
    code.press("F9", "Shift+ArrowUp", "Shift+ArrowUp", "Control+ArrowDown", "Control+ArrowDown")
    until(code.breakpoints, [80])
    until(lambda: trail(shop)[-1], ("pay.ts", 78))
    tabs = until(code.groups, [["!cart.ts", "ship.ts*"], ["tax.ts*"], ["pay.ts*"]])
    boxes, top, selection = code.boxes(), code.top_line(), code.editor_status("selection")

    code.press("Alt+j", "b")
    until(lambda: "pay.ts" in code.brief().inner_text())
    switch_task(code, "hotfix", 'New task "hotfix"')
    until(code.groups, [[]])
    code.edit("pay.ts", 80)
    assert code.breakpoints() == []
    code.edit("cart.ts", 100)
    code.press("Alt+j", "p")
    until(lambda: (code.groups(), code.boxes()), (tabs, boxes))
    until(lambda: (code.top_line(), code.editor_status("selection")), (top, selection))
    until(code.breakpoints, [80])
    code.click_tab("cart.ts")
    until(code.where, ("cart.ts", 45))

    code.click_tab("pay.ts")
    insert_lines(shop / "pay.ts", 2)
    until(code.breakpoints, [82])
    code.click_tab("tax.ts")
    code.page.keyboard.type("/* unsaved */")
    switch_task(code, "hotfix")
    until(lambda: sorted(code.groups()[0]), ["cart.ts*", "pay.ts", "tax.ts"])
    until(code.where, ("cart.ts", 100))
    code.run("File: Save All")
    until(lambda: code.texts(".tab.dirty"), [])


def check_branch_leaves_the_terminal_alone(code, shop, workspace):
    code.run("Terminal: Create New Terminal")
    focus = "document.activeElement.matches('.xterm-helper-textarea')"
    until(lambda: code.page.evaluate(focus))
    workspace.git("switch", "--create", "feature")
    until(lambda: code.status("task"), "feature")
    workspace.git("switch", "main")
    until(lambda: code.status("task"), "hotfix")
    ctx(shop, "ctx.task.switch", name="main")
    until(code.groups, [["!cart.ts*", "ship.ts"], ["tax.ts*"], ["pay.ts*"]])
    until(code.where, ("tax.ts", 30))
    assert code.page.evaluate(focus)
    code.run("Terminal: Kill All Terminals")

    code.click_tab("tax.ts")
    ctx(shop, "ctx.task.switch", name="hotfix")
    until(code.where, ("cart.ts", 100))
    until(lambda: code.texts(".editor-group-container.active .monaco-editor.focused"))


def check_breakpoints_outlive_their_file(code, shop):
    code.press("F9")
    until(lambda: ctx(shop, "ctx.breakpoint.list"))
    (shop / "cart.ts").rename(shop.parent / "cart.ts")
    until(lambda: code.texts(".tab .strikethrough .label-name"), ["cart.ts"])  # VS Code drops them
    code.do("ctx-lsp.lastEdit")  # a command sends all that is waiting to be reported
    (shop.parent / "cart.ts").rename(shop / "cart.ts")
    code.click_tab("cart.ts")
    until(code.breakpoints, [100])
    assert ctx(shop, "ctx.breakpoint.list")[0]["breakpoints"][0]["line"] == 99


def check_editor_settings(code, shop):
    def look():
        wraps = "" in code.texts(".editor-group-container.active .margin-view-overlays > div")
        return code.editor_status("indentation"), 1 in code.line_numbers(), wraps

    code.edit("long.txt", 70)
    until(look, ("Spaces: 4", False, False))
    code.run("Ctx: Set Value…")
    code.choose("Choose a key", "editor.tabSize")
    code.answer("JSON", "8")
    code.choose("hold", "project")
    others = {"editor.insertSpaces": False, "editor.lineNumbers": "relative", "editor.wrap": True}
    for key, value in others.items():
        ctx(shop, "ctx.value.set", key=key, value=value, scope="project")
    until(look, ("Tab Size: 8", True, True))
    for key in ["editor.tabSize", *others]:
        ctx(shop, "ctx.value.unset", key=key, scope="project")
    until(look, ("Spaces: 4", False, False))


def check_modes(code, shop):
    code.run("File: Compare Active File with Saved")
    until(lambda: code.status("mode"), "review")
    code.run("View: Close Editor")

    code.edit("wait.js")
    code.press("F5")
    code.choose("debugger", "Node.js")
    until(lambda: code.status("mode"), "debug")
    code.run("Debug: Stop")
    until(lambda: code.status("mode") != "debug")

    code.page.locator('[id="ctx-lsp.ctx-lsp.mode"]').click()
    code.choose("Switch mode", "private")
    until(lambda: code.status("mode"), "private")

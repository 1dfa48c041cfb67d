"""What must never be stored or shown, tried through the real server and read from the disk."""

import json
import re
from pathlib import Path

import pytest

from ctx_lsp.core import exclusions
from ctx_lsp.demo.editor import Refused
from tests.core.test_secrets import GITHUB, SAMPLES
from tests.support.workspace import PLUGIN, code, link, point, wait_for

LISTS = "trail recent current mark.list note.list task.list task.show snapshot.list breakpoint.list"
LISTS += " value.list log stats brief"
TEXTS = [re.sub("[«»]", "", sample) for sample in SAMPLES.values()]
SECRETS = {secret for sample in SAMPLES.values() for secret in re.findall("«(.*?)»", sample)}


def everything_shown(editor):
    return json.dumps([editor.run(f"ctx.{name}") for name in LISTS.split()])


def found_in(text, words):
    text = text.decode("latin-1") if isinstance(text, bytes) else text
    return {word for word in words if word in text}


def set_breakpoint(editor, name, line, **fields):
    breakpoints = [{"line": line, **fields}]
    editor.notify("ctx/didChangeBreakpoints", {"uri": editor.uri(name), "breakpoints": breakpoints})


def show_tabs(editor, *names):
    tabs = [{"uri": editor.uri(name)} for name in names]
    editor.notify("ctx/didChangeLayout", {"layout": {"kind": "group", "tabs": tabs}})


def rename(editor, old, new):
    (editor.roots[0] / old).rename(editor.roots[0] / new)
    files = [{"oldUri": editor.uri(old), "newUri": editor.uri(new)}]
    editor.notify("workspace/didRenameFiles", {"files": files})


def test_no_secret_in_a_file_is_stored_or_shown(workspace):
    source = "".join(f"{text}\nplain line {n}\n" for n, text in enumerate(TEXTS))
    source += f'describe("{GITHUB}", () => {{\n  inside()\n}})\n'
    for name, text in {"saved.js": source, "unopened.js": f"{source}//", "draft.js": ""}.items():
        workspace.write(name, text)
    editor = workspace.editor(plugin=PLUGIN)
    editor.edit("draft.js", f"{source}// unsaved", (0, 0))
    for line in range(source.count("\n")):
        editor.move("draft.js", line)
        editor.move("saved.js", line)
    last = source.count("\n") - 2
    for name in ("saved.js", "unopened.js", "draft.js"):
        editor.run("ctx.mark.set", uri=editor.uri(name), position=point(last))
    editor.edit("saved.js", f"{GITHUB}\n", (0, 0))
    editor.save("saved.js", f"{GITHUB}\n{source}")

    shown = everything_shown(editor)
    editor.quit()
    stored = workspace.stored_bytes()
    assert found_in(stored, ["plain line 7", "// unsaved"]) == {"plain line 7", "// unsaved"}
    assert "use ****" in shown
    assert found_in(shown, SECRETS) == found_in(stored, SECRETS) == set()


def test_no_secret_in_a_note_condition_name_or_error_is_stored_or_shown(workspace):
    workspace.files("cart.py")
    workspace.commit()
    editor = workspace.editor(plugin=PLUGIN)
    errors = []
    for line, text in enumerate(TEXTS):
        editor.move("cart.py", line)
        editor.run("ctx.note.add", text=text, pinned=True)
        set_breakpoint(editor, "cart.py", 1, condition=text, hitCondition=text, logMessage=text)
        editor.run("ctx.mark.set", name=text)
        assert editor.run("ctx.mark.goto", name=text)["position"]["line"] == line
        with pytest.raises(Refused) as refusal:
            editor.run("ctx.task.remove", name=text)
        errors.append(str(refusal.value))
        assert found_in(workspace.store.read_bytes(), SECRETS) == set()
    editor.run("ctx.note.edit", id=editor.run("ctx.note.list")[0]["id"], text=GITHUB)
    editor.run("ctx.snapshot.save", name=GITHUB)
    editor.run("ctx.restore", snapshot=GITHUB)
    editor.run("ctx.task.copy", to=f"copy {GITHUB}")
    editor.run("ctx.task.switch", name=f"new {GITHUB}")
    editor.run("ctx.task.rename", to=f"renamed {GITHUB}")
    editor.run("ctx.task.switch", name="main")
    workspace.git("checkout", "-b", f"try/{GITHUB}")
    editor.wait_for_task(f"try/{'*' * len(GITHUB)}")
    editor.notify("ctx/didFailSettings", {"message": GITHUB})
    editor.notify("ctx/didMoveCursor", {"uri": GITHUB, "position": GITHUB})
    with pytest.raises(Refused) as refusal:
        editor.run("ctx.mark.set", **{GITHUB: 1})

    shown = everything_shown(editor)
    messages = [*editor.warnings(), editor.sent("window/logMessage"), str(refusal.value), errors]
    editor.quit()
    assert "The branch changed to try/***" in shown
    assert found_in(shown, SECRETS) == found_in(json.dumps(messages), SECRETS) == set()
    assert found_in(workspace.stored_bytes(), SECRETS) == set()
    assert workspace.run("ctx.status")["task"] == f"try/{'*' * len(GITHUB)}"


def test_a_secret_value_is_given_only_to_who_asks_for_it(workspace):
    editor = workspace.editor()
    stored = {"apiKey": "hunter2x", "deploy": {"db": [{"PassWord": "hunter2x"}], "cli": GITHUB}}
    for key, value in stored.items():
        editor.run("ctx.value.set", key=key, value=value, scope="project")
        assert editor.run("ctx.value.get", key=key)["value"] == value
    assert found_in(everything_shown(editor), ["hunter2x", GITHUB, "deploy"]) == {"deploy"}


def test_an_excluded_file_leaves_nothing_by_any_route(workspace, tmp_path):
    workspace.configure('[privacy]\nexclude = ["payroll/"]')
    names = [".env.staging", "certs/Server.PEM", ".ssh/bastion", "PayRoll/may.csv"]
    for name in [*names, "../outside/id_rsa", "disguised.py"]:
        workspace.write(name, code("classified"))
    links = {
        "link-in.txt": ".env.staging",
        "link-out.txt": tmp_path / "outside" / "id_rsa",
        "link.key": "disguised.py",
        "link-folder": "PayRoll",
    }
    for name, target in links.items():
        link(workspace.root / name, target)
    names += ["link-in.txt", "link-out.txt", "link.key", "link-folder/may.csv", "../outside/id_rsa"]
    workspace.files("cart.py")
    editor = workspace.editor(plugin=PLUGIN)
    editor.move("cart.py", 3)
    show_tabs(editor, "cart.py")
    for name in names:
        at = {"path": name, "line": 60}
        assert editor.run("ctx.current", at=at) is None, name
        editor.move(name, 30, jump=True)
        editor.edit(name, "x", (30, 0))
        editor.save(name, code("classified"))
        show_tabs(editor, "cart.py", name)
        set_breakpoint(editor, name, 5)
        editor.run("ctx.snapshot.save")
        for command, argument in [
            ("ctx.mark.set", {"uri": editor.uri(name)}),
            ("ctx.mark.set", {"at": at}),
            ("ctx.note.add", {"text": "here", "here": True}),
        ]:
            with pytest.raises(Refused, match="excluded"):
                editor.run(command, **argument)
    document = {"uri": "untitled:scratchpad", "languageId": "", "version": 1, "text": "classified"}
    editor.notify("textDocument/didOpen", {"textDocument": document})
    editor.notify("ctx/didMoveCursor", {"uri": document["uri"], "position": point(0)})

    assert editor.trail() == [("cart.py", 3)]
    shown = everything_shown(editor)
    editor.quit()
    assert "excluded" in workspace.cli("mark", "set", "m", "link-out.txt", check=False).stderr
    traces = "classified staging Server bastion may.csv link- link.key id_rsa disguised scratchpad"
    stored = workspace.stored_bytes()
    assert found_in(shown, traces.split()) == found_in(stored, traces.split()) == set()


def test_a_file_renamed_to_an_excluded_name_is_hidden_until_it_is_renamed_back(workspace):
    workspace.configure('[privacy]\nexclude = ["staff/*.csv"]')
    workspace.files("draft.txt", "new/wages.csv", "new/readme.md", "moved.py")
    workspace.commit()
    editor = workspace.editor()
    for name in ("draft.txt", "new/wages.csv", "new/readme.md", "moved.py"):
        editor.move(name, 5)
        editor.run("ctx.mark.set", name=name)
        editor.close(name)
    rename(editor, "draft.txt", ".env")
    rename(editor, "new", "staff")
    workspace.git("mv", "moved.py", "moved.key")  # unseen by the editor, so only not followed

    paths = {mark["path"]: mark["status"] for mark in editor.marks().values()}
    assert paths == {"staff/readme.md": "exact", "moved.py": "missing"}
    assert found_in(workspace.stored_bytes(), [".env", "staff/wages", "moved.key"]) == set()
    rename(editor, ".env", "draft.txt")
    assert editor.marks()["draft.txt"]["status"] == "exact"
    editor.run("ctx.forget", excluded=True)
    editor.quit()
    assert found_in(workspace.stored_bytes(), ["draft", "wages"]) == {"draft"}


def test_ignored_outside_and_huge_files_keep_positions_but_no_text(workspace):
    workspace.write(".gitignore", "build/\n")
    workspace.files("cart.py")
    workspace.commit()
    workspace.files("build/ignored.py", "../outside.py")
    workspace.write("huge.py", code("huge") + ("#" * 1023 + "\n") * 8192)
    editor = workspace.editor()
    names = ["cart.py", "build/ignored.py", "../outside.py", "huge.py"]
    for name in names:
        editor.move(name, 40)
        editor.edit(name, " ", (40, 0))
        editor.run("ctx.mark.set", name=name)
    editor.quit()
    marks = workspace.run("ctx.mark.list")
    assert [(mark["position"]["line"], mark["status"]) for mark in marks] == [(40, "exact")] * 4
    texts = [f"load_{Path(name).stem}" for name in names]
    assert found_in(workspace.stored_bytes(), texts) == {"load_cart"}


def test_a_repository_below_the_folder_keeps_its_ignored_files_text_out(workspace):
    workspace.write("inner/.gitignore", "local.py\n")
    workspace.files("inner/local.py", "inner/kept.py")
    editor = workspace.editor()
    for name in ("local", "kept"):
        editor.mark(name, f"inner/{name}.py", 3)
    wait_for(lambda: b"load_kept" in workspace.stored_bytes())
    assert b"load_local" not in workspace.stored_bytes()


def test_private_belongs_to_one_window_and_holds_until_it_is_left(workspace):
    workspace.files("cart.py", "diary.py", "tax.py")
    workspace.commit()
    editor, other = workspace.editor(plugin=PLUGIN), workspace.editor()
    editor.run("ctx.mode.switch", name="private")
    show_tabs(editor)
    editor.move("diary.py", 10)
    editor.move("diary.py", 80)
    editor.edit("diary.py", "x", (80, 0))
    show_tabs(editor, "diary.py")
    set_breakpoint(editor, "diary.py", 5)
    assert editor.go("ctx.back") == ("diary.py", 10)
    with pytest.raises(Refused, match="private"):
        editor.run("ctx.mark.set")
    other.move("cart.py", 7)
    assert (other.status()["mode"], other.trail()) == ("code", [("cart.py", 7)])
    other.quit()

    assert editor.run("ctx.task.switch", name="other")["mode"] == "private"
    editor.notify("ctx/didSignal", {"name": "debug", "active": True})
    workspace.git("checkout", "-b", "next")
    editor.wait_for_task("next")
    editor.move("diary.py", 40)
    assert editor.status()["mode"] == "private"
    editor.kill()

    editor = workspace.editor(plugin=PLUGIN)
    editor.move("diary.py", 20)
    editor.move("tax.py", 20)
    assert editor.status()["mode"] == "private"
    editor.run("ctx.mode.switch", name="auto")
    editor.move("diary.py", 100)
    editor.edit("diary.py", "x", (100, 0))
    editor.close("tax.py")
    editor.move("tax.py", 50)
    assert editor.trail() == [("tax.py", 50)]
    editor.quit()
    assert b"diary" not in workspace.stored_bytes()
    assert workspace.run("ctx.status")["mode"] == "code"


@pytest.mark.parametrize("plugin", [PLUGIN, None], ids=["plugin", "plain"])
def test_a_path_signal_hides_a_file_from_its_first_report(workspace, plugin):
    workspace.configure('[modes.private]\nstrong.paths = ["hiring/"]')
    workspace.files("cart.py", "hiring/offer.md", "hiring/behind.md")
    editor = workspace.editor(plugin=plugin)
    editor.run("ctx.mode.switch", name="review")
    editor.move("cart.py", 3)
    show_tabs(editor, "cart.py")
    show_tabs(editor, "cart.py", "hiring/behind.md")  # a tab that the editor has not loaded
    set_breakpoint(editor, "hiring/behind.md", 5)
    editor.move("hiring/offer.md", 30)
    editor.edit("hiring/offer.md", "x", (30, 0))
    assert editor.status()["mode"] == "private"
    editor.move("cart.py", 60)
    assert editor.trail() == [("cart.py", 60), ("cart.py", 3)]
    editor.quit()
    assert found_in(workspace.stored_bytes(), ["offer.md", "load_offer", "behind"]) == set()


def test_without_store_text_the_kept_text_goes_and_no_more_comes(workspace):
    workspace.files("cart.py", "tax.py")
    editor = workspace.editor()
    editor.mark("old", "cart.py", 9)
    workspace.configure("[privacy]\nstore_text = false")
    wait_for(lambda: not workspace.query("SELECT id FROM texts"))
    editor.mark("new", "tax.py", 9)
    assert [mark["status"] for mark in editor.marks().values()] == ["exact"] * 2
    editor.quit()
    assert b"load_" not in workspace.stored_bytes()


def test_the_privacy_page_lists_every_exclusion():
    page = (Path(__file__).parents[2] / "docs" / "privacy.md").read_text("utf-8")

    def table(heading):
        section = page.partition(f"\n## {heading}\n")[2].partition("\n## ")[0]
        return dict(re.findall(r"^\| (.+?) \| (.+) \|$", section, re.MULTILINE)[1:])

    listed = {name: cell.replace("`", "") for name, cell in table("Excluded files").items()}
    assert listed == {**exclusions.BUILT_IN_FILES, "Folders": exclusions.BUILT_IN_FOLDERS}


@pytest.mark.parametrize("mode", ["[modes.private]", "[modes.interviews]\nrecord = []"])
def test_a_private_path_cannot_be_marked_and_does_not_leave(workspace, mode):
    workspace.files("hiring/pay.py", "hiring/new.py")
    workspace.cli("mark", "set", "before", "hiring/pay.py:7")
    workspace.configure(f'{mode}\nstrong.paths = ["hiring/"]')
    assert "is private" in workspace.cli("mark", "set", "m", "hiring/new.py", check=False).stderr
    assert "hiring" not in workspace.cli("export").stdout + workspace.cli("brief").stdout
    assert found_in(workspace.stored_bytes(), ["new.py", "load_new"]) == set()

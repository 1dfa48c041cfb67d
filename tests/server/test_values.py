import time

import pytest

from ctx_lsp import Context, CtxError, VersionConflict
from ctx_lsp.demo.editor import Refused
from tests.support.workspace import wait_for


def nested(depth):
    return [nested(depth - 1)] if depth else 0


@pytest.fixture
def context(workspace):
    return Context(workspace.root)


def test_the_narrowest_scope_wins_and_a_dead_windows_values_go(workspace, tmp_path):
    editor = workspace.editor()
    for scope in ("global", "project", "task", "window"):
        editor.run("ctx.value.set", key="build", value=scope, scope=scope)
        assert editor.run("ctx.value.get", key="build")["value"] == scope
    editor.kill()
    assert workspace.editor().run("ctx.value.get", key="build")["value"] == "task"
    assert workspace.query("SELECT count(*) FROM records WHERE kind = 'value'") == [(2,)]
    assert Context(tmp_path).get("build") == "global"


@pytest.mark.parametrize(
    "value",
    [None, "", "中文😀\0", "\ud800", 2**70, 1.5, {"jsonrpc": "2.0", "": [False]}, nested(64)],
    ids=ascii,
)
def test_any_json_round_trips(workspace, value):
    workspace.editor().run("ctx.value.set", key="", value=value, scope="project")
    assert workspace.run("ctx.value.get", key="")["value"] == value


@pytest.mark.parametrize(
    ("key", "value", "cause"),
    [
        ("k", "x" * 2**20, "1 MiB"),
        ("k", nested(65), "64 levels"),
        ("k", float("nan"), "not JSON"),
        ("k" * 1025, 1, "`key`"),
        ("editor.tabSize", "wide", "editor.tabSize"),
    ],
    ids=range(5),
)
def test_what_is_over_a_limit_is_refused_by_name(context, key, value, cause):
    with pytest.raises(CtxError, match=cause):
        context.set(key, value)
    assert context.entries() == []


def test_compare_and_set(context):
    first = context.set("n", 1, if_version=0)
    context.unset("n")
    second = context.set("n", 2)
    for stale in (0, first):
        with pytest.raises(VersionConflict):
            context.set("n", 3, if_version=stale)
    context.set("n", 4, if_version=second)
    assert context.get("n") == 4


def test_reading_renews_a_lifetime_up_to_the_cap(workspace, context, monkeypatch):
    workspace.configure("[values]\nmax_lifetime_days = 1")
    start = time.time()
    for key, ttl in (("read", 10 * 3600), ("unread", 10 * 3600), ("lasting", None)):
        context.set(key, 1, ttl=ttl)

    def after(hours, key):
        monkeypatch.setattr(time, "time", lambda: start + hours * 3600)
        return context.get(key)

    assert [after(9, "read"), after(18, "read"), after(18, "unread")] == [1, 1, None]
    assert [after(25, "read"), after(9999, "lasting")] == [None, 1]
    assert workspace.query("SELECT count(*) FROM records WHERE kind = 'value'") == [(1,)]


def test_secrets_are_masked_everywhere_but_in_get(context):
    context.set("db", {"hosts": [{"name": "x", "PassWord": "hunter2x"}]})
    assert "hunter2x" in str(context.get("db"))
    assert "hunter2x" not in str(context.entries())


def test_an_editor_setting_reaches_a_running_editor(workspace):
    editor = workspace.editor(plugin={})
    workspace.cli("value", "set", "editor.tabSize", "2")
    wait_for(
        lambda: (
            editor.sent("ctx/didChangeStatus")[-1]["editorSettings"][0]["settings"]
            == {"tabSize": 2}
        )
    )
    with pytest.raises(Refused, match="`scope`"):
        editor.run("ctx.value.set", key="k", value=1, scope="everywhere")


def test_a_windows_value_holds_in_all_its_projects(workspace):
    workspace.files("one/a.py", "two/b.py")
    roots = workspace.root / "one", workspace.root / "two"
    editor = workspace.editor(*roots)
    editor.run("ctx.value.set", key="k", value=1, scope="window", project=roots[0].as_uri())
    assert editor.run("ctx.value.get", key="k", project=roots[1].as_uri())["value"] == 1
    removed = [{"uri": roots[0].as_uri(), "name": "one"}]
    editor.notify(
        "workspace/didChangeWorkspaceFolders", {"event": {"added": [], "removed": removed}}
    )
    assert editor.run("ctx.value.get", key="k")["value"] == 1


def test_a_subfolder_of_a_known_folder_is_that_project_outside_git(workspace):
    workspace.files("sub/a.py")
    workspace.run("ctx.value.set", key="build", value="make", scope="project")
    assert workspace.cli("value", "get", "build", cwd=workspace.root / "sub").stdout == "make\n"

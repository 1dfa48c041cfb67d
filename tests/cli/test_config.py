import json

import pytest
from click.testing import CliRunner

from ctx_lsp.cli.main import cli
from ctx_lsp.project.home import user_config_path
from tests.support.config_files import write_project, write_user


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(cli, arguments)


def test_config_shows_values_and_sources(run):
    write_user("trail.max_stops = 5\nsync.remote = 's3://me:hunter2x@host/b'")
    result = run("config")
    rows = [line.split(maxsplit=4) for line in result.stdout.splitlines()]
    assert result.exit_code == 0
    assert ["trail.max_stops", "=", "5", "#", str(user_config_path())] in rows
    assert "hunter2x" not in result.output


def test_config_as_json_for_one_key(run):
    assert json.loads(run("config", "restore.on_start", "--json").stdout) == {
        "settings": [{"key": "restore.on_start", "value": "offer", "source": "default"}],
        "problems": [],
        "trusted": False,
        "paused": False,
    }


def test_config_names_an_unknown_key(run):
    result = run("config", "rest")
    assert (result.exit_code, result.stdout) == (1, "")
    assert "there is no setting rest" in result.stderr


def test_config_reports_problems_as_plain_text(run, tmp_path):
    write_project(tmp_path, '"\\u001b[2J" = 1')
    result = run("config")
    assert result.exit_code == 1
    assert "\\x1b[2J: unknown key" in result.stderr


def test_config_prints_the_schema_and_the_path(run):
    assert "privacy" in json.loads(run("config", "--schema").stdout)["properties"]
    assert run("config", "--path").stdout == f"{user_config_path()}\n"


def test_trust_shows_what_it_trusts_and_can_be_revoked(run, tmp_path):
    def tab_size():
        return json.loads(run("config", "editor.tabSize", "--json").stdout)["settings"][0]["value"]

    write_project(tmp_path, "editor.tabSize = 2\nsync.remote = 's3://me:hunter2x@host/b'")
    result = run("trust")
    assert "editor.tabSize = 2" in result.stdout
    assert "sync.remote: ignored" in result.stderr
    assert "hunter2x" not in result.output
    assert tab_size() == 2
    assert "no longer trusted" in run("trust", "--revoke").stdout
    assert tab_size() is None
    assert "was not trusted" in run("trust", "--revoke").stdout


def test_trust_needs_a_file(run):
    result = run("trust")
    assert result.exit_code == 1
    assert ".ctx-lsp.toml" in result.stderr

import os
import shutil
import sys
from unittest import mock

import pytest

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.project import home
from ctx_lsp.project.config import Configuration
from ctx_lsp.project.home import Home, data_dir, user_config_path
from ctx_lsp.startup import gather_stores
from tests.support.terminal import use_home


def test_one_variable_moves_everything(tmp_path):
    assert user_config_path() == tmp_path / "ctx-home/config.toml"
    assert data_dir().is_relative_to(tmp_path / "ctx-home")


@pytest.fixture
def user(tmp_path, monkeypatch):
    if os.name == "nt":
        pytest.skip("Windows has one folder, and no XDG variables")
    monkeypatch.delenv("CTX_LSP_HOME")
    monkeypatch.setattr(sys, "platform", "linux")
    return use_home(tmp_path / "user", monkeypatch)


def xdg(**folders):
    return mock.patch.dict(
        os.environ, {f"XDG_{k.upper()}_HOME": str(v) for k, v in folders.items()}
    )


def write(path, text=""):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def test_it_remembers_nothing_and_ignores_what_is_remembered(user, tmp_path, monkeypatch):
    with xdg(data=user / "data", config=user / "config"):
        data_dir()
        monkeypatch.setenv("CTX_LSP_HOME", str(tmp_path / "moved"))
        assert (data_dir(), user_config_path().parent) == (
            tmp_path / "moved/data",
            tmp_path / "moved",
        )
        assert not os.listdir(data_dir())


def test_every_environment_comes_to_the_first_folder_while_it_exists(user):
    with xdg(data=user / "data"):
        assert data_dir() == user / "data/ctx-lsp"
    with xdg(data=user / "other"):
        assert data_dir() == user / "data/ctx-lsp"
    assert data_dir() == user / "data/ctx-lsp"
    shutil.rmtree(user / "data")
    assert data_dir() == user / ".local/share/ctx-lsp"
    with xdg(data=user / "other"):
        assert data_dir() == user / ".local/share/ctx-lsp"


@pytest.mark.parametrize("base", ["snap/code/184/.local/share", ".var/app/org.vim.Vim/data"])
def test_a_sandbox_never_gets_the_store(user, base):
    with xdg(data=user / base, config=user / base):
        assert data_dir() == user / ".local/share/ctx-lsp"
        assert user_config_path() == user / ".config/ctx-lsp/config.toml"


def test_a_trial_in_a_temporary_folder_leaves_the_users_own_alone(user, tmp_path, monkeypatch):
    monkeypatch.setattr(home, "_TEMPORARY", [tmp_path / "trial"])
    write(user / ".local/share/ctx-lsp/global.sqlite")
    with xdg(data=tmp_path / "trial"):
        assert data_dir() == tmp_path / "trial/ctx-lsp"
        assert Home().second_stores() == []
    with xdg(config=tmp_path / "trial"):
        write(user_config_path())
        data_dir()
    assert user_config_path() == user / ".config/ctx-lsp/config.toml"


def test_macos_has_one_folder_whichever_platformdirs_wrote_before(user, monkeypatch):
    monkeypatch.setattr(sys, "platform", "darwin")
    write(user / "data/ctx-lsp/global.sqlite")
    config = write(user / "config/ctx-lsp/config.toml")
    with xdg(data=user / "data", config=user / "config"):
        assert data_dir() == user / "Library/Application Support/ctx-lsp"
    assert Home().second_stores() == [user / "data/ctx-lsp"]
    assert user_config_path() == config


def test_a_link_to_the_data_folder_is_no_second_store(user):
    write(data_dir() / "global.sqlite")
    (user / "data").symlink_to(user / ".local/share")
    with xdg(data=user / "data"):
        assert Home().second_stores() == []


def test_settings_are_found_from_the_store_even_if_written_later(user):
    running = Configuration(None)
    with xdg(config=user / "config"):
        data_dir()
        write(user_config_path(), "modes.code.assistant = []")
    assert running.reload()
    assert running.settings.modes["code"].assistant == []


def test_a_second_configuration_can_only_tighten_privacy(user):
    write(user / ".config/ctx-lsp/config.toml", "privacy.exclude = ['old/']\ntrail.max_stops = 7")
    write(user / "config/ctx-lsp/config.toml", "modes.code.assistant = []")
    write(user / "snap/x/ctx-lsp/config.toml", "modes.code.assistant = ['brief']")
    for base in ("snap/x", "config"):
        with xdg(config=user / base):
            data_dir()
    settings = Configuration(None).settings
    assert (settings.modes["code"].assistant, settings.privacy.exclude) == ([], ["old/"])
    assert settings.trail.max_stops != 7


@pytest.mark.parametrize("lost", ["config/ctx-lsp/config.toml", ".local/share/ctx-lsp/known.json"])
def test_lost_settings_pause_everything_until_a_whole_environment_misses_them_too(user, lost):
    with xdg(config=user / "config"):
        write(user_config_path(), "modes.code.assistant = []")
        data_dir()
    if lost.endswith(".json"):
        write(user / lost, "{")
    else:
        shutil.rmtree(user / "config")
    gather_stores(has_whole_environment=False)
    assert Configuration(None).paused
    gather_stores(has_whole_environment=True)
    assert not Configuration(None).paused


def test_a_link_to_settings_that_are_away_pauses_everything(tmp_path):
    data_dir()
    user_config_path().symlink_to(tmp_path / "unmounted/config.toml")
    assert Configuration(None).paused


def test_the_stores_are_closed_to_others():
    data_dir().chmod(0o755)
    assert os.name != "posix" or data_dir().stat().st_mode & 0o777 == 0o700


def test_an_unusable_home_is_named(tmp_path):
    (tmp_path / "ctx-home").write_text("")
    with pytest.raises(StoreUnavailable, match="CTX_LSP_HOME"):
        data_dir()

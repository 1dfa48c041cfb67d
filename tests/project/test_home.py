import os

import pytest

from ctx_lsp.core.errors import StoreUnavailable
from ctx_lsp.project.home import data_dir, user_config_path


def test_one_variable_moves_everything(tmp_path):
    assert user_config_path() == tmp_path / "ctx-home/config.toml"
    assert data_dir().is_relative_to(tmp_path / "ctx-home")


def test_without_it_the_platform_decides(monkeypatch, tmp_path):
    monkeypatch.setenv("CTX_LSP_HOME", "")
    assert user_config_path().parts[-2:] == ("ctx-lsp", "config.toml")
    assert not user_config_path().is_relative_to(tmp_path)


def test_the_stores_are_closed_to_others():
    data_dir().chmod(0o755)
    assert os.name != "posix" or data_dir().stat().st_mode & 0o777 == 0o700


def test_an_unusable_home_is_named(tmp_path):
    (tmp_path / "ctx-home").write_text("")
    with pytest.raises(StoreUnavailable, match="CTX_LSP_HOME"):
        data_dir()

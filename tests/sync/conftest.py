import os

import pytest

from tests.support.machines import Machine
from tests.support.servers import Valkey


@pytest.fixture(autouse=True)
def no_real_credentials(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith("AWS_") or name.endswith("CLI_AUTH") or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("AWS_CONFIG_FILE", str(tmp_path / "aws-config"))
    monkeypatch.setenv("AWS_SHARED_CREDENTIALS_FILE", str(tmp_path / "aws-credentials"))


@pytest.fixture
def remote(tmp_path):
    (tmp_path / "remote").mkdir()
    return tmp_path / "remote"


@pytest.fixture
def machine(tmp_path, remote, isolated, no_real_credentials):
    """Makes a machine. The first has a new repository, and the others clone it."""
    made = []

    def make(url=None):
        new = Machine(tmp_path / f"machine{len(made)}", remote.as_uri() if url is None else url)
        if made:
            new.clone(made[0])
        else:
            new.files("a.py", "b.py")
            new.commit()
        made.append(new)
        return new

    yield make
    for each in made:
        each.close()


@pytest.fixture
def laptop(machine):
    return machine()


@pytest.fixture
def desktop(laptop, machine):
    return machine()


@pytest.fixture
def valkey(tmp_path):
    with Valkey(tmp_path / "valkey") as server:
        yield server

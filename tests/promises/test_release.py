"""Each way of installing, in a fresh environment outside the checkout."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.support.programs import require

ROOT = Path(__file__).parents[2]

pytestmark = [pytest.mark.xdist_group("release"), pytest.mark.timeout(600)]


def run(*command, code=0, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout + done.stderr


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A repository of the files that git tracks."""
    copy = tmp_path_factory.mktemp("release")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    for words in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "copy"]):
        run("git", *words, cwd=copy)
    return copy


@pytest.fixture(autouse=True)
def tools(tmp_path, monkeypatch):
    """Node.js is on the PATH, and pipx and uv install into `tmp_path`."""
    monkeypatch.setenv("PATH", str(require("npm").parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)
    for name in ("PIPX_HOME", "PIPX_MAN_DIR", "UV_TOOL_DIR", "UV_CACHE_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "env" / name.lower()))
    for name in ("PIPX_BIN_DIR", "UV_TOOL_BIN_DIR"):
        monkeypatch.setenv(name, str(tmp_path / "env/bin"))
    monkeypatch.setenv("UV_PYTHON", sys.executable)
    monkeypatch.setenv("PIPX_DEFAULT_BACKEND", "pip")


class User:
    """Has the four real editors, and runs the ctx-lsp that a test has installed."""

    def __init__(self, folder):
        self.folder, self.home = folder, folder / "home"
        self.home.mkdir()
        # In place of the system's folders, which may hold Node.js or more editors.
        self.basics = folder / "basics"
        self.basics.mkdir()
        for name in ("basename", "git", "sed", "sh", "uname"):
            (self.basics / name).symlink_to(shutil.which(name))
        # conda-forge's code-server keeps extensions beside itself, unless it is told otherwise.
        real, code = require("code-server"), self.basics / "code"
        path = os.pathsep.join([str(real.parent), os.environ["PATH"]])
        line = shlex.join([str(real), f"--extensions-dir={self.home / 'extensions'}"])
        code.write_text(f'#!/bin/sh\nPATH={shlex.quote(path)} exec {line} "$@"\n')
        code.chmod(0o755)
        editors = (require(name).parent for name in ("nvim", "hx", "emacs"))
        self.env = {name: value for name, value in os.environ.items() if name[:4] != "XDG_"} | {
            "HOME": str(self.home),
            "PATH": os.pathsep.join(map(str, [*editors, self.basics])),
            "EXTENSIONS_GALLERY": "{}",
        }

    def run(self, *arguments, code=0):
        command = [self.folder / "env/bin/ctx-lsp", *arguments]
        return run(*command, code=code, cwd=self.home, env=self.env)

    def sets_up_every_editor(self):
        assert "Not found" not in self.run("setup")
        installed = [path for path in self.home.rglob("*") if path.is_file()]
        leading_here = {p.name for p in installed if bytes(self.folder / "env") in p.read_bytes()}
        assert leading_here >= {"installed.lua", "installed.json", "languages.toml", "init.el"}
        assert not any(f"{ROOT}/".encode() in path.read_bytes() for path in installed)


@pytest.fixture
def user(tmp_path):
    return User(tmp_path)


def step_in(refusal):
    """The command that a refusal ends with."""
    return shlex.split(re.search(r"[Rr]un: (.*)", refusal)[1])


def test_pip_installs_the_wheel_that_is_built_from_the_sdist(clone, user, tmp_path):
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", "dist", clone)
    assert not [*clone.rglob("node_modules"), *clone.rglob("*.vsix")]
    (wheel,) = tmp_path.glob("dist/*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    run(sys.executable, "-m", "pip", "--python", "env/bin/python", "install", "--no-compile", wheel)

    assert "ctx.restore" in user.run("demo")
    user.sets_up_every_editor()
    for extra in ("mcp", "inspect", "sync"):
        arguments = ["--remote", tmp_path.as_uri()] if extra == "sync" else []
        python, *_, wanted = step_in(user.run(extra, *arguments, code=1))
        assert python == str(tmp_path / "env/bin/python")
        assert wanted == f"ctx-lsp[{extra}] @ {wheel.as_uri()}"


def test_pipx_installs_from_git_with_the_extras(clone, user, tmp_path):
    wanted = f"ctx-lsp[mcp,inspect,sync] @ git+file://localhost{clone}"
    run("pipx", "install", "--pip-args=--no-compile", wanted)
    user.sets_up_every_editor()
    (tmp_path / "remote").mkdir()
    user.run("sync", "--remote", (tmp_path / "remote").as_uri(), "--key", "release")


def test_uv_installs_without_node_and_the_steps_that_are_named_work(clone, user):
    wanted = f"ctx-lsp[inspect] @ git+{clone.as_uri()}"
    run(shutil.which("uv"), "tool", "install", wanted, env=os.environ | {"PATH": str(user.basics)})
    refusal = user.run("setup", code=1)
    assert "`node` was not on the PATH" in refusal
    assert "Setup failed for vscode." in refusal
    assert (user.home / ".emacs.d/init.el").exists()

    adding = step_in(user.run("mcp", code=1))
    assert adding == ["uv", "tool", "install", wanted.replace("inspect", "inspect,mcp")]
    run(*step_in(refusal))
    assert "Installed the extension" in user.run("setup", "vscode")


def test_an_editable_install_does_not_run_node_and_a_wheel_names_an_old_one(clone, tmp_path):
    node = tmp_path / "node"
    node.write_text(f"#!/bin/sh\n: > '{tmp_path}/ran'\necho v18.19.0\n")
    node.chmod(0o755)

    env = os.environ | {"PATH": str(tmp_path)}
    editable = "pip", "install", "--no-deps", "--target", "env", "--editable", clone
    run(shutil.which("uv"), *editable, env=env)
    assert not (tmp_path / "ran").exists()

    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "-t",
        "wheel",
        "-d",
        tmp_path,
        cwd=clone,
        env=env,
    )
    wheel = zipfile.Path(next(tmp_path.glob("*.whl")))
    assert (wheel / "ctx_lsp/editors/vscode/not-built.txt").read_text() == "Node.js was v18.19.0."

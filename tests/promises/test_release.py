"""Each way of installing, in a fresh environment outside the checkout."""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require

ROOT = Path(__file__).parents[2]

pytest_plugins = ["tests.support.vscode"]
pytestmark = [pytest.mark.xdist_group("release"), pytest.mark.timeout(600)]


def run(*command, **options):
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def sources(tmp_path_factory, vsix):
    """From a copy of the files that git tracks, as a clone has them after `make vsix`."""
    copy = tmp_path_factory.mktemp("release")
    for name in run("git", "ls-files", "-z", cwd=ROOT).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    who = "-c", "user.name=Test", "-c", "user.email=test@example.com"
    for words in (["init"], ["add", "."], [*who, "commit", "--no-gpg-sign", "-m", "copy"]):
        run("git", *words, cwd=copy)
    shutil.copy(vsix, copy / "ctx_lsp/editors/vscode")
    run(sys.executable, "-m", "build", "--no-isolation", cwd=copy)
    (wheel,), (sdist,) = copy.glob("dist/*.whl"), copy.glob("dist/*.tar.gz")
    return {"wheel": wheel.as_uri(), "sdist": sdist.as_uri(), "git": f"git+file://localhost{copy}"}


@pytest.fixture
def code(code_server, tmp_path):
    """The real editor, under the name of VS Code's command."""
    script = tmp_path / "bin/code"
    script.parent.mkdir()
    path = shlex.quote(os.environ["PATH"])
    script.write_text(f'#!/bin/sh\nPATH={path} exec {shlex.join(code_server)} "$@"\n')
    script.chmod(0o755)
    return script


@pytest.mark.parametrize(
    ("source", "extras"), [("wheel", ""), ("sdist", ""), ("git", "[mcp,inspect,sync]")]
)
def test_an_install_runs_the_demo_and_every_setup(sources, source, extras, tmp_path, vsix, code):
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    install = "install", "--no-compile", f"ctx-lsp{extras} @ {sources[source]}"
    run(sys.executable, "-m", "pip", "--python", tmp_path / "env/bin/python", *install)
    (home := tmp_path / "home").mkdir()
    editors = [code.parent, *(require(name).parent for name in ("nvim", "hx", "emacs"))]
    env = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    env |= {"HOME": str(home), "PATH": os.pathsep.join(map(str, [*editors, "/usr/bin", "/bin"]))}
    program, options = tmp_path / "env/bin/ctx-lsp", {"cwd": home, "env": env}

    assert "ctx.restore" in run(program, "demo", **options)
    for editor in ("nvim", "helix", "emacs"):
        run(program, "setup", editor, **options)
    installed = [path.read_bytes() for path in home.rglob("*") if path.is_file()]
    assert sum(str(tmp_path / "env").encode() in content for content in installed) >= 3
    assert not any(f"{ROOT}/".encode() in content for content in installed)

    def refusal(*arguments):
        return subprocess.run(
            [program, *arguments], capture_output=True, text=True, **options
        ).stderr

    if source == "git":  # the extension is built, so git does not carry it
        assert "make vsix" in refusal("setup", "vscode")
    run(program, "setup", "vscode", *(["--vsix", vsix] if source == "git" else []), **options)
    assert "ctx-lsp.ctx-lsp" in run(code, "--list-extensions", **options)

    sync = "sync", "--remote", (tmp_path / "remote").as_uri()
    (tmp_path / "remote").mkdir()
    if extras:
        run(program, *sync, "--key", "release", **options)
    else:
        for extra, arguments in (("mcp", ["mcp"]), ("inspect", ["inspect"]), ("sync", sync)):
            assert f"[{extra}]" in refusal(*arguments)

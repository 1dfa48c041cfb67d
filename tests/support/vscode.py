"""Real VS Code (code-server in Chromium) with the extension installed.

Test modules get the fixtures with `pytest_plugins = ["tests.support.vscode"]`.
PYTEST_DONT_REWRITE
"""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import msgspec
import pytest
from filelock import FileLock
from playwright.sync_api import sync_playwright

from ctx_lsp.editors.vscode import VSCodeInstaller
from ctx_lsp.service import headless
from tests.support.programs import chromium, require
from tests.support.vscode_window import PATIENCE, SLOW_LINK, VSCode, until

CLIENT = Path(__file__).parents[2] / "vscode-client"
PROBE = Path(__file__).parent / "vscode_probe"
QUIET_AND_OFFLINE = {
    "chat.disableAIFeatures": True,
    "extensions.autoCheckUpdates": False,
    "extensions.autoUpdate": False,
    "files.autoSave": "off",
    "git.enabled": False,
    "json.schemaDownload.enable": False,
    "npm.fetchOnlinePackageInfo": False,
    "remote.autoForwardPorts": False,
    "telemetry.telemetryLevel": "off",
    "typescript.disableAutomaticTypeAcquisition": True,
    "workbench.enableExperiments": False,
    "workbench.secondarySideBar.defaultVisibility": "hidden",
    "workbench.startupEditor": "none",
}
# Drawing is done in software, and is most of what a test costs.
PLAIN = {
    "breadcrumbs.enabled": False,
    "editor.cursorBlinking": "solid",
    "editor.minimap.enabled": False,
    "editor.occurrencesHighlight": "off",
    "explorer.autoReveal": False,
    "workbench.reduceMotion": "on",
    "workbench.tips.enabled": False,
}
SERVE = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-getting-started-override",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
]
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    path = tmp_path_factory.mktemp("vsix") / "ctx-lsp.vsix"
    with FileLock(tmp_path_factory.getbasetemp().parent / "ctx-lsp-npm.lock"):
        build(path)
    return path


def build(path):
    npm = require("npm")
    tools = {"PYTHON": sys.executable, "PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": CLIENT, "env": os.environ | tools, "check": True}
    if not (CLIENT / "node_modules/.package-lock.json").exists():
        subprocess.run([npm, "ci"], **options)
    subprocess.run([npm, "run", "package", "--", path], **options)


@pytest.fixture
def code_server(tmp_path, monkeypatch):
    return command_line(tmp_path / "vscode", monkeypatch)


@pytest.fixture
def launch(vsix, code_server, tmp_path):
    """`with launch(settings) as code:` gives a VS Code of the test's own, with no window open."""

    @contextmanager
    def launched(settings=None, **options):
        with running(vsix, code_server, tmp_path / "vscode", **options) as code:
            write_json(code.settings, QUIET_AND_OFFLINE | (settings or {}))
            try:
                yield code
            except BaseException:
                code.explain(tmp_path)
                raise

    return launched


@pytest.fixture(scope="module")
def shared_vscode(vsix, tmp_path_factory):
    """Not for the whole session, since Playwright holds the thread's event loop meanwhile."""
    home = tmp_path_factory.mktemp("vscode")
    shutil.copytree(PROBE, home / "extensions/tests.probe-1.0.0")
    with ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
            env = {"CTX_LSP_HOME": str(home / "ctx-home"), "GIT_CONFIG_GLOBAL": os.devnull}
            code = stack.enter_context(running(vsix, command_line(home, patch), home, env=env))
        yield code


@pytest.fixture
def code(shared_vscode, workspace, tmp_path, request):
    """The module's VS Code, on this test's store, with no window open."""
    link = shared_vscode.home / "ctx-home"
    link.unlink(missing_ok=True)
    workspace.home.mkdir(mode=0o700, exist_ok=True)
    link.symlink_to(workspace.home)
    write_json(shared_vscode.settings, QUIET_AND_OFFLINE | PLAIN)
    window, failed = shared_vscode.another(), request.session.testsfailed
    yield window
    if request.session.testsfailed > failed:
        window.explain(tmp_path)
    for page in window.page.context.pages[1:]:
        page.goto("about:blank")  # closing alone leaves its extensions running
        page.close()


def command_line(home, monkeypatch):
    """code-server's, kept inside `home`."""
    program = require("code-server")
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    for kind in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(home / kind.lower()))
    return str(program), f"--user-data-dir={home}", f"--extensions-dir={home / 'extensions'}"


@contextmanager
def running(vsix, code_server, home, trust_all=True, env=None):
    VSCodeInstaller(vsix, code_server).install()
    command = [*code_server, *SERVE, *(["--disable-workspace-trust"] if trust_all else [])]
    with serving(command, home, env or {}) as url, sync_playwright() as playwright:
        # With a profile on disk, Chromium keeps VS Code's compiled script for the next window.
        context = playwright.chromium.launch_persistent_context(
            home / "chromium",
            executable_path=chromium(),
            args=["--disable-gpu", LOOPBACK_ONLY],
            viewport={"width": 1280, "height": 760},
            permissions=["clipboard-read"],
        )
        context.set_default_timeout(PATIENCE * 1000)
        context.add_init_script(SLOW_LINK)
        yield VSCode(context.pages[0], url, home)


@contextmanager
def serving(command, home, env):
    output = home / "code-server.log"
    with output.open("w") as log:
        process = subprocess.Popen(
            command,
            # Without VSCODE_CLI, a login shell's PATH would replace this one.
            env=os.environ | {"HOME": str(home), "VSCODE_CLI": "1"} | env,
            stdout=log,
            stderr=log,
            start_new_session=True,
        )
    try:
        yield until(lambda: re.search(r"listening on (http\S+/)", output.read_text()))[1]
    finally:
        os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE)


def write_json(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


@pytest.fixture
def shop(workspace):
    """A repository on branch `main`, whose files have 120 lines that all differ."""
    for stem in ("cart", "tax", "ship", "pay"):
        lines = (f"export const {stem}{number} = {number * 7919};\n" for number in range(1, 121))
        workspace.write(f"{stem}.ts", "".join(lines))
    workspace.commit()
    return workspace.root


def insert_lines(path, count):
    path.write_text("".join(f"// note {n}\n" for n in range(count)) + path.read_text())


def ctx(folder, command, **arguments):
    """A command's result, as another process sees it."""
    with headless.open_session(folder, print) as session:
        return json.loads(msgspec.json.encode(headless.run(session, command, arguments)))


def spot(place):
    return place["path"], place["position"]["line"] + 1

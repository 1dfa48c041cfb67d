"""Real VS Code (code-server in Chromium) with the extension installed, driven as a user would.

Test modules get the fixtures with `pytest_plugins = ["tests.support.vscode"]`.
PYTEST_DONT_REWRITE
"""

import json
import os
import re
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import urlencode

import msgspec
import pytest
from filelock import FileLock
from playwright.sync_api import TimeoutError as PlaywrightTimeout
from playwright.sync_api import sync_playwright

from ctx_lsp.editors.vscode import VSCodeInstaller
from ctx_lsp.service import headless
from tests.support.programs import chromium, require

CLIENT = Path(__file__).parents[2] / "vscode-client"
PATIENCE = 60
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
SERVE = [
    "--bind-addr=127.0.0.1:0",
    "--auth=none",
    "--disable-getting-started-override",
    "--disable-proxy",
    "--disable-telemetry",
    "--disable-update-check",
]
LOOPBACK_ONLY = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"

# Each group's tabs, in reading order. `*` marks the one shown and `!` a pinned one.
GROUPS = """() => [...document.querySelectorAll('.editor-group-container')].map(group =>
    [...group.querySelectorAll('.tab')].map(tab => (tab.matches('.sticky') ? '!' : '') +
        tab.dataset.resourceName + (tab.matches('.active') ? '*' : '')))"""


@pytest.fixture(scope="session")
def vsix(tmp_path_factory):
    npm = require("npm")
    path = tmp_path_factory.mktemp("vsix") / "ctx-lsp.vsix"
    tools = {"PYTHON": sys.executable, "PATH": f"{npm.parent}{os.pathsep}{os.environ['PATH']}"}
    options = {"cwd": CLIENT, "env": os.environ | tools, "check": True}
    with FileLock(tmp_path_factory.getbasetemp().parent / "ctx-lsp-npm.lock"):
        if not (CLIENT / "node_modules/.package-lock.json").exists():
            subprocess.run([npm, "ci"], **options)
        subprocess.run([npm, "run", "package", "--", path], **options)
    return path


@pytest.fixture
def code_server(tmp_path, monkeypatch):
    """code-server's command line, kept inside the test's folder."""
    program = require("code-server")
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    monkeypatch.setenv("EXTENSIONS_GALLERY", "{}")
    for kind in ("CONFIG", "DATA", "CACHE"):
        monkeypatch.setenv(f"XDG_{kind}_HOME", str(tmp_path / "vscode" / kind.lower()))
    return (
        str(program),
        f"--user-data-dir={tmp_path / 'vscode'}",
        f"--extensions-dir={tmp_path / 'vscode/extensions'}",
    )


@pytest.fixture
def launch(vsix, code_server, tmp_path):
    """`with launch(settings) as code:` gives a VS Code that has no window open yet."""

    @contextmanager
    def launched(settings=None, trust_all=True, env=None):
        home = tmp_path / "vscode"
        VSCodeInstaller(vsix, code_server).install()
        write_json(home / "User/settings.json", QUIET_AND_OFFLINE | (settings or {}))
        command = [*code_server, *SERVE, *(["--disable-workspace-trust"] if trust_all else [])]
        with serving(command, home, env or {}) as url, sync_playwright() as playwright:
            browser = playwright.chromium.launch(
                executable_path=chromium(), args=["--disable-gpu", LOOPBACK_ONLY]
            )
            context = browser.new_context(
                viewport={"width": 1280, "height": 760}, permissions=["clipboard-read"]
            )
            context.set_default_timeout(PATIENCE * 1000)
            code = VSCode(context.new_page(), url, home)
            try:
                yield code
            except BaseException:
                code.page.screenshot(path=tmp_path / "failure.png")
                print(f"Screenshot: {tmp_path / 'failure.png'}\n{code.log()}")
                raise

    return launched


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


def until(probe, expected=...):
    """Waits for `probe()` to equal `expected`, or without one to be true."""
    deadline = time.monotonic() + PATIENCE
    while not ((seen := probe()) if expected is ... else (seen := probe()) == expected):
        assert time.monotonic() < deadline, f"still {seen!r}, waiting for {expected!r}"
        time.sleep(0.1)
    return seen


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


class VSCode:
    def __init__(self, page, url, home):
        self.page, self.url, self.home = page, url, home

    def open_window(self, folder):
        self.page.goto(f"{self.url}?{urlencode({'folder': folder})}")
        self.page.wait_for_selector(".monaco-workbench")

    def start(self, folder):
        self.open_window(folder)
        until(lambda: self.status("mode"))

    def quit(self):
        """Closes the window. The next one reopens its tabs, as VS Code does by default."""
        self.press("Control+k", "f")
        self.page.wait_for_url(lambda url: "folder=" not in url)
        self.page.goto("about:blank")

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def texts(self, selector):
        found = self.page.locator(selector).filter(visible=True).all_inner_texts()
        return [" ".join(text.split()) for text in found]

    def prompt(self, words):
        """The quick input, once its placeholder, title or message has these words."""
        box = self.page.locator(".quick-input-widget").filter(visible=True)
        field = box.locator(".quick-input-box input")
        until(lambda: words in f"{field.get_attribute('placeholder')} {box.inner_text()}")
        return field

    def answer(self, prompt, text):
        self.prompt(prompt).fill(text)
        self.press("Enter")

    def _row(self, label):
        name = self.page.locator(".label-name").get_by_text(label, exact=True)
        return self.page.locator(".quick-input-list .monaco-list-row", has=name).first

    def choose(self, prompt, label, typed=None):
        self.prompt(prompt).fill(label if typed is None else typed)
        self._row(label).click()

    def _quick_open(self, typed, label):
        """Tries again if an earlier command, still finishing, takes the focus and closes it."""

        def attempt():
            self.press("F1")
            with suppress(PlaywrightTimeout):
                self.page.locator(".quick-input-box input").fill(typed, timeout=5000)
                self._row(label).wait_for(timeout=5000)
                return True

        until(attempt)
        self._row(label).click()

    def run(self, title):
        self._quick_open(f">{title}", title)

    def edit(self, name, line=None):
        self._quick_open(f"{name}:{line}" if line else name, name)
        until(lambda: self.where()[0], name)
        if line:
            until(self.where, (name, line))

    def click_tab(self, name, **how):
        self.page.locator(f'.tab[data-resource-name="{name}"] .label-name').first.click(**how)

    def status(self, item):
        return "".join(self.texts(f'[id="ctx-lsp.ctx-lsp.{item}"]'))

    def editor_status(self, item):
        return "".join(self.texts(f'[id="status.editor.{item}"]'))

    def where(self):
        """The active file and its 1-based line."""
        name = "".join(self.texts(".editor-group-container.active .tab.active .label-name"))
        line = re.search(r"Ln (\d+)", self.editor_status("selection"))
        return name, line and int(line[1])

    def groups(self):
        return self.page.evaluate(GROUPS)

    def boxes(self):
        """Each group's left, top, width and height, in tenths of the editor area."""
        area = self.page.locator(".part.editor").bounding_box()
        return [
            tuple(
                round(10 * (box[key] - origin) / area[length])
                for key, origin, length in [
                    ("x", area["x"], "width"),
                    ("y", area["y"], "height"),
                    ("width", 0, "width"),
                    ("height", 0, "height"),
                ]
            )
            for box in (
                it.bounding_box() for it in self.page.locator(".editor-group-container").all()
            )
        ]

    def line_numbers(self):
        """Those drawn in the active group, in order."""
        return sorted(map(int, self.texts(".editor-group-container.active .line-numbers")))

    def top_line(self):
        """The first that is wholly in view. None while one editor gives way to another."""
        group = self.page.locator(".editor-group-container.active")
        return group.evaluate(
            """group => {
                const top = element => element.getBoundingClientRect().top;
                const editor = group.querySelector('.monaco-editor');
                if (!editor) return null;
                const edge = top(editor);
                const numbers = [...group.querySelectorAll('.line-numbers')];
                return Math.min(...numbers.filter(it => top(it) >= edge).map(it => it.innerText));
            }"""
        )

    def lines_with(self, glyph):
        """The lines of the active group that have this in the gutter."""
        return self.page.evaluate(
            """glyph => {
                const group = document.querySelector('.editor-group-container.active');
                const all = selector => [...group.querySelectorAll(selector)];
                const top = element => Math.round(element.getBoundingClientRect().top);
                const tops = all(`.glyph-margin-widgets ${glyph}`).map(top);
                return all('.line-numbers').filter(it => tops.includes(top(it)))
                    .map(it => Number(it.innerText)).sort((a, b) => a - b);
            }""",
            glyph,
        )

    def breakpoints(self):
        return self.lines_with("[class*=codicon-debug-breakpoint]")

    def marks(self):
        return self.lines_with("[class*=TextEditorDecorationType]")

    def labels(self):
        """What the extension has drawn after lines of the active group."""
        spans = self.page.locator(".editor-group-container.active .view-line [class*=ced-]")
        drawn = spans.evaluate_all("all => all.map(it => getComputedStyle(it, '::after').content)")
        return sorted({json.loads(text) for text in drawn if text != "none"})

    def notifications(self):
        return self.texts(".notification-toast .notification-list-item-message")

    def click_button(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()

    def log(self):
        return "".join(path.read_text() for path in sorted(self.home.rglob("ctx-lsp.log")))

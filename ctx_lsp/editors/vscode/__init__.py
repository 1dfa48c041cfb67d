"""Installs the VS Code extension through the editor's own command line."""

import shlex
import shutil
from dataclasses import dataclass
from pathlib import Path

from ctx_lsp import __version__
from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.installer import Finding, output_of

EXTENSION = "ctx-lsp.ctx-lsp"
BUNDLED = Path(__file__).with_name("ctx-lsp.vsix")
EDITORS = ("code", "codium", "code-insiders", "cursor", "code-server")
_BUILD_ONE = (
    "Run `make vsix` in a checkout of ctx-lsp, then "
    "`ctx-lsp setup vscode --vsix vscode-client/ctx-lsp.vsix`."
)


@dataclass(frozen=True)
class VSCodeInstaller:
    """`vsix` defaults to the bundled one. `editor` is a program and its own arguments, such as
    `("code", "--profile", "Work")`, and defaults to the first of `EDITORS` on PATH."""

    vsix: Path | None = None
    editor: tuple[str, ...] = ()

    def install(self) -> str:
        self._run(*self._install_arguments())
        return (
            f"Installed the extension into {self._name()}. "
            'Reload its open windows, then look for "Ctx" in the command palette.'
        )

    def preview(self) -> str:
        return shlex.join([*self._command(), *self._install_arguments()])

    def remove(self) -> str:
        if self._installed_version() is None:
            return f"The extension is not installed in {self._name()}."
        self._run("--uninstall-extension", EXTENSION)
        return f"Removed the extension from {self._name()}."

    def diagnose(self) -> list[Finding]:
        if not self.editor and not _first_editor():
            return []
        try:
            version = self._installed_version()
        except CtxError as error:
            return [Finding("error", str(error), "Check that the editor starts from a terminal.")]
        fix = "Run `ctx-lsp setup vscode`." if BUNDLED.is_file() else _BUILD_ONE
        if version is None:
            return [Finding("warning", f"{self._name()} does not have the extension.", fix)]
        if version != __version__:
            message = f"{self._name()} has extension {version}, but ctx-lsp is {__version__}."
            return [Finding("warning", message, fix)]
        return [Finding("ok", f"{self._name()} has extension {version}.")]

    def _install_arguments(self) -> list[str]:
        vsix = self.vsix or BUNDLED
        if not self.vsix and not vsix.is_file():
            raise CtxError(f"This install of ctx-lsp has no extension bundled. {_BUILD_ONE}")
        # The editor would take any other name for the id of an extension to download.
        if vsix.suffix != ".vsix" or not vsix.is_file():
            raise CtxError(f"{vsix} is not a .vsix file.")
        return ["--install-extension", str(vsix.absolute()), "--force"]

    def _installed_version(self) -> str | None:
        for line in self._run("--list-extensions", "--show-versions").splitlines():
            name, _, version = line.strip().partition("@")
            if name == EXTENSION:
                return version
        return None

    def _name(self) -> str:
        return Path(self._command()[0]).stem

    def _command(self) -> list[str]:
        program = shutil.which(self.editor[0]) if self.editor else _first_editor()
        if program:
            return [program, *self.editor[1:]]
        raise CtxError(
            f"The editor's command ({', '.join(self.editor[:1] or EDITORS)}) is not on PATH. "
            "On macOS, run \"Shell Command: Install 'code' command in PATH\" from its palette. "
            f'Or run "Extensions: Install from VSIX" there, and choose {self.vsix or BUNDLED}.'
        )

    def _run(self, *arguments: str) -> str:
        return output_of(*self._command(), *arguments)


def _first_editor() -> str | None:
    return next(filter(None, map(shutil.which, EDITORS)), None)


installer = VSCodeInstaller()

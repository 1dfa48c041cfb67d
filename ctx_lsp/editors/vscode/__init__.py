"""Installs the VS Code extension through the editors' own command lines."""

import shlex
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from ctx_lsp import __version__
from ctx_lsp.core.errors import CtxError
from ctx_lsp.editors.installer import Finding, mac_applications, output_of
from ctx_lsp.editors.vscode.bundle import bundled, leading_here

EXTENSION = "ctx-lsp.ctx-lsp"
# Each command, with its application on macOS, where the command is seldom on the PATH.
EDITORS = {
    "code": "Visual Studio Code",
    "codium": "VSCodium",
    "code-insiders": "Visual Studio Code - Insiders",
    "cursor": "Cursor",
    "code-server": None,
}


@dataclass(frozen=True)
class _Editor:
    command: tuple[str, ...]

    @property
    def name(self) -> str:
        return Path(self.command[0]).stem

    def installing(self, vsix: Path) -> list[str]:
        return [*self.command, "--install-extension", str(vsix.absolute()), "--force"]

    def install(self, vsix: Path) -> str:
        output_of(*self.installing(vsix))
        return (
            f"Installed the extension into {self.name}. "
            'Reload its open windows, then look for "Ctx" in the command palette.'
        )

    def remove(self) -> str:
        if self._installed_version() is None:
            return f"The extension is not installed in {self.name}."
        output_of(*self.command, "--uninstall-extension", EXTENSION)
        return f"Removed the extension from {self.name}."

    def diagnose(self) -> Finding:
        try:
            version = self._installed_version()
        except CtxError as error:
            return Finding("error", str(error), "Check that the editor starts from a terminal.")
        fix = "Run `ctx-lsp setup vscode`."
        if version is None:
            return Finding("warning", f"{self.name} does not have the extension.", fix)
        if version != __version__:
            message = f"{self.name} has extension {version}, but ctx-lsp is {__version__}."
            return Finding("warning", message, fix)
        return Finding("ok", f"{self.name} has extension {version}.")

    def _installed_version(self) -> str | None:
        for line in output_of(*self.command, "--list-extensions", "--show-versions").splitlines():
            name, _, version = line.strip().partition("@")
            if name == EXTENSION:
                return version
        return None


@dataclass(frozen=True)
class VSCodeInstaller:
    """`vsix` defaults to the bundled one. `editor` is a program and its own arguments, such as
    `("code", "--profile", "Work")`, and defaults to each of `EDITORS` that is here."""

    vsix: Path | None = None
    editor: tuple[str, ...] = ()

    def is_present(self) -> bool:
        return bool(self._editors())

    def users_own(self) -> Path | None:
        return None

    def install(self) -> str:
        vsix = self._package()
        by_hand = f' Or run "Extensions: Install from VSIX" in the editor, and choose {vsix}.'
        with tempfile.TemporaryDirectory(prefix="ctx-lsp-") as folder:
            # A package of the user's own may be signed, so it stays as it is.
            package = self.vsix or leading_here(vsix, Path(folder))
            return self._in_each(lambda editor: editor.install(package), by_hand)

    def preview(self) -> str:
        vsix = self._package()
        return self._in_each(lambda editor: shlex.join(editor.installing(vsix)))

    def remove(self) -> str:
        return self._in_each(_Editor.remove)

    def diagnose(self) -> list[Finding]:
        return [editor.diagnose() for editor in self._editors()]

    def _package(self) -> Path:
        vsix = self.vsix or bundled()
        # The editor would take any other name for the id of an extension to download.
        if vsix.suffix != ".vsix" or not vsix.is_file():
            raise CtxError(f"{vsix} is not a .vsix file.")
        return vsix

    def _editors(self) -> list[_Editor]:
        programs = filter(None, map(_find, self.editor[:1] or EDITORS))
        return [_Editor((program, *self.editor[1:])) for program in programs]

    def _in_each(self, act: Callable[[_Editor], str], by_hand: str = "") -> str:
        """One editor's failure does not keep the others from their turn."""
        editors = self._editors()
        if not editors:
            names = ", ".join(self.editor[:1] or EDITORS)
            raise CtxError(f"The editor's command ({names}) is not on PATH. Add it.{by_hand}")
        reports, failures = [], []
        for editor in editors:
            try:
                reports.append(act(editor))
            except CtxError as error:
                failures.append(str(error))
        if failures:
            raise CtxError("\n".join(failures + reports))
        return "\n".join(reports)


def _find(command: str) -> str | None:
    application = EDITORS.get(command)
    inside = mac_applications(application) if application else []
    # VS Code Insiders calls its command `code` there.
    names = (command, "code")
    others = (str(folder / "Contents/Resources/app/bin" / n) for folder in inside for n in names)
    return next(filter(None, map(shutil.which, (command, *others))), None)


installer = VSCodeInstaller()

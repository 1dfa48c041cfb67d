"""Puts the VS Code extension into the wheel.

Only VS Code's users need it, so a machine that cannot build it still gets a wheel. That one carries
the reason instead, since installers hide a build's output, and `ctx-lsp setup vscode` shows it.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

OLDEST_NODE = 20
DESTINATION = "ctx_lsp/editors/vscode"
SOURCES = ("ctx_lsp", "vscode-client", "pyproject.toml", "README.md", "LICENSE")


class CannotBuild(Exception):
    pass


class ExtensionHook(BuildHookInterface[Any]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="ctx-lsp-", ignore_cleanup_errors=True)
        if version == "editable":  # it runs from the checkout, where `make vsix` puts one
            return
        scratch = Path(self._scratch.name)
        try:
            made = build_extension(Path(self.root), scratch)
        except (CannotBuild, OSError) as reason:
            self.app.display_warning(f"The VS Code extension is left out: {reason}")
            made = scratch / "not-built.txt"
            made.write_text(str(reason), encoding="utf-8")
        build_data["force_include"][str(made)] = f"{DESTINATION}/{made.name}"

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


def build_extension(root: Path, scratch: Path) -> Path:
    """Works on a copy, since `root` may be someone's checkout, or read-only."""
    node = run(scratch, "node", "--version").strip()
    major = re.match(r"v(\d+)", node)
    if not major or int(major[1]) < OLDEST_NODE:
        raise CannotBuild(f"Node.js was {node}.")
    ignore = shutil.ignore_patterns("node_modules", "__pycache__", "*.vsix")
    for name in SOURCES:
        if (root / name).is_dir():
            shutil.copytree(root / name, scratch / name, ignore=ignore)
        else:
            shutil.copyfile(root / name, scratch / name)
    client = scratch / "vscode-client"
    run(client, "npm", "ci", "--omit=dev", "--ignore-scripts", "--prefer-offline")
    run(client, "node", "package.mjs")
    return client / "ctx-lsp.vsix"


def run(folder: Path, name: str, *arguments: str) -> str:
    program = shutil.which(name)
    if not program:
        raise CannotBuild(f"`{name}` was not on the PATH.")
    done = subprocess.run(
        [program, *arguments],
        cwd=folder,
        env=os.environ | {"PYTHON": sys.executable},
        stdin=subprocess.DEVNULL,
        capture_output=True,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode:
        ending = "\n".join(done.stderr.strip().splitlines()[-15:])
        raise CannotBuild(f"`{name} {arguments[0]}` failed:\n{ending}")
    return done.stdout

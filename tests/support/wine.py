"""Runs pytest in Windows' own Python, under Wine: `python -m tests.support.wine ARGUMENTS`.

Wine is the system's. Its drive C:, and Python with its packages, go into the tests' cache.
"""

import os
import shutil
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from tests.support.programs import CACHE, CONDA_FORGE

_ROOT = Path(__file__).parents[2]
_FOLDER = CACHE / "wine"
_PYTHON, _PREFIX = _FOLDER / "python", _FOLDER / "prefix"
_VERSION = "3.12"
_FOR_TESTS = ["hypothesis", "pytest", "pytest-lsp", "pytest-timeout", "pytest-xdist"]
_FOR_WINDOWS = ["colorama"]  # pip judges `sys_platform == "win32"` by the host
_OPTIONS = ["-p", "no:cacheprovider", "--color=no", "--no-fold-skipped"]  # names each skipped test
_INSTALL_WINE = "apt-get install -y -qq --no-install-recommends wine wine64"


def set_up() -> None:
    """Can be cut short and repeated."""
    _FOLDER.mkdir(parents=True, exist_ok=True)
    with FileLock(_FOLDER / "install.lock"), ThreadPoolExecutor() as pool:
        for step in [pool.submit(_make_prefix), pool.submit(_install_python)]:
            step.result()


def run_pytest(arguments: list[str]) -> int:
    """Through a pipe, since Wine's Python cannot start with a file as its output."""
    with subprocess.Popen(
        ["wine", _PYTHON / "python.exe", "-m", "pytest", *_OPTIONS, *arguments],
        cwd=_ROOT,
        env=_environment(),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as process:
        while chunk := process.stdout.read1():
            print(chunk.decode("cp1252", "replace").replace("\r", ""), end="", flush=True)
    return process.returncode


def _environment() -> dict[str, str]:
    """Without the host's settings for Python, which could hide Windows' defaults, and without
    `CI`, under which the tests that need git would fail rather than be skipped."""
    kept = {k: v for k, v in os.environ.items() if not k.startswith("PYTHON") and k != "CI"}
    return kept | {
        "LC_ALL": "C.UTF-8",  # for file names
        "PYTHONPATH": f"Z:{_ROOT}",
        "PYTHONPYCACHEPREFIX": "C:\\pycache",
        "WINEPREFIX": str(_PREFIX),
        "WINEDEBUG": "-all",
        # No downloads, menus or debugger. Wine 8 crashes in WMI, which `platform` can do without.
        "WINEDLLOVERRIDES": "mscoree,mshtml,winemenubuilder.exe,winedbg.exe,wbemprox=",
    }


def _make_prefix() -> None:
    if not shutil.which("wine"):
        if os.geteuid() != 0 or not shutil.which("apt-get"):
            sys.exit(f"Wine is missing. On Debian or Ubuntu: sudo {_INSTALL_WINE}")
        _run("apt-get", "update", "-qq")
        _run(*_INSTALL_WINE.split(), env=os.environ | {"DEBIAN_FRONTEND": "noninteractive"})
    if not (done := _PREFIX / ".done").exists():
        _run("wine", "winecfg", "-v", "win10", env=_environment())
        done.touch()


def _install_python() -> None:
    project = tomllib.loads((_ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    # No extras: their Rust libraries need bcryptprimitives.dll, which Wine 8 lacks.
    wanted = [*project["dependencies"], *_FOR_TESTS, *_FOR_WINDOWS]
    done, receipt = _PYTHON / ".done", "\n".join([_VERSION, *wanted])
    if done.exists() and done.read_text() == receipt:
        return
    if not shutil.which("micromamba"):
        sys.exit("micromamba is missing, and Python for Windows comes from conda-forge.")
    shutil.rmtree(_PYTHON, ignore_errors=True)
    create = ["micromamba", "create", "-qy", "-p", _PYTHON, "--platform", "win-64", *CONDA_FORGE]
    _run(*create, f"python={_VERSION}", env=os.environ | {"CONDA_OVERRIDE_WIN": "10"})
    install = [sys.executable, "-m", "pip", "install", "--no-compile", "--only-binary", ":all:"]
    windows = ["--platform", "win_amd64", "--python-version", _VERSION]
    _run(*install, *windows, "--target", _PYTHON / "Lib/site-packages", *wanted)
    # Wine 8 lacks CopyFile2 too, which `shutil` can do without.
    (_PYTHON / "Lib/site-packages/wine.pth").write_text("import _winapi; del _winapi.CopyFile2\n")
    done.write_text(receipt)


def _run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    """Silent unless it fails."""
    done = subprocess.run(command, env=env, stdin=subprocess.DEVNULL, capture_output=True)
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{(done.stdout + done.stderr).decode(errors='replace')}")


if __name__ == "__main__":
    set_up()
    sys.exit(run_pytest(sys.argv[1:]) if sys.argv[1:] else 0)

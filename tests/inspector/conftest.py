import subprocess
import sys

import pytest


@pytest.fixture
def inspect(workspace):
    """Starts `ctx-lsp inspect`. The process has its one-time `link`."""
    started = []

    def start(*options, **env):
        process = subprocess.Popen(
            [sys.executable, "-m", "ctx_lsp", "inspect", *(options or ["--no-browser"])],
            cwd=workspace.root,
            env=workspace.env | env,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )
        started.append(process)
        process.link = process.stdout.readline().strip()
        assert process.link.startswith("http://127.0.0.1:"), process.stderr.read()
        return process

    yield start
    for process in started:
        process.kill()
        assert "Traceback" not in process.communicate()[1]

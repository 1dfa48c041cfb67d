"""The processes that sync a window's projects. The window never waits for one."""

import json
import os
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import TYPE_CHECKING

from ctx_lsp.service.project import Project

if TYPE_CHECKING:
    from subprocess import Popen


class BackgroundSync:
    def __init__(self, warn: Callable[[str], None]) -> None:
        self._warn = warn
        self._warnings: SimpleQueue[str] = SimpleQueue()
        self._running: dict[tuple[str, str], Popen[bytes] | None] = {}

    def follow(self, projects: Sequence[Project], editor_settings: object) -> None:
        """Start and end processes as the configuration asks, and pass on their warnings."""
        synced = [p for p in projects if p.settings.sync.remote and p.settings.sync.background]
        privacy = editor_settings.get("privacy") if isinstance(editor_settings, dict) else None
        wanted = {(str(p.git.checkout.root), json.dumps(privacy)) for p in synced}
        for key in self._running.keys() - wanted:
            # At the end of its input it syncs once more, and exits. So it does when we die.
            if (process := self._running.pop(key)) and process.stdin:
                process.stdin.close()
        for key in wanted - self._running.keys():
            self._running[key] = self._start(*key)
        while not self._warnings.empty():
            self._warn(self._warnings.get())

    def _start(self, root: str, privacy: str) -> "Popen[bytes] | None":
        from subprocess import DEVNULL, PIPE, Popen

        command = [sys.executable, "-P", "-m", "ctx_lsp", "sync", "--for-window", privacy]
        try:
            # In a session of its own, since editors kill their servers' whole process group.
            process = Popen(
                command, cwd=root, stdin=PIPE, stdout=DEVNULL, stderr=PIPE, start_new_session=True
            )
        except OSError as error:
            self._warn(f"Cannot start the background sync: {error.strerror}.")
            return None
        if sys.platform != "win32":
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, process.pid, 10)
        threading.Thread(target=self._listen, args=(process,), daemon=True).start()
        return process

    def _listen(self, process: "Popen[bytes]") -> None:
        assert process.stderr
        with process.stderr as output:
            for line in output:
                if line.startswith(b"Traceback"):  # the rest may quote a user's data
                    self._warnings.put("The background sync failed. `ctx-lsp sync` shows why.")
                    output.read()
                else:
                    text = line.decode(errors="replace").strip()
                    self._warnings.put(text.removeprefix("Error: "))
        process.wait()

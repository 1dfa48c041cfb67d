"""Types into a real Helix, and reads its status line."""

import re

from tests.support.programs import require
from tests.support.terminal import Terminal


class Helix(Terminal):
    def __init__(self, folder, *arguments):
        super().__init__(folder)
        self._log = self.sockets / "log"
        self.start(require("hx"), "-v", "--log", self._log, *arguments)

    def expect_server(self):
        """Helix drops a command until the server is up, and only its log shows when that is."""
        self.expect(
            lambda: 'ctx-lsp -> {"jsonrpc":"2.0","method":"textDocument/didOpen"' in self.log()
        )

    def log(self):
        return self._log.read_text() if self._log.exists() else ""

    def where(self):
        found = re.search(r"^ (?:NOR|INS)\s+(?:\W )?(\S+).* (\d+):(\d+)\s*$", self.screen(), re.M)
        return found and (found[1], int(found[2]), int(found[3]))

    def expect_at(self, name, line, column=1):
        self.expect(self.where, (name, line, column))

    def command(self, line):
        self.type(f":{line}\r")

    def menu(self, key, answer=None):
        self.type(f" o{key}" + (f"{answer}\r" if answer else ""))

    def go(self, name, line, column=1):
        self.command(f"open {name}:{line}:{column}")
        self.expect_at(name, line, column)

    def quit(self):
        self.command("quit-all!")
        self.expect_exit()

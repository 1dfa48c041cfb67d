"""Types into a real Emacs, and reads its state through emacsclient."""

import base64
import json
import subprocess

from tests.support.programs import require
from tests.support.terminal import Terminal

QUIET_INIT = """;; -*- lexical-binding: t -*-
(setq inhibit-startup-screen t native-comp-jit-compilation nil make-backup-files nil
      python-indent-guess-indent-offset nil)
(setq suggest-key-bindings nil) ; working out that hint can swallow keys that are typed ahead
"""


class Emacs(Terminal):
    def __init__(self, folder, *arguments):
        super().__init__(folder)
        self._socket = self.sockets / "emacs"
        listen = f'(progn (setq server-name "{self._socket}") (server-start))'
        self.start(require("emacs"), "-nw", *arguments, "--eval", listen)

    def eval(self, form):
        self.expect(self._socket.exists)
        encoded = f"(json-serialize (vector (with-current-buffer (window-buffer) {form})))"
        wrapped = f"(base64-encode-string (encode-coding-string {encoded} 'utf-8) t)"
        client = require("emacs").with_name("emacsclient")
        done = subprocess.run([client, "-s", self._socket, "-e", wrapped], capture_output=True)
        assert done.returncode == 0, done.stderr
        (value,) = json.loads(base64.b64decode(done.stdout))
        return None if value == {} else value

    def expect_value(self, form, expected=True):
        self.expect(lambda: self.eval(form), expected)

    def expect_at(self, name, line, column=0):
        where = "(vector (buffer-name) (line-number-at-pos) (- (point) (pos-bol)))"
        self.expect_value(where, [name, line, column])

    def expect_files(self, *names):
        visiting = "(vconcat (mapcar #'buffer-name (seq-filter #'buffer-file-name (buffer-list))))"
        self.expect(lambda: sorted(self.eval(visiting)), sorted(names))

    def command(self, name, *answers):
        """Type it all ahead, as a quick user does."""
        self.press("M-x")
        self.type("".join(f"{text}\r" for text in (name, *answers)))

    def go(self, name, line):
        self.command("find-file", name)
        self.command("goto-line", line)
        self.expect_at(name, line)

    def quit(self):
        self.command("kill-emacs")
        self.expect_exit()

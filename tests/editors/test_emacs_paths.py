import json
import subprocess
from importlib.resources import files

from ctx_lsp.project import uris
from tests.support.programs import require

ON_WINDOWS = {
    "/c:/my café/a#1.py": "c:/my café/a#1.py",
    "/d:": "d:/",
    "//server/share/a.py": "//server/share/a.py",
    "//wsl$/Ubuntu/home/me/a.py": "//wsl$/Ubuntu/home/me/a.py",
    "//wsl.localhost/Ubuntu/a.py": "//wsl.localhost/Ubuntu/a.py",
}


def test_emacs_and_the_server_agree_on_drives_and_shares():
    """Linux's Emacs, told that it is Windows'. The handler keeps `c:/` from being relative."""
    sent = " ".join(json.dumps(uris.to_uri(path)) for path in ON_WINDOWS)
    form = f"""(dolist (uri '({sent}))
                 (let* ((file (let ((system-type 'windows-nt)) (ctx--file uri)))
                        (file-name-handler-alist `(("" . ,(lambda (_ name &rest _) name)))))
                   (princ (format "%s\\t%s\\n" file (ctx--uri file)))))"""
    lisp = files("ctx_lsp.editors.emacs") / "lisp/ctx-connection.el"
    utf8 = "(setq locale-coding-system 'utf-8)"
    command = [require("emacs"), "-Q", "--batch", "-l", lisp, "--eval", utf8, "--eval", form]
    lines = subprocess.check_output(command, encoding="utf-8").splitlines()
    pairs = (line.split("\t") for line in lines)
    assert {uris.from_uri(uri): file for file, uri in pairs} == ON_WINDOWS

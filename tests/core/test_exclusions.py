import subprocess
import sys

import pytest

from ctx_lsp.core.exclusions import Exclusions

EXCLUDED = """
.env .ENV.local api/.envrc prod.env .envs/.production/.django certs/K.PEM tls.key tls.key~
#tls.key# id_ed25519 .git/COMMIT_EDITMSG sub/.git config/secrets.yml credentials.json.bak
prod.tfvars bank.kdbx /home/me/.ssh/config /home/me/.aws/credentials /home/me/.netrc
/home/me/.docker/config.json
/dev/shm/pass.Ab12Cd34/x9-email.txt /var/folders/ab/cd/T/pass.Ab12/x9-email.txt
/dev/shm/gopass-edit123/secret /tmp/1234567890/app.yaml /tmp/kubectl-edit-123.yaml
/home/me/.ansible/tmp/ansible-local-12ab/tmpx.yml C:/Users/me/.ssh/config
""".split()  # noqa: SIM905
KEPT = """
credentials.py .environment/app.py secrets.py src/credentials/store.go env.py keys.ts monkey
.gitignore .github/workflows/ci.yml config.json pass.py t/pass-through/case.c
/tmp/notes.md /tmp/pytest-1/project/main.py
""".split()  # noqa: SIM905


@pytest.mark.parametrize("path", EXCLUDED)
def test_built_ins_cannot_be_negated(path):
    assert Exclusions([]).matches(path)
    assert Exclusions(["!*", f"!{path}"]).matches(path)


@pytest.mark.parametrize("path", KEPT)
def test_ordinary_files_are_kept(path):
    assert not Exclusions([]).matches(path)


def test_patterns_read_like_gitignore_in_any_case():
    exclusions = Exclusions(["Journal/", "/top.md", "*.log", "!keep.log"], root="/srv/app")
    paths = ["a/JOURNAL/x", "top.md", "/srv/app/top.md", "/var/x.log", "a/top.md", "keep.log"]
    assert [path for path in paths if not exclusions.matches(path)] == ["a/top.md", "keep.log"]


def test_an_accent_matches_however_it_is_spelled():
    assert Exclusions(["caf\u00e9/"]).matches("cafe\u0301/menu.md")
    assert Exclusions(["cafe\u0301/"]).matches("caf\u00e9/menu.md")


def test_folders_around_the_project_count_only_for_home_patterns_and_built_ins():
    def excludes(patterns, root):
        return Exclusions(patterns, root, home="/home/me").matches("notes.md")

    assert excludes(["~/clients/"], "/home/me/clients/a")
    assert excludes([], "/home/me/.password-store")
    assert not excludes(["~/clients/"], "/home/other/clients/a")
    assert not excludes(["clients/"], "/home/me/clients/a")


def test_an_editor_may_take_a_decrypted_files_folder_for_the_project():
    assert Exclusions([], root="/dev/shm/pass.Ab12").matches("email.txt")


def test_built_ins_need_no_pathspec():
    script = (
        "import sys; from ctx_lsp.project.config import Configuration;"
        "assert Configuration(None).exclusions.matches('.env');"
        "assert not {'pathspec', 'difflib'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_a_whole_path_in_the_project_or_the_home_folder_is_a_pattern_too():
    assert Exclusions(["/home/me/clients/"], "/home/me/clients/a", "/home/me").matches("notes.md")
    assert Exclusions(["/srv/shop/hr/"], "/srv/shop", "/home/me").matches("hr/notes.md")
    assert not Exclusions(["/srv/"], "/srv/shop", "/home/me").matches("notes.md")


@pytest.mark.parametrize(
    ("pattern", "root", "path"),
    [
        ("~/clients/", "/c:/src", "/c:/Users/me/clients/a.md"),
        ("~\\clients\\", "/c:/Users/me/clients/a", "a.md"),
        ("C:\\Users\\me\\diary", "/c:/src", "/c:/Users/me/diary/a.md"),
        ("C:/Users/me/diary", "/c:/src", "/c:/Users/me/diary/a.md"),
        ("D:\\clients", "/d:/clients/a", "a.md"),
        ("D:\\#old\\", "/c:/src", "/d:/#old/a.md"),
        ("C:\\src\\hr", "/c:/src", "hr/a.md"),
        ("\\\\nas\\hr", "/c:/src", "//nas/hr/a.md"),
        ("\\\\nas\\hr", "//nas/hr/pay", "a.md"),
        ("hr\\pay\\", "/c:/src", "hr/pay/a.md"),
        ("hr\\*.md", "/c:/src", "hr/a.md"),
    ],
)
def test_a_pattern_may_be_a_windows_path(pattern, root, path):
    exclusions = Exclusions([pattern], root, "/c:/Users/me")
    assert exclusions.matches(path)
    assert not exclusions.matches("/c:/Users/me/code/a.md")


def test_a_backslash_still_escapes():
    exclusions = Exclusions(["\\#a", "b\\[1\\]", "c\\*", "d\\.e", "\\*"])
    assert all(map(exclusions.matches, ["#a", "b[1]", "c*", "d.e", "*"]))
    assert not any(map(exclusions.matches, ["a", "b1", "cc"]))

"""Sharing with teammates, and encrypted personal sync."""

import json
import re
import subprocess

import pytest
from msgspec.structs import replace
from pyrage import x25519

from ctx_lsp.core.records import File
from tests.support.machines import TOKEN, packs_in, readable_bytes, sync_all
from tests.support.programs import require
from tests.support.workspace import code


def give_age_key(machine):
    printed = machine.ctx("share", "--new-key")
    return machine.home / "identity.key", re.search(r"age1\w+", printed)[0]


def give_ssh_key(machine, passphrase=""):
    machine.home.mkdir(exist_ok=True)
    path = machine.home / "ssh-key"
    options = ["-q", "-t", "ed25519", "-N", passphrase, "-C", "a comment", "-f", path]
    subprocess.run([require("ssh-keygen"), *options], check=True)
    return path, path.with_suffix(".pub").read_text()


@pytest.fixture
def team(machine, remote):
    """An author and a reviewer, who are the role `backend`, and a guest."""
    members = {"author": machine(), "reviewer": machine(), "guest": machine()}
    keys = {
        name: (give_ssh_key if name == "reviewer" else give_age_key)(member)
        for name, member in members.items()
    }
    people = "\n".join(f"{name} = [{json.dumps(public)}]" for name, (_, public) in keys.items())
    for name, member in members.items():
        member.configure(
            f"[sync]\nremote = '{remote.as_uri()}'\nbackground = false\nname = '{name}'\n"
            f"identity = '{keys[name][0]}'\n[sync.people]\n{people}\n"
            "[sync.roles]\nbackend = ['author', 'reviewer']"
        )
    return members.values()


def listed(machine):
    return [(s["kind"], s["name"], s["owner"]) for s in json.loads(machine.ctx("share", "--json"))]


def test_a_task_goes_to_its_readers_alone(team, remote):
    author, reviewer, guest = team
    editor = author.editor()
    editor.run("ctx.task.switch", name="fix-login")
    editor.move("b.py", 5)
    editor.move("a.py", 40)
    editor.mark("cause", "a.py", 70)
    editor.run("ctx.note.add", text="mind the cache")
    editor.quit()
    author.files("c.py")
    author.mark("unrelated", "c.py")
    author.set("editor.tabSize", 3, "task")
    author.set("api_key", TOKEN, "task")
    assert "with author, reviewer" in author.ctx("share", "fix-login", "--with", "backend")
    for word in ("fix-login", "a.py", "cache", "author", "backend"):
        assert word.encode() not in readable_bytes(remote)
    assert (listed(reviewer), listed(guest)) == ([("task", "fix-login", "author")], [])
    assert "No task" in guest.ctx("share", "fix-login", "--take", fails=True)

    reviewer.write("a.py", "# new\n" + code("a"))
    assert "trust" in reviewer.ctx("share", "fix-login", "--take", "--as", "review")
    reviewer.switch("review")
    assert (reviewer.marks(), reviewer.notes()) == ({"cause": ("a.py", 71)}, ["mind the cache"])
    assert (reviewer.values(), reviewer.do("ctx.trail")) == ({"editor.tabSize": 3}, [])
    assert reviewer.do("ctx.status")["editorSettings"][0]["settings"] == {}
    assert {r.owner for r in reviewer.records().values() if r.parent} == {"author"}

    author.ctx("share", "fix-login", "--with", "guest", "--with-trail")
    assert listed(reviewer) == []
    guest.ctx("share", "fix-login", "--take")
    guest.switch("fix-login")
    assert len(guest.do("ctx.trail")) == 2
    author.ctx("share", "fix-login", "--withdraw")
    assert packs_in(remote) == []


def test_each_value_has_its_readers_and_taking_again_updates_it(team):
    author, reviewer, guest = team
    author.set("build", "make")
    author.set("deploy", "make deploy")
    author.set("db_password", "hunter2x")
    author.ctx("share", "--value", "build", "--with", "backend", "--with", "guest")
    author.ctx("share", "--value", "deploy", "--with", "backend")
    assert "secret" in author.ctx("share", "--value", "db_password", "--with", "guest", fails=True)
    assert "no public key" in author.ctx("share", "--value", "build", "--with", "qa", fails=True)
    assert (len(listed(reviewer)), listed(guest)) == (2, [("value", "build", "author")])
    guest.set("build", "my own")
    reviewer.ctx("share", "--value", "build", "--take")
    author.set("build", "make all")
    author.ctx("share", "--value", "build", "--with", "backend", "--with", "guest")
    reviewer.ctx("share", "--value", "build", "--take")
    assert "Kept your own value build" in guest.ctx("share", "--value", "build", "--take")
    assert (reviewer.values(), guest.values()) == ({"build": "make all"}, {"build": "my own"})


def test_forgetting_withdraws_the_shares_that_it_touches(team):
    author, reviewer, _ = team
    author.mark("1", "a.py")
    author.set("build", "make")
    author.ctx("share", "main", "--with", "reviewer")
    author.ctx("share", "--value", "build", "--with", "reviewer")
    author.do("ctx.forget", uri=author.uri("a.py"))
    assert "withdrawn" in author.sync()
    assert listed(reviewer) == [("value", "build", "author")]


def encrypt_with(machine, identity, more=""):
    machine.configure(f"[sync]\nencrypt = true\nidentity = '{identity}'\n{more}")


def test_personal_sync_is_encrypted_and_then_carries_text(laptop, desktop, remote):
    laptop.mark("early")
    laptop.sync()
    identity, _ = give_age_key(laptop)
    encrypt_with(laptop, identity)
    laptop.write("b.py", "unsaid = 1\n")
    laptop.mark("late", "b.py")
    laptop.sync()
    assert not re.search(rb"early|late\"|\.py|unsaid", readable_bytes(remote))

    before = packs_in(remote)
    assert "Set sync.encrypt" in desktop.sync(fails=True)
    encrypt_with(desktop, give_age_key(desktop)[0])
    assert "other keys" in desktop.sync(fails=True)
    assert packs_in(remote) == before
    encrypt_with(desktop, identity)
    desktop.sync()
    assert set(desktop.marks()) == {"early", "late"}
    assert b"unsaid" in desktop.stored_bytes()


def test_a_machine_with_its_own_key_is_let_in_by_the_others(laptop, desktop):
    (one, first), (other, second) = give_age_key(laptop), give_ssh_key(desktop)
    encrypt_with(laptop, one, "name = 'me'")
    laptop.mark("m")
    laptop.sync()
    both = f"name = 'me'\npeople.me = {json.dumps([first, second])}"
    encrypt_with(laptop, one, both)
    encrypt_with(desktop, other, both)
    sync_all(laptop, desktop)
    assert set(desktop.marks()) == {"m"}


def test_mistakes_in_the_keys_send_nothing(laptop, remote):
    identity, _ = give_age_key(laptop)
    encrypt_with(laptop, identity, "encrpyt = true")
    assert "Nothing is synced" in laptop.sync(fails=True)
    private = str(x25519.Identity.generate())
    encrypt_with(laptop, identity, f"name = 'me'\npeople.me = ['{private}']")
    message = laptop.sync(fails=True)
    assert "must be a public one" in message
    assert private not in message
    encrypt_with(laptop, give_ssh_key(laptop, "a passphrase")[0])
    assert "without a passphrase" in laptop.sync(fails=True)
    assert "exists" in laptop.ctx("share", "--new-key", fails=True)
    assert packs_in(remote) == []


def test_closed_files_and_visits_are_shared_only_with_the_trail(team):
    author, reviewer, guest = team
    editor = author.editor()
    editor.move("b.py", 5)
    editor.move("a.py", 40)
    editor.quit()
    with author.project() as project:
        project.store.put(replace(project.file("b.py"), open=False))

    def taken_by(machine):
        machine.ctx("share", "main", "--take")
        return {r.path: r.visits for r in machine.records().values() if isinstance(r, File)}

    author.ctx("share", "main", "--with", "reviewer")
    assert taken_by(reviewer) == {"a.py": 0}
    author.ctx("share", "main", "--with", "guest", "--with-trail")
    assert taken_by(guest) == {"a.py": 1, "b.py": 1}


def test_sharing_obeys_a_new_privacy_rule(team):
    author, reviewer, _ = team
    author.mark("m", "b.py")
    with (author.home / "config.toml").open("a") as config:
        config.write("\n[privacy]\nexclude = ['b.*']\n")
    author.ctx("share", "main", "--with", "reviewer")
    reviewer.ctx("share", "main", "--take")
    assert b"b.py" not in reviewer.stored_bytes()

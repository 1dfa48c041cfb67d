"""Against a real Valkey and a real S3 gateway."""

import gzip
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from ctx_lsp.service import headless
from ctx_lsp.sync.remotes import aws
from ctx_lsp.sync.remotes.base import RemoteUnavailable
from ctx_lsp.sync.replication.syncer import Syncer
from tests.support.machines import packs_in, sync_all
from tests.support.servers import ACCESS_KEY, PASSWORD, S3, SECRET_KEY

DAY = 86_400


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    with S3(tmp_path_factory.mktemp("s3") / "weed") as server:
        yield server


@pytest.fixture
def bucket(s3, monkeypatch, no_real_credentials):
    for name, value in s3.env.items():
        monkeypatch.setenv(name, value)
    return f"s3://{s3.bucket}/{os.urandom(4).hex()}"


@pytest.fixture(params=["s3", "valkey"])
def served(request):
    """A server, and the URL of a remote on it."""
    server = request.getfixturevalue(request.param)
    return server, request.getfixturevalue("bucket") if request.param == "s3" else server.url


def test_eight_machines_at_once(machine, served):
    machines = [machine(served[1]) for _ in range(8)]
    for number, each in enumerate(machines):
        each.mark(f"mark {number}", line=number)
        each.sync()
        each.set(f"key {number}", number)  # enough packs that some are merged meanwhile
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda each: each.cli("sync", "--remote", each.remote), machines))
    for each in machines:
        each.sync()
        assert (len(each.marks()), len(each.values())) == (8, 8)
    assert machines[-1].traffic()["bytesReceived"] == 0


def test_a_server_killed_in_the_middle_loses_nothing(machine, served):
    server, url = served
    laptop, desktop = machine(url), machine(url)
    laptop.mark("before")
    laptop.sync()
    laptop.mark("during")

    def kill_before_sending(what, _size):
        if what == "Sending":
            server.kill()
        return lambda _: None

    with laptop.project() as project:
        syncer = Syncer(project, url)
        syncer.tiers[0].progress = kill_before_sending
        with pytest.raises(RemoteUnavailable, match="does not answer"):
            syncer.exchange(syncer.tiers[0])
    try:
        assert len(laptop.sync(fails=True).splitlines()) == 1
    finally:
        server.start()
    sync_all(laptop, desktop)
    assert set(desktop.marks()) == {"before", "during"}


@pytest.mark.parametrize("variable", ["AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"])
def test_wrong_s3_credentials_are_named_and_not_shown(machine, bucket, monkeypatch, variable):
    monkeypatch.setenv(variable, "mistyped")
    message = machine(bucket).sync(fails=True)
    assert "refused the credentials" in message
    assert not any(word in message for word in ("mistyped", ACCESS_KEY, SECRET_KEY))


def test_a_missing_bucket_is_named(machine, s3, bucket):
    laptop = machine(bucket.replace(s3.bucket, "absent"))
    laptop.configure(f"sync.endpoint = '{s3.env['AWS_ENDPOINT_URL']}'")
    assert "no such bucket" in laptop.sync(fails=True)


def test_a_wrong_password_is_named_and_not_shown(machine, valkey, monkeypatch):
    laptop = machine(valkey.url.replace(PASSWORD, "mistyped"))
    message = laptop.sync(fails=True)
    assert "refused the credentials" in message
    assert "mistyped" not in message
    monkeypatch.setenv("REDISCLI_AUTH", PASSWORD)
    laptop.remote = valkey.url.replace(f":{PASSWORD}@", "")
    assert "sent 1 record" in laptop.sync()


def test_s3_credentials_come_from_a_profile_and_are_never_searched_for(tmp_path, monkeypatch):
    with pytest.raises(RemoteUnavailable, match="no credentials are configured"):
        aws.configuration("s3://context", "http://127.0.0.1:1")
    keys = f"aws_access_key_id = {ACCESS_KEY}\r\naws_secret_access_key = {SECRET_KEY}\r\n"
    (tmp_path / "aws-credentials").write_bytes(f"\ufeff[work]\r\n{keys}".encode())
    (tmp_path / "aws-config").write_text("[profile work]\nregion = eu-west-1\n")
    monkeypatch.setenv("AWS_PROFILE", "work")
    config = aws.configuration("s3://context", "http://127.0.0.1:1")
    assert (config["secret_access_key"], config["region"]) == (SECRET_KEY, "eu-west-1")


def test_a_long_transfer_is_announced_and_arrives_whole(machine, bucket):
    laptop, desktop = machine(bucket), machine(bucket)
    with laptop.project() as project:
        for number in range(10):  # more than one part of an upload
            argument = {"key": f"{number}", "value": os.urandom(500_000).hex(" ", 4)[:1_000_000]}
            headless.run(project, "ctx.value.set", {**argument, "scope": "project"})
    assert "Sending 5." in laptop.sync()
    assert "Receiving 5." in desktop.sync()
    assert len(desktop.records()) == len(laptop.records())


def test_a_truncated_value_in_valkey_is_repaired(machine, valkey):
    laptop, desktop = machine(valkey.url), machine(valkey.url)
    laptop.mark("m")
    laptop.sync()
    client = valkey.client()
    (key,) = client.keys("*.pack")
    assert client.ttl(key) == -1  # with no other remote, it is the lasting one
    client.set(key, client.get(key)[:30])
    assert "damaged" in desktop.sync(fails=True)
    sync_all(laptop, desktop)
    assert set(desktop.marks()) == {"m"}


def hot_bytes(valkey):
    client = valkey.client()
    return b"".join(gzip.decompress(client.get(key)) for key in client.keys("*.pack"))


def test_idle_tasks_leave_the_hot_tier_and_losing_it_loses_nothing(
    machine, valkey, remote, monkeypatch
):
    laptop, desktop = machine(""), machine("")
    for each in (laptop, desktop):
        each.configure(f"[sync]\nremote = '{remote.as_uri()}'\nhot = '{valkey.url}'")
    laptop.switch("idle")
    laptop.do("ctx.note.add", text="long ago")
    laptop.switch("main")
    laptop.sync()
    client, real = valkey.client(), time.time
    assert b"long ago" in hot_bytes(valkey)
    assert all(DAY - 600 < client.ttl(key) <= DAY for key in client.keys("*.pack"))

    monkeypatch.setattr(time, "time", lambda: real() + DAY + 60)
    client.delete(*client.keys("*.pack"))  # as they expire
    laptop.do("ctx.note.add", text="today")
    laptop.sync()
    assert b"today" in hot_bytes(valkey)
    assert b"long ago" not in hot_bytes(valkey)
    laptop.switch("idle")
    laptop.sync()
    assert b"long ago" in hot_bytes(valkey)

    client.flushall()
    desktop.sync()
    assert desktop.notes() == ["today"]
    desktop.switch("idle")
    assert desktop.notes() == ["long ago"]
    assert all(path.name[:8].isdigit() for path in packs_in(remote))

"""Real Valkey and S3 servers, on loopback."""

import http.client
import json
import socket
import ssl
import subprocess
import threading
import urllib.request
from contextlib import ExitStack, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tests.support.programs import require
from tests.support.workspace import wait_for

HOST = "127.0.0.1"
PASSWORD = "valkey" + "-pass-4711"
ACCESS_KEY = "test" + "-access-4711"
SECRET_KEY = "test" + "-secret-4711"


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


class Server:
    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        self.folder.mkdir(exist_ok=True)
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(self.command, cwd=self.folder, stdout=log, stderr=log)
        try:
            wait_for(self._is_up, seconds=120)
        except BaseException:
            self.kill()
            raise

    def kill(self):
        self.process.kill()
        self.process.wait()

    def _is_up(self):
        assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
        with suppress(OSError):
            return self._answers()
        return False


class Valkey(Server):
    """It keeps nothing on disk, so a restart loses everything."""

    def __init__(self, folder):
        self.folder, (self.port,) = folder, free_ports(1)
        self.url = f"redis://:{PASSWORD}@{HOST}:{self.port}"
        options = {"bind": HOST, "port": self.port, "requirepass": PASSWORD, "save": ""}
        self.command = [require("valkey-server")]
        self.command += [
            word for name, each in options.items() for word in (f"--{name}", str(each))
        ]

    def client(self):
        import redis

        return redis.Redis.from_url(self.url)

    def _answers(self):
        with socket.create_connection((HOST, self.port)):
            return True


class S3(Server):
    """SeaweedFS, with one bucket. `env` is all that a client needs."""

    bucket = "context"

    def __init__(self, folder):
        parts = ("master", "volume", "filer", "s3")
        names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")]
        self.folder, self._ports = folder, dict(zip(names, free_ports(len(names)), strict=True))
        self.env = {
            "AWS_ENDPOINT_URL": f"http://{HOST}:{self._ports['s3.port']}",
            "AWS_ACCESS_KEY_ID": ACCESS_KEY,
            "AWS_SECRET_ACCESS_KEY": SECRET_KEY,
        }
        credentials = [{"accessKey": ACCESS_KEY, "secretKey": SECRET_KEY}]
        user = {"name": "test", "credentials": credentials, "actions": ["Read", "Write", "List"]}
        folder.mkdir()
        (folder / "s3.json").write_text(json.dumps({"identities": [user]}))
        self.command = [
            *(require("weed"), "server", f"-dir={folder}", f"-ip={HOST}", f"-ip.bind={HOST}"),
            *("-master.telemetry=false", "-master.volumeSizeLimitMB=64", "-volume.max=40"),
            *("-master.peers=none", "-master.electionTimeout=1s"),  # for a quick start
            *("-s3", f"-s3.config={folder / 's3.json'}", "-s3.port.iceberg=0"),
            *(f"-{name}={port}" for name, port in self._ports.items()),
        ]

    def kill(self):
        super().kill()
        for port in self._ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    def _answers(self):
        socket.create_connection((HOST, self._ports["s3.port"])).close()
        # Too large to be kept inline, so it waits for a volume. It also makes the bucket.
        url = f"http://{HOST}:{self._ports['filer.port']}/buckets/{self.bucket}/ready"
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        with direct.open(urllib.request.Request(url, b"x" * 4096, method="PUT"), timeout=30):
            return True


class Gateway(ThreadingHTTPServer):
    """Stands in front of `s3` as a provider without bulk deletes, with TLS by a trustme CA."""

    def __init__(self, s3, authority=None):
        super().__init__((HOST, 0), _Relay)
        self.behind = s3.env["AWS_ENDPOINT_URL"].removeprefix("http://")
        self.url = f"{'https' if authority else 'http'}://{HOST}:{self.server_port}"
        if authority:
            context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
            authority.issue_cert(HOST).configure_cert(context)
            self.socket = context.wrap_socket(self.socket, server_side=True)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Relay(BaseHTTPRequestHandler):
    def relay(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if "?delete" in self.path:
            self.send_error(400)
            return
        connection = http.client.HTTPConnection(self.server.behind, timeout=60)
        connection.request(self.command, self.path, body, dict(self.headers))
        reply = connection.getresponse()
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if name.lower() != "transfer-encoding":
                self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply.read())
        connection.close()

    do_GET = do_PUT = do_POST = do_DELETE = relay

    def log_message(self, *_):
        pass

"""Nothing leaves the machine, and nothing outside it gets in."""

import http.client
import re
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import psutil
import pytest

ROOT = Path(__file__).parents[2]
HANDSHAKE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}
REQUESTS = {
    "page": ("GET", "/collections", {}, 200),
    "websocket": ("GET", "/_stcore/stream", HANDSHAKE, 101),
    "upload": ("OPTIONS", "/_stcore/upload_file/session/file", {}, 204),
    "download": ("GET", "/media/none.csv", {}, 404),
}


def ask(server, method, path, headers):
    with closing(http.client.HTTPConnection("127.0.0.1", server.port, timeout=60)) as connection:
        connection.request(method, path, headers=headers)
        answer = connection.getresponse()
        return answer.status, answer.read()


def test_the_server_listens_on_loopback_only(server):
    process = psutil.Process(server.pid)
    sockets = [s for p in (process, *process.children(True)) for s in p.net_connections("inet")]
    assert {tuple(each.laddr) for each in sockets} == {("127.0.0.1", server.port)}


@pytest.mark.parametrize("kind", REQUESTS)
def test_a_foreign_host_or_origin_is_refused(server, kind):
    method, path, headers, usual = REQUESTS[kind]
    for host in (f"127.0.0.1:{server.port}", f"localhost:{server.port}"):
        own = {"Host": host, "Origin": f"http://{host}"}
        assert ask(server, method, path, headers | own)[0] == usual
    for foreign in (
        {"Host": f"example.invalid:{server.port}"},
        {"Host": "localhost.example.invalid", "Origin": "http://localhost.example.invalid"},
        {"Origin": "http://example.invalid"},
    ):
        assert ask(server, method, path, headers | foreign)[0] == 403
    assert not server.asked()


def test_a_file_sent_under_a_foreign_host_is_refused_for_that_reason(server):
    path, reason = REQUESTS["upload"][1], b"answers only its own pages"
    assert reason in ask(server, "PUT", path, {"Host": "example.invalid"})[1]
    assert reason not in ask(server, "PUT", path, {})[1]


def test_the_watch_on_the_server_sees_a_connection(server, tmp_path):
    code = f"import socket; socket.create_connection(('127.0.0.1', {server.port}))"
    watched = server._replace(environment=server.environment | {"WATCHED_LOG": f"{tmp_path}/log"})
    done = subprocess.run([sys.executable, "-c", code], env=watched.environment, check=False)
    assert done.returncode and str(server.port) in watched.asked()


def test_docker_publishes_to_loopback_only():
    pages = [ROOT / "README.md", *ROOT.glob("docs/*.md")]
    text = "\n".join(page.read_text(encoding="utf-8") for page in pages).replace("\\\n", " ")
    published = []
    for call in re.findall(r"docker run [^`\n]*", text):
        assert not re.search(r" (-P|--publish-all|--net(work)?)\b", call)
        published += re.findall(r" (?:-p|--publish)[ =]?(\S+)", call)
    (port,) = re.findall(r"EXPOSE (\d+)", (ROOT / "Dockerfile").read_text())
    assert set(published) == {f"127.0.0.1:{port}:{port}"}

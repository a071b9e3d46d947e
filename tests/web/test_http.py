"""The HTTP port's calls and guards."""

import json
import re
import ssl
import subprocess
from urllib.parse import urlsplit

import pytest

import boxscore_server
from boxscore_server.options import StartupError

from ..support import require_program
from .scenes import fetch, send_two_cameras


def test_a_call_answers_as_the_sdk_does(server, new_session):
    session = new_session(classes=["cat", "dog"])
    send_two_cameras(session)
    request = {"session": session.name, "query": {"where": {"camera": "gate"}}}
    reply = fetch(f"{server.dashboard}/api/GetMetrics", request)
    assert json.loads(reply.text) == session.metrics(where={"camera": "gate"}).to_dict()


@pytest.mark.parametrize("method", ["DeleteSession", "FinishSession", "OpenSession", "Submit"])
def test_nothing_can_be_changed(server, new_session, method):
    session = new_session()
    assert fetch(f"{server.dashboard}/api/{method}", {"session": session.name}).status == 404
    assert not session.info().finished


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        ({"session": "nobody"}, 404, "there is no session"),
        ({"session": "a", "query": {"last": -1}}, 400, "last"),
        ({"sesion": "a"}, 400, "sesion"),
        (b"{", 400, "JSON"),
        (b"\xff", 400, "utf-8"),
        (b"7", 400, ""),
    ],
)
def test_a_bad_call_is_explained(server, body, status, words):
    reply = fetch(f"{server.dashboard}/api/GetMetrics", body)
    assert reply.status == status
    assert words in json.loads(reply.text)["message"]


def test_a_call_that_any_site_could_send_is_refused(server):
    reply = fetch(f"{server.dashboard}/api/ListSessions", {}, content_type="text/plain")
    assert reply.status == 400


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost", "LocalHost:80", "192.0.2.7:8080", "[::1]:8080")),
        *((host, 403) for host in ("a.example", "localhost.a.example", "127.0.0.1.a.example", "[")),
    ],
)
def test_without_tokens_only_its_own_host_names_are_answered(server, host, status):
    for path, body in (("/", None), ("/metrics", None), ("/api/ListSessions", {})):
        assert fetch(server.dashboard + path, body, host=host).status == status


def test_data_needs_a_token_and_then_any_host_name_will_do(caplog):
    tokens = {"tokens": ("writer",), "read_tokens": ("reader",)}
    with boxscore_server.embedded(http_port=0, **tokens) as address:
        assert fetch(address.dashboard).status == 200
        for path, body in (("/metrics", None), ("/api/ListSessions", {})):
            url = address.dashboard + path
            assert fetch(url, body).headers["WWW-Authenticate"] == "Bearer"
            assert fetch(f"{url}?token=reader", body).status == 401
            for token, status in (("reader", 200), ("writer", 200), ("mistyped", 401)):
                reply = fetch(url, body, authorization=f"Bearer {token}", host="a.example")
                assert reply.status == status
    logged = str([vars(record) for record in caplog.records])
    assert "HTTP request refused" in logged
    assert not [token for token in ("reader", "writer", "mistyped") if token in logged]


def test_the_content_policy_is_strict(server):
    first, second, others = (
        fetch(f"{server.dashboard}{path}").headers["Content-Security-Policy"]
        for path in ("/", "/", "/static/style.css")
    )
    assert re.match(r"default-src 'none'; script-src 'self' 'nonce-\w{32}';", first)
    assert "unsafe" not in first
    assert first != second
    assert others.startswith("default-src 'none'; script-src 'self';")


def test_a_session_is_described_as_the_sdk_does(server, cameras):
    reply = fetch(f"{server.dashboard}/api/GetSession", {"session": cameras.name})
    assert json.loads(reply.text) == cameras.info().to_dict()


def test_a_port_in_use_names_the_flag(server):
    taken = urlsplit(server.dashboard).port
    with (
        pytest.raises(StartupError, match="--http-port"),
        boxscore_server.embedded(http_port=taken),
    ):
        pass


def test_it_uses_the_servers_certificate(tmp_path):
    cert, key = tmp_path / "cert.pem", tmp_path / "key.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    command = [require_program("openssl"), *request.split(), "-out", cert, "-keyout", key]
    subprocess.run(command, check=True, capture_output=True)
    with boxscore_server.embedded(http_port=0, tls_cert=cert, tls_key=key) as address:
        assert address.dashboard.startswith("https://")
        assert (
            fetch(address.dashboard, context=ssl.create_default_context(cafile=cert)).status == 200
        )

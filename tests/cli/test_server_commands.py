"""`sessions`, `health`, `serve`, and how a command reaches its server."""

import io
import subprocess
import sys

import pytest

import boxscore_server
from benchmarks.processes import free_port
from tests.support import require_program


def test_list_show_and_delete(cli, name):
    odd = f"[red]{name} $HOME"
    cli("push", odd, "--truth", "gt.json")
    assert odd in cli("sessions").out
    assert odd in [info["name"] for info in cli("sessions", "--json").json]
    assert "bicycle" in cli("sessions", "show", odd).out
    assert "no session 'misspelt'" in cli("sessions", "delete", odd, "misspelt").error
    assert cli("sessions", "delete", odd, "--json").json == {"deleted": [odd]}
    assert odd not in cli("sessions", "list").out


@pytest.mark.parametrize(("reply", "deleted"), [("n\n", False), ("y\n", True)])
def test_a_terminal_is_asked_before_deleting(cli, pushed, monkeypatch, reply, deleted):
    keyboard = io.StringIO(reply)
    keyboard.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", keyboard)
    assert (cli("sessions", "delete", pushed).code == 0) == deleted
    assert (pushed not in cli("sessions").out) == deleted


def test_health(cli):
    assert cli("health") == (0, "SERVING\n", "")
    for command in ("health", "sessions"):
        outcome = cli(command, "--address", f"127.0.0.1:{free_port()}")
        assert outcome.code == 1 and "unavailable" in outcome.err and outcome.err.count("\n") == 1


def test_tls_and_tokens(cli, tmp_path, monkeypatch):
    request = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    names = "-addext", "subjectAltName=IP:127.0.0.1"
    openssl = require_program("openssl")
    subprocess.run([openssl, *request.split(), *names], check=True, capture_output=True)
    files = {"tls_cert": tmp_path / "cert.pem", "tls_key": tmp_path / "key.pem"}
    with boxscore_server.embedded(tokens=("secret",), **files) as address:
        monkeypatch.setenv("BOXSCORE_ADDRESS", address)
        assert cli("health").code == 1
        assert cli("health", "--tls-ca", "cert.pem").code == 0
        monkeypatch.setenv("BOXSCORE_TLS_CA", "cert.pem")
        assert cli("health", "--json").json == {"status": "SERVING"}
        assert cli("sessions").code == 1
        assert cli("sessions", "--token", "secret", "--json").json == []
        monkeypatch.setenv("BOXSCORE_TOKEN", "secret")
        assert cli("sessions", "--json").json == []


def test_serve_refuses_bad_settings(cli, monkeypatch):
    assert "not both" in cli("serve", "--data-dir", "x", "--database", "y").error
    monkeypatch.setenv("BOXSCORE_TLS_CERT", "cert.pem")
    assert "go together" in cli("serve").error


def test_push_and_update_set_the_threshold_and_metadata(cli, client, name):
    flags = "--score-threshold 0.4 --metadata epoch=7 --metadata tag=1.10"
    assert (
        cli("push", name, "--truth", "gt.json", "--detections", "dt.json", *flags.split()).code == 0
    )
    assert cli("metrics", name, "--json").json["settings"]["score_threshold"] == 0.4
    assert (
        cli(
            "sessions", "update", name, "--metadata", "lr=0.01", "--class-threshold", "car=0.5"
        ).code
        == 0
    )
    settings = client.session(name).settings
    assert settings.metadata == {"epoch": 7, "tag": "1.10", "lr": 0.01}
    assert (settings.score_threshold, settings.class_thresholds) == (0.4, {"car": 0.5})
    assert "epoch" in cli("sessions", "show", name).out


def test_settings_are_shown_as_they_were_given(cli, client, pushed):
    given = {"lr": "0.0001", "year": "2025", "run": "20250630180000123456"}
    flags = [f"--metadata={key}={value}" for key, value in given.items()]
    assert cli("sessions", "update", pushed, *flags, "--class-threshold", "car=0.0004").code == 0
    assert client.session(pushed).settings.metadata == given | {"lr": 0.0001, "year": 2025}
    lines = [tuple(line.split()) for line in cli("sessions", "show", pushed).out.splitlines()]
    assert {*given.items(), ("car", "0.0004")} <= set(lines)


def test_a_damaged_session_is_listed_as_that(cli, tmp_path):
    folder = tmp_path / "data"
    with boxscore_server.embedded(folder) as address:
        for session, protocol in (("victim", "voc07"), ("bystander", "coco")):
            cli("push", session, "--truth", "gt.json", "--protocol", protocol, "--address", address)
    path = folder / "boxscore.sqlite"
    path.write_bytes(path.read_bytes().replace(b"voc07", b"voc08"))
    with boxscore_server.embedded(folder) as address:
        heading, _, victim = cli("sessions", "--address", address).out.splitlines()
    assert victim.split() == ["victim", "n/a", "damaged", *["n/a"] * 4]
    assert "protocol" not in heading

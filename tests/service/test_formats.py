"""Data in every released storage format opens whole."""

import json
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import boxscore
from boxscore_server import embedded
from boxscore_server.storage.log import FORMAT_VERSION

from ..scenes import assert_close
from .common import raw_stub, request

DUMPS = Path(__file__).parent / "formats"


def answers(client):
    found = {}
    for info in client.sessions():
        session = client.session(info.name)
        score = session.metrics().map if info.settings.box_format else session.classification().mse
        found[info.name] = {
            "score": score,
            "state": [info.revision, info.finished, *info.images.to_dict().values()],
            "classes": list(session.settings.classes.values()),
            "times": [window.start for window in session.trend(window_images=1).windows],
            "groups": list(session.tags().tags),
            "latency": [stage.mean for stage in session.latency().stages.values()],
        }
    return found


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_it_opens_with_the_same_answers(tmp_path, version):
    with closing(sqlite3.connect(tmp_path / "boxscore.sqlite")) as database:
        database.executescript((DUMPS / f"{version}.sql").read_text())
    with embedded(tmp_path) as address, boxscore.connect(address) as client:
        assert_close(answers(client), json.loads((DUMPS / f"{version}.json").read_text()))
        resent = raw_stub(address).Submit(request("boxes", "resent", request_id="once"))
        assert resent.ack.stored == 1  # the first acknowledgement, not a new one

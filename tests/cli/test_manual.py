import re
import shlex

import boxscore_server
from boxscore_cli.app import app
from tests.support import ROOT

MANUAL = (ROOT / "docs" / "cli.md").read_text("utf-8")


def test_the_examples_run(cli, monkeypatch):
    lines = "".join(re.findall(r"```sh\n(.*?)```", MANUAL, re.DOTALL)).splitlines()
    assert len(lines) > 10
    with boxscore_server.embedded() as address:
        monkeypatch.setenv("BOXSCORE_ADDRESS", address)
        for line in lines:
            program, *arguments = shlex.split(line, comments=True)
            stated = re.search(r"# exits with (\d)", line)
            outcome = cli(*arguments)
            assert (program, outcome.code) == ("boxscore", int(stated[1]) if stated else 0), line


def test_every_command_is_described():
    assert [name for name in app.commands if not re.search(f"`{name}[ `]", MANUAL)] == []

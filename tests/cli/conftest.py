import json
import shutil
import uuid
from typing import NamedTuple

import pytest

from boxscore_cli.app import run

from .samples import write_samples


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert self.code == 0, self.err
        return json.loads(self.out)

    @property
    def error(self):
        """The one line of a user's error."""
        (line,) = (line for line in self.err.splitlines() if not line.startswith("note: "))
        assert self.code == 2 and line.startswith("error: ")
        return line


@pytest.fixture(scope="session")
def samples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("samples")
    write_samples(folder)
    return folder


@pytest.fixture
def cli(address, samples, tmp_path, monkeypatch, capsys):
    """Runs a command in this process, in a folder that holds the samples."""
    shutil.copytree(samples, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("BOXSCORE_ADDRESS", address)

    def command(*arguments):
        capsys.readouterr()
        code = run(list(map(str, arguments)))
        return Outcome(code, *capsys.readouterr())

    return command


@pytest.fixture
def name():
    return uuid.uuid4().hex


@pytest.fixture
def pushed(cli, name):
    """A session that holds gt.json and dt.json."""
    assert cli("push", name, "--truth", "gt.json", "--detections", "dt.json").code == 0
    return name

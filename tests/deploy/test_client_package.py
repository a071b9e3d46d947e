import pytest

from ..support import ROOT

tomllib = pytest.importorskip("tomllib", reason="reading TOML needs Python 3.11")


def test_the_client_declares_the_same_versions_as_the_whole():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, ROOT / "client")
    )
    assert client["version"] == whole["version"]
    assert client["requires-python"] == whole["requires-python"]
    requirements = {*client["dependencies"], *client["optional-dependencies"]["formats"]}
    assert requirements <= set(whole["dependencies"])

import json

import pytest

from ..cli.conftest import cli, name, samples
from ..metrics.conftest import small_views_catch_up

__all__ = ["cli", "name", "samples", "small_views_catch_up"]


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text(text if isinstance(text, str) else json.dumps(text))
        return path

    return written

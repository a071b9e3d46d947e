import uuid

import pytest

from benchmarks.processes import find_postgres

from ..support import missing
from .cluster import running_cluster


@pytest.fixture(scope="package")
def cluster():
    """A test that stops any part of it must start that part again."""
    if find_postgres() is None:
        missing("PostgreSQL is not installed")
    with running_cluster() as cluster:
        yield cluster


@pytest.fixture
def name():
    return uuid.uuid4().hex

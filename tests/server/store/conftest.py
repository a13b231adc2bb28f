from contextlib import closing

import pytest

from tailchase_server.store.database import Database
from tests.stores import new_postgres_database


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """Of a database that has never been opened."""
    if request.param == "sqlite":
        yield tmp_path / "data" / "server.db"
    else:
        with new_postgres_database() as url:
            yield url


@pytest.fixture
def database(location):
    with closing(Database(location)) as opened:
        yield opened

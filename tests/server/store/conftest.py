import shutil
from contextlib import closing
from pathlib import Path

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


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    file = tmp_path_factory.mktemp("empty") / "empty.db"
    with Database(file).reading():
        return file


@pytest.fixture
def data_dir(tmp_path, empty_database):
    """With its databases already made, which saves each server the import of Alembic."""
    folder = Path(tmp_path, "home")
    folder.mkdir()
    for name in ("server.db", "scores.db"):
        shutil.copy(empty_database, folder / name)
    return folder

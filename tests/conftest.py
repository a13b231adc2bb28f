import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import settings

from tailchase_server.play import lobby
from tailchase_server.store.database import Database
from tests.wire import PATIENCE, Network

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's settings, identity or replays."""
    monkeypatch.setenv("TAILCHASE_HOME", str(tmp_path / "home"))
    # Child processes load the bots in tests/faulty_bots.py.
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[1]), prepend=os.pathsep)
    # With a cold cache, each of the many servers that tests start would start a compiler.
    monkeypatch.setenv("TAILCHASE_NO_PRECOMPILE", "true")
    # Where this is set, each of the many processes that tests start would compile every module.
    monkeypatch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)


@pytest.fixture(autouse=True)
def seeded(monkeypatch):
    """A test gets the same room codes, food and random choices on every run, whatever ran before.

    This does not reach other processes, so a command that plays a game is given `--seed`.
    """
    monkeypatch.setattr(lobby, "ROOM_RNG", random.Random(0))
    random.seed(0)


@pytest.fixture
async def net():
    network = Network()
    async with network.stack:
        yield network


@pytest.fixture(scope="session")
def empty_database(tmp_path_factory):
    file = tmp_path_factory.mktemp("empty") / "empty.db"
    with Database(file).reading():
        return file


@pytest.fixture
def data_dir(tmp_path, empty_database):
    """The data folder with its databases made, which saves a server the import of Alembic."""
    folder = tmp_path / "home"
    folder.mkdir()
    for name in ("server.db", "scores.db"):
        shutil.copy(empty_database, folder / name)
    return folder


@pytest.fixture
def patient_ladder(monkeypatch):
    """A ladder in the test's process takes no stall of the machine for an outage."""
    monkeypatch.setattr("tailchase_server.ladder.lease.LEASE_SECONDS", PATIENCE)
    for module in ("records", "service"):
        monkeypatch.setattr(f"tailchase_server.ladder.{module}._PATIENCE_SECONDS", PATIENCE)

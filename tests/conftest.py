import pytest
from hypothesis import settings

from tests.wire import Network

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads or writes the real user's settings, identity or replays."""
    monkeypatch.setenv("TAILCHASE_HOME", str(tmp_path / "home"))


@pytest.fixture
async def net():
    network = Network()
    async with network.stack:
        yield network

import pytest

from tests.stores import Cluster, new_postgres_database


@pytest.fixture
def postgres():
    with new_postgres_database() as url:
        yield url


@pytest.fixture
def cluster():
    with Cluster() as own:
        yield own

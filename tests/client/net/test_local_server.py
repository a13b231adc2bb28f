import pytest

from tailchase_client.net.local_server import LocalServer
from tailchase_shared.files import data_folder


@pytest.mark.parametrize(("size", "left"), [(10, 10), (2 << 20, 0)])
async def test_a_second_game_keeps_the_first_ones_log_unless_it_is_large(size, left):
    data_folder().mkdir()
    log = data_folder() / "local-server.log"
    log.write_bytes(b"x" * size)
    server = LocalServer()
    await server.start()
    await server.stop()
    assert log.read_bytes().count(b"xxxxx") * 5 == left

"""Where the host's key comes from."""

import sys

import pytest

from tailchase_server.ladder.key import KEY_FILE, UNGUESSABLE_LENGTH, read_key, server_key
from tailchase_shared.errors import SettingsError


def test_a_server_makes_a_private_key_once(tmp_path):
    key = server_key("", "", tmp_path / "new")
    assert server_key(" ", "", tmp_path / "new") == key != server_key("", "", tmp_path)
    assert len(key) >= UNGUESSABLE_LENGTH
    assert sys.platform == "win32" or (tmp_path / "new" / KEY_FILE).stat().st_mode & 0o077 == 0


def test_the_nodes_of_a_site_agree_on_theirs(tmp_path):
    server_key("", "", tmp_path / "one")
    one, two = (server_key("", "", tmp_path / node, bytes(range(32))) for node in ("one", "two"))
    assert one == two == read_key(tmp_path / "one" / KEY_FILE)


def test_a_chosen_key_must_be_one_that_students_lack(tmp_path):
    assert server_key("correct horse\n", "class", tmp_path) == "correct horse"
    with pytest.raises(SettingsError, match="at least 12"):
        server_key("short", "", tmp_path)
    with pytest.raises(SettingsError, match="differ from the password"):
        server_key("correct horse", "correct horse", tmp_path)
    assert not (tmp_path / KEY_FILE).exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_key_file_is_read_as_editors_save_it(tmp_path, encoding):
    (tmp_path / "key").write_text("\r\n  corrèct horse \r\n\r\n", encoding, newline="")
    assert read_key(tmp_path / "key") == "corrèct horse"


@pytest.mark.parametrize("data", [b"", b"one\ntwo", b"k" * 5000, "è".encode("latin-1") * 12])
def test_another_file_is_not_taken_for_the_key(tmp_path, data):
    (tmp_path / "key").write_bytes(data)
    with pytest.raises(SettingsError, match=r"on one line|as UTF-8"):
        read_key(tmp_path / "key")

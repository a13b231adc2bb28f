import stat
import sys

import pytest

from tailchase_shared.files import decode_text, write_atomically


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
@pytest.mark.parametrize("text", ["", "#", 'name = "小明"\r\n'])
def test_text_is_read_however_it_was_saved(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_byte_that_is_no_text_is_refused_or_replaced():
    with pytest.raises(UnicodeDecodeError):
        decode_text(b"caf\xe9")
    assert decode_text(b"caf\xe9", "replace") == "caf\ufffd"


def test_a_file_is_replaced_and_nothing_else_is_left(tmp_path):
    path = tmp_path / "new folder" / "file"
    write_atomically(path, b"first")
    write_atomically(path, b"second")
    assert (list(path.parent.iterdir()), path.read_bytes()) == ([path], b"second")


def test_a_failed_write_leaves_nothing_behind(tmp_path):
    (folder := tmp_path / "folder").mkdir()
    with pytest.raises(OSError):
        write_atomically(folder, b"data")
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
def test_a_file_gets_the_mode_asked_for(tmp_path):
    write_atomically(tmp_path / "key", b"secret", mode=0o600)
    assert stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600

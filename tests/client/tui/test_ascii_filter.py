import pytest
from rich.cells import cell_len

from tailchase_client.tui.ascii_filter import to_ascii


@pytest.mark.parametrize("text", ["╭─╮", "Zoë", "小明", "👨‍👩‍👧", "e\u0301", "⠿"])
def test_ascii_keeps_the_width(text):
    assert to_ascii(text).isascii()
    assert len(to_ascii(text)) == cell_len(text)

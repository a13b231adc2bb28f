import pytest

from tailchase_client.drawing.tables import Column, Table

COLUMNS = Column("Name", elastic=True), Column("When", optional=True), Column("N", right=True)


@pytest.mark.parametrize(
    ("width", "row"),
    [
        (80, " 小明 and a long name  today  12"),
        (28, " 小明 and a long…  today  12"),
        (25, " 小明 and a long name  12"),
        (12, " 小明 a…  12"),
        (0, " …  12"),
    ],
)
def test_text_is_cut_and_optional_columns_go_until_it_fits(width, row):
    cells = "小明 and a long name", "today", "12"
    assert Table(COLUMNS, [cells], width).row(cells).plain == row

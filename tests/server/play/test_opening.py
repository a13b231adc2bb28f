"""A server that plays on from a replay's position."""

from msgspec.structs import replace

from tailchase_shared.protocol import messages as m
from tailchase_shared.protocol.rooms import RoomOptions
from tests.boards import make_board


async def test_it_offers_no_change_of_match_and_refuses_any_other_board_or_seats(net):
    opening = make_board([(2, 1), (1, 1)], [(2, 5), (1, 5)]).snapshot()
    await net.serve(practice=True, timing={"opening": opening})
    ada, fitting = await net.client(), RoomOptions(opening.settings, bots=("easy",))
    assert m.Feature.CONFIGURE not in ada.heard[0].features
    for change in (
        {"bots": ()},
        {"bots": (), "people": 2},
        {"settings": replace(opening.settings, food=5)},
    ):
        assert "must stay" in (await ada.refused(m.Create(replace(fitting, **change)))).message

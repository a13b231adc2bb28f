"""`tailchase daily`, as a person runs it."""

import asyncio

import pytest

from tailchase_client.cli import start
from tailchase_client.cli.flags import CommonFlags
from tailchase_client.model.daily.run import par_run
from tailchase_client.storage.daily_progress import DailyProgress, best_file
from tailchase_shared.errors import TailchaseError
from tests.daily import DAY, NOON
from tests.screens import REPLAYS
from tests.terminal import CTRL_C, ENTER, Terminal


def test_a_past_day_is_played_offline_and_its_line_is_printed_on_exit():
    async def earlier_run():
        await DailyProgress("bob", pytest.fail).add(par_run(DAY), NOON)

    asyncio.run(earlier_run())
    with Terminal("daily", "--date", str(DAY), "--ghost", best_file(DAY)) as terminal:
        terminal.expect("Friends can race")
        terminal.press(ENTER)
        terminal.expect("ghost: bob")
        terminal.press(CTRL_C)
        assert terminal.wait() == 0
        assert terminal.is_restored()
    line, file = terminal.output.decode().splitlines()[-2:]
    assert line.endswith(f"Tailchase daily {DAY}: {par_run(DAY).ticks} ticks, level with par")
    assert file.endswith(str(best_file(DAY)))


@pytest.mark.parametrize(
    ("date", "ghost", "why"),
    [
        ("9999-12-31", "best", "not out yet"),
        (None, "bets", "best, ai, none"),
        (None, __file__, r"Cannot race .*not a Tailchase replay\.$"),
        (None, str(REPLAYS / "greedy.tailchase"), "not a daily run"),
    ],
)
async def test_what_cannot_be_played_is_explained(date, ghost, why):
    with pytest.raises(TailchaseError, match=why):
        await start.daily(CommonFlags(), date, ghost)

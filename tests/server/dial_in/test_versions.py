"""What makes a new version, and which replays are kept."""

import pytest

from tailchase_server.bots.specs import resolve
from tailchase_server.dial_in.replays import RecentReplays, folder_for
from tailchase_server.dial_in.versions import VersionReader
from tailchase_shared.formats.replay import GameInfo, Player, ReplayError, open_replay
from tailchase_shared.game.game import Game
from tailchase_shared.game.geometry import Direction
from tailchase_shared.game.settings import GameSettings

FILES = {
    "bot.py": "import os, flat\ndef move(board, me):\n    from pack.inner import thing\n",
    "flat.py": "import bot\n",
    "pack/__init__.py": "",
    "pack/inner.py": "from . import near\nfrom .deep.far import x\n",
    "pack/near.py": "def broken(\n",
    "pack/deep/far.py": "from ..up import y\n",
    "pack/up.py": "",
    "unused.py": "",
}


@pytest.fixture
def reader(tmp_path):
    for name, text in FILES.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(text.encode())
    return VersionReader(resolve(str(tmp_path / "bot.py")), print)


@pytest.mark.parametrize("name", FILES)
async def test_a_version_covers_the_file_and_what_it_imports(reader, tmp_path, name):
    before = await reader.read()
    (tmp_path / name).write_bytes(f"{FILES[name]}\n# An edit\n".encode())
    assert ((await reader.read()).label == before.label) == (name == "unused.py")


@pytest.mark.parametrize(("start", "newline"), [("", "\r\n"), ("\ufeff", "\n")])
async def test_another_editors_habits_make_no_new_version(reader, tmp_path, start, newline):
    before = await reader.read()
    (tmp_path / "bot.py").write_bytes((start + FILES["bot.py"].replace("\n", newline)).encode())
    assert (await reader.read()).label == before.label


def save(replays, words):
    game = Game(GameSettings(), 1, 0)
    opening, info = game.board.snapshot(), GameInfo((Player("robo", 0),), 15)
    return replays.save(words, info, opening, [game.advance([Direction.UP])], [])


def test_only_the_newest_replays_and_renamed_ones_are_kept(tmp_path):
    save(RecentReplays(tmp_path, 2), "won").rename(tmp_path / "my best.tailchase")
    for words in ("Won", "Lost against ../../x", "Drew"):
        open_replay(save(RecentReplays(tmp_path, 2), words))
    kept = ["000002-lost-against-x.tailchase", "000003-drew.tailchase", "my best.tailchase"]
    assert sorted(path.name for path in tmp_path.glob("*.tailchase")) == kept


def test_a_folder_that_cannot_be_written_is_reported(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ReplayError, match="Cannot write in"):
        save(RecentReplays(tmp_path / "file" / "replays", 2), "won")


def test_no_name_leads_out_of_the_replays_or_into_anothers():
    folders = {folder_for(name) for name in ("..", "../..", "a/b", "a b", "con", "🐍", "🐉")}
    assert len(folders) == 7
    assert {folder.parent.name for folder in folders} == {"replays"}

"""The help screen."""

from collections.abc import Sequence

from rich.columns import Columns
from rich.console import Group, RenderableType
from rich.table import Column, Table
from rich.text import Text

from tailchase_client.drawing.captions import rules_title
from tailchase_client.drawing.tiles import Tileset
from tailchase_client.model.emotes import emote_keys
from tailchase_client.model.keys import steering_names
from tailchase_client.tui.screens.text import TextScreen
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.protocol.rooms import EMOTES, MAX_DRAWS

_PLAYING = (
    ("P Space", "pause, if nobody else plays"),
    ("Enter", "start, or rematch"),
    ("A", "analyse the match"),
    ("R", "see the last five seconds"),
    ("F", "keep the replay for good"),
    ("M", "change the next match"),
    ("N", "after a win, the next level"),
    ("I", "invite: link and QR code"),
    ("X", "see why a bot failed"),
    ("Esc", "back; Ctrl+C quits"),
)
_WATCHING = (
    ("E", "show the AI's reasoning"),
    ("C", "change to the next bot"),
    ("P Space", "pause"),
    (". ,", "step on, or back in replays"),
    ("+ -", "faster, slower"),
    ("← →", "step through a replay"),
    ("↑ ↓ 0-9", "jump about in a replay"),
    ("N", "next death in a replay"),
    ("A", "analyse a replay"),
    ("S /", "sort or search a list of them"),
)
_ANALYSIS = (
    ("N B", "next or previous mark: ▼ turning point, ! last way out, × death"),
    ("[ ]", "previous or next round; a replay's keys and the mouse also seek"),
    ("Enter", "play on from this board against the AI, unrated"),
    ("→ → ○", "the way out, over the cells that it keeps"),
    ("proven", "it lives 8 ticks or more against any reply; later moves all lose"),
)
_FRIENDS = (
    ("M", "as the owner, change the rules, board, seats and bots"),
    ("O", "as the owner, start now, lock the room or remove someone"),
    ("T", "take a free seat; if the winner stays on, join or leave the queue"),
    ("Enter", "accept a rematch, as steering in its first round also does"),
    ("", "you play in it either way, but it is rated only if you accept"),
    ("Tab", "in a quick match, leave the bot for a person, which costs nothing"),
)
_LADDER = (
    ("L B", "in a lobby, see the ladder, or challenge a connected bot"),
    ("Enter", "a bot's games and versions, and then a game's replay"),
    ("C P", "challenge the chosen bot, or open the view for a projector"),
    ("← →", "earlier and later seasons"),
    ("±40", "with 95% confidence, the true rating is no further off than this"),
    ("Failed", "moves that were late, or that a bot's fault left unmade"),
)
_PUZZLES = (
    ("Arrows", "move; the rival sees your move, and no new food appears"),
    ("T Space", "hint: first a cell to make for, and then the move"),
    ("V End", "show the solution; ← → step through it, or through a refutation"),
    ("Enter", "take a wrong move back, or go on to the next puzzle"),
    ("R N C", "retry, skip, or choose a kind and a grade"),
)
_LESSONS = (
    ("Enter", "play the step, skip to its end, or go on to the next"),
    ("PgDn", "go on to the next step at once; Backspace or PgUp goes back"),
    ("P Space", "pause, or play again; . and , move one frame on and back"),
    ("Arrows", "move the food, as a click does too, or guess the bot's move"),
)
_DAILY = (
    ("Enter", "restart at once"),
    ("G", "change the ghost: a friend, your best, the AI or none"),
    ("O", "on the day's card, open a friend's replay file to race it"),
    ("C", "copy a line to paste to friends"),
    ("╭──›", "the ghost, which you pass through"),
    ("○", "where the next food will be"),
    ("+4 -2", "ticks behind or ahead of the ghost at each food"),
    ("par", "the ticks that the AI takes"),
)
_SCOREBOARD = (
    ("●●○", "two rounds won, of the three that take the match"),
    ("won 2", "matches won in this room"),
    ("♥80", "health, under the Battlesnake rules"),
    ("* !", "a bot stands in for a dropped player; a bot missed a move"),
)
_REASONING = (
    ("→ → ○", "the path that the bot plans"),
    ("› › ○", "a route that it foresees, such as a rival's reply"),
    ("▪ ╱ ╲", "an area, such as the cells that each snake would reach first"),
    ("↑ 62% to win", "hunter's rough, cautious estimate if it moves that way"),
    ("40% at best", "it stopped looking once that move proved no better"),
    ("wins in 5", "certain within five moves, unless new food appears"),
    ("not sure", "time ran out before it had looked at that move again"),
    ("depth, nodes", "how many moves it looked ahead, and at how many positions"),
    ("tick", "one move by every snake; the speed is in ticks a second"),
)
_MATCHES = (
    "Uneaten food moves after a while. When time runs out, the longest wins the round. "
    f"After {MAX_DRAWS} drawn rounds, a match goes to whoever has won the most. The snakes that "
    "tie for first in a drawn round share a point, and those shares decide if wins are level. "
    "A high score is the most food eaten in one round."
)


def help_screen(tileset: Tileset, layout: str) -> TextScreen:
    heading, steering = f"bold {tileset.palette.accent}", steering_names(layout)

    def keys(title: str, rows: Sequence[tuple[str, str]], width: int = 9) -> Table:
        table = Table.grid(Column(style="bold", width=width), Column())
        table.title, table.title_justify = Text(title, heading), "left"
        for row in rows:
            table.add_row(*row)
        return table

    emote = emote_keys(layout)
    said = zip(emote.send, EMOTES.values(), strict=True)
    emotes = [
        *((key.upper(), f'say "{words}"') for key, words in said),
        (emote.mute.upper(), "mute other people's emotes, or show them again"),
    ]
    tiles = {"food": tileset.food, "hazard": tileset.hazard, "crash": tileset.fatal}
    legend = [tileset.sample(0, None) + " you", tileset.sample(1, 0) + " a rival"]
    legend += [Text.assemble(tile[:2], f" {name}") for name, tile in tiles.items()]
    lines: list[RenderableType] = [
        Text(f"Steer with {steering}. Eat to grow, and do not crash."),
        Text(),
        Text("   ").join(legend),
        Text(),
        Columns([keys("Playing", _PLAYING), keys("Watching and replays", _WATCHING)], (1, 3)),
        Text(),
        keys("Analysis", _ANALYSIS, width=7),
        Text(),
        keys("With other people", [*_FRIENDS, *emotes], width=7),
        Text(),
        keys("A bot ladder", _LADDER, width=7),
        Text(),
        keys("In a puzzle", _PUZZLES),
        Text(),
        keys("In a lesson", _LESSONS, width=7),
        Text(),
        keys("The daily run", _DAILY),
        Text(),
        keys("The AI's reasoning", _REASONING, width=14),
        Text(),
        keys("Above the board", _SCOREBOARD),
        Text(),
    ]
    for name in ("survival", "race", "battlesnake"):
        lines += [Text(rules_title(name), heading), Text(RULE_SETS[name].summary)]
    return TextScreen("Help", Group(*lines, Text(), Text(_MATCHES)))

"""The form for a room's options."""

from itertools import cycle, islice
from typing import ClassVar

from msgspec.structs import replace
from textual.app import ComposeResult
from textual.containers import Horizontal

from tailchase_client.drawing.captions import rules_title
from tailchase_client.model.terminal import choose_scale
from tailchase_client.net.session import Session
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import BoardFields, offered_difficulty, speed_field
from tailchase_client.tui.screens.page import Page, Result, card
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.protocol.messages import Feature
from tailchase_shared.protocol.rooms import RoomOptions

_PREVIEW_COLUMNS = 20
_CONNECTED = "It thinks on its author's machine, so the match is not rated."


class RoomForm(Page[Result]):
    """Starts from some options, and keeps whatever in them it has no field for. It calls `submit`
    only with options that are valid and fit the terminal."""

    HEADING: ClassVar[str]

    def __init__(self, session: Session, start: RoomOptions, preferences: Preferences) -> None:
        super().__init__()
        welcome = session.connection.welcome
        self._welcome, self._start, self._board = welcome, start, BoardFields(preferences)
        counts = range(MAX_SNAKES + 1)
        self._rules = Field(
            "Rules",
            list(RULE_SETS),
            start.settings.rules,
            lambda rules: RULE_SETS[rules].summary,
            rules_title,
        )
        self._speed = speed_field(start.speed)
        self._rounds = Field(
            "Rounds", (1, 2, 3, 5), start.rounds, lambda n: f"The first to win {n} takes the match."
        )
        self._people = Field(
            "People", counts, start.people, "How many people play. With 0, only bots do."
        )
        self._count = Field(
            "Bots", counts, len(start.bots), "How many bots play, besides the people."
        )
        self._level = offered_difficulty(preferences.difficulty, welcome)
        self._bot = self._bot_field([bot.name for bot in session.connected_bots])
        self._fill = Field(
            "Fill seats",
            (True, False),
            start.substitute is not None,
            "Bots take the seats left empty.",
        )
        self._winner_stays = Field(
            "Winner stays on",
            (False, True),
            start.winner_stays,
            "People who find no seat queue, and take the losers' seats after each match.",
        )

    def fields(self) -> tuple[Field, ...]:
        game = self._rules, *self._board.offered(self._rules.value), self._speed, self._rounds
        seats = self._people, self._count, self._bot
        if self._welcome.practice:
            return *game, *seats
        queue = [self._winner_stays] * (Feature.QUEUE in self._welcome.features)
        return *game, *seats, self._fill, *queue

    def submit(self, options: RoomOptions) -> None:
        raise NotImplementedError

    def content(self) -> ComposeResult:
        self._form = Form(*self.fields())
        self._preview, self._note = Lines(id="preview"), Lines(id="note")
        columns = Horizontal(self._form, self._preview, classes="columns")
        yield card(self.HEADING, columns, self._note)

    def draw(self) -> None:
        if self.fields() != self._form.fields:
            self._form.set_fields(*self.fields())
        rules, columns = self._rules.value, min(self._preview.size.width, _PREVIEW_COLUMNS)
        self._preview.show(*self._board.preview(rules, self.app.terminal, columns, 5, self.palette))
        self.show_note(self._note, self._form.current.note)

    def on_option_list_option_highlighted(self) -> None:
        self.say("")

    on_form_changed = on_option_list_option_highlighted

    def on_form_submitted(self) -> None:
        try:
            options = self._options()
            options.check()
            choose_scale(options.settings, self.app.terminal)
        except SettingsError as error:
            self.say(str(error))
        else:
            self.submit(options)

    @property
    def _present_bots(self) -> list[str]:
        return [*self._start.bots, *filter(None, [self._start.substitute])]

    def _bot_field(self, connected: list[str]) -> Field:
        """Its value is None for a room's present mix of different bots."""
        names = list(dict.fromkeys(self._present_bots)) or [self._level]
        about = {bot.name: bot.summary for bot in self._welcome.bots}
        about |= dict.fromkeys(connected, _CONNECTED)
        return Field(
            "Which bot",
            list(about),
            names[0] if len(names) == 1 else None,
            lambda bot: about.get(bot, "") if bot else f"{', '.join(names)}.",
            lambda bot: bot or "as now",
        )

    def _options(self) -> RoomOptions:
        start, people, count = self._start, self._people.value, self._count.value
        bots = [self._bot.value] if self._bot.value else self._present_bots
        # One seat is its owner's, unless the room had a substitute for it from the start.
        fills = self._fill.value and (people > 1 or people == start.people)
        # A bot that has dialled in may have gone by the time that a seat is left empty.
        is_own = any(bot.name == bots[-1] for bot in self._welcome.bots)
        substitute = bots[-1] if is_own else self._level
        return replace(
            start,
            settings=self._board.settings(self._rules.value, people + count, self.app.terminal),
            people=people,
            bots=tuple(islice(cycle(bots), count)),
            substitute=substitute if fills else None,
            speed=self._speed.value,
            rounds=self._rounds.value,
            speed_up=start.speed_up and people + count == 1,
            winner_stays=self._winner_stays.value,
        )

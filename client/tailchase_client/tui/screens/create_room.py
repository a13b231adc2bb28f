"""Choosing what a new room plays."""

from textual.app import ComposeResult
from textual.containers import Horizontal

from tailchase_client.drawing.captions import rules_title
from tailchase_client.model.terminal import choose_scale
from tailchase_client.tui.screens.fields import BoardFields, speed_field
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.cli.flags import DEFAULTS
from tailchase_shared.errors import SettingsError
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.settings import MAX_SNAKES
from tailchase_shared.protocol.messages import Create, Welcome
from tailchase_shared.protocol.rooms import DEFAULT_ROUNDS, RoomOptions

_PREVIEW_COLUMNS = 20


class CreateRoomScreen(Page[Create | None]):
    """Its result is a request whose options are valid and fit the terminal, or None on Esc."""

    HINTS = (("Enter", "create"), ("↑↓", "choose"), ("←→", "change"))

    def __init__(self, welcome: Welcome) -> None:
        super().__init__()
        self._bots = {bot.name: bot.summary for bot in welcome.bots}

    def content(self) -> ComposeResult:
        preferences, counts = self.app.preferences, range(MAX_SNAKES + 1)
        self._board = BoardFields(preferences)
        self._rules = Field(
            "Rules", list(RULE_SETS), DEFAULTS.rules, lambda r: RULE_SETS[r].summary, rules_title
        )
        self._speed = speed_field(preferences.speed)
        self._people = Field("People", counts, 2, "How many people play. With 0, only bots do.")
        self._count = Field("Bots", counts, 0, "How many bots play, besides the people.")
        self._bot = Field(
            "Which bot", list(self._bots), preferences.difficulty, lambda b: self._bots.get(b, "")
        )
        self._fill = Field("Fill seats", (True, False), True, "Bots take the seats left empty.")
        self._rounds = Field(
            "Rounds",
            (1, 2, 3, 5),
            DEFAULT_ROUNDS,
            lambda n: f"The first to win {n} takes the match.",
        )
        self._private = Field(
            "Private", (False, True), False, "A private room is found only by its code."
        )
        self._playing = Field(
            "You play", (True, False), True, "With No, you run the room and only watch."
        )
        self._form = Form(*self._fields())
        self._preview, self._note = Lines(id="preview"), Lines(id="note")
        columns = Horizontal(self._form, self._preview, classes="columns")
        yield card("Create a room", columns, self._note)

    def draw(self) -> None:
        if self._fields() != self._form.fields:
            self._form.set_fields(*self._fields())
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
            return
        self.close(Create(options, int(self._playing.value and options.people > 0)))

    def _fields(self) -> tuple[Field, ...]:
        game = self._rules, *self._board.offered(self._rules.value), self._speed, self._rounds
        seats = self._people, self._count, self._bot, self._fill, self._playing
        return *game, *seats, self._private

    def _options(self) -> RoomOptions:
        people = self._people.value
        return RoomOptions(
            self._board.settings(self._rules.value, people + self._count.value, self.app.terminal),
            people,
            bots=(self._bot.value,) * self._count.value,
            substitute=self._bot.value if self._fill.value and people > 1 else None,
            speed=self._speed.value,
            rounds=self._rounds.value,
            private=self._private.value,
        )

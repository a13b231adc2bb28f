"""The first screen."""

from collections.abc import Sequence
from typing import ClassVar

from rich.text import Text
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical

from tailchase_client.drawing.hints import Hints
from tailchase_client.model.menu import SUBMENUS, Mode
from tailchase_client.model.puzzle_choice import Wanted
from tailchase_client.net.connector import Connector
from tailchase_client.net.join import create_room
from tailchase_client.storage.menu_choices import MenuChoices
from tailchase_client.storage.preferences import Preferences
from tailchase_client.tui.screens.fields import BoardFields, difficulty_field, speed_field
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.puzzles.fields import PuzzleFields
from tailchase_client.tui.widgets.backdrop import Backdrop
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_client.tui.widgets.mode_list import ModeList
from tailchase_client.tui.widgets.rules_switch import RulesSwitch
from tailchase_shared.game.rules import RULE_SETS
from tailchase_shared.game.rules.battlesnake import Battlesnake
from tailchase_shared.protocol.rooms import RoomOptions, watching_speed

_LOGO = ("▀█▀ ▄▀▄ █ █   ▄▀▀ █ █ ▄▀▄ ▄▀▀ █▀▀", " █  █▀█ █ █▄▄ ▀▄▄ █▀█ █▀█ ▄██ ██▄")
_PREVIEW_COLUMNS = 24
_LONE_BOTS = {
    None: "The best bot for this board. Press E to see it think.",
    "classic": "Eats only when it could still reach its tail.",
    "greedy": "Heads straight for the food, whatever follows.",
}
_FOUR = ("hunter", "classic", "greedy", "easy")
_CONTESTS = {
    ("hunter", "classic"): "The searching bot against the careful one.",
    ("classic", "greedy"): "The careful bot against the reckless one.",
    ("hunter", "hunter"): "The strongest bot against itself.",
    _FOUR: "One each of hunter, classic, greedy and easy.",
    _FOUR * 2: "Two each of hunter, classic, greedy and easy.",
}
_VARIANTS = {
    name: rules.official_name.capitalize()
    for name, rules in RULE_SETS.items()
    if isinstance(rules, Battlesnake)
}
_GAMES = Mode.VERSUS, Mode.ALONE, Mode.HOTSEAT, Mode.WATCH_ONE, Mode.WATCH_MANY
_PACES = {False: "The speed stays the same.", True: "The longer you get, the faster you go."}
# A new day may begin while the menu is open.
_BADGE_SECONDS = 60


class MenuScreen(Page[None]):
    """Offers each mode with the options last chosen, and opens the one that is chosen."""

    BINDINGS: ClassVar = [Binding("left", "rules(-1)"), Binding("right", "rules(1)")]

    def __init__(self, connector: Connector) -> None:
        super().__init__()
        self._connector, self._choices = connector, MenuChoices()

    def content(self) -> ComposeResult:
        self._modes = ModeList()
        self._form, self._rules = Form(), RulesSwitch()
        self._reset_fields(self.app.preferences)
        self._logo, self._preview = Lines(id="logo", centred=True), Lines(id="preview")
        self._note, self._backdrop = Lines(id="note"), Backdrop(self._connector)
        columns = Horizontal(self._modes, Vertical(self._form, self._preview, id="options"))
        self._card = card("", self._logo, self._rules, columns, self._note)
        yield self._backdrop
        yield self._card

    @property
    def is_first(self) -> bool:
        """Esc leaves a submenu before it quits."""
        return super().is_first and self._modes.submenu is None

    @property
    def _mode(self) -> Mode:
        return self._modes.mode

    @property
    def _rule_set(self) -> str:
        kind = self._rules.field.value
        return str(self._variant.value if kind in _VARIANTS else kind)

    def hints(self) -> Hints:
        if self._form.has_focus:
            return [("Enter", "start"), ("Tab", "modes"), ("↑↓", "choose"), ("←→", "change")]
        if not self._form.fields:
            return [("Enter", "open"), ("↑↓", "choose")]
        rules = [("←→", "rules")] if self._mode in _GAMES else []
        return [("Enter", "start"), ("Tab", "options"), ("↑↓", "choose"), *rules]

    def draw(self) -> None:
        fields, palette, app = self._fields(), self.palette, self.app
        if fields != self._form.fields:
            self._form.set_fields(*fields)
            self._form.disabled = not fields
        logo = ("", "T A I L C H A S E") if app.tileset.plain else _LOGO
        self._logo.show(*(Text(line, f"bold {palette.snake(0)}") for line in logo))
        self._rules.draw()
        self._modes.draw(palette)
        self._preview.show(*(Text(" ") + line for line in self._preview_lines()))
        field = self._form.current if self._form.has_focus and fields else None
        note = self._mode.about if field is None else field.note
        # A problem may need more than the note's one line, and the logo can spare two.
        if (news := self.news) is not None:
            self._logo.show(*news.wrap(self.app.console, max(1, self._logo.size.width)))
        self._note.show(Text(f" {self.awaited or note}", "bold" if self.awaited else palette.muted))

    def on_mount(self) -> None:
        self.set_interval(_BADGE_SECONDS, self._refresh_badges)

    def on_screen_resume(self) -> None:
        self.call_after_refresh(self._start_backdrop)
        self.call_after_refresh(self._refresh_badges)

    def on_resize(self) -> None:
        self.call_after_refresh(self._start_backdrop)

    def on_screen_suspend(self) -> None:
        self._backdrop.stop()

    def on_descendant_focus(self) -> None:
        self.draw_now()

    on_option_list_option_highlighted = on_descendant_focus

    def on_form_changed(self, event: Form.Changed) -> None:
        if (key := self._keys.get(field := event.field)) is not None:
            self._choices.remember(key, field.shown(field.value))
        self.draw_now()

    def on_option_list_option_selected(self) -> None:
        self.attempt(self._start)

    on_form_submitted = on_option_list_option_selected

    def action_rules(self, step: int) -> None:
        self._rules.turn(step)

    def action_back(self) -> None:
        if self.awaited or self._modes.submenu is None:
            super().action_back()
        else:
            self._modes.leave()
            self._modes.focus()
            self.draw_now()

    def _preview_lines(self) -> Sequence[Text]:
        """The board that would be played on, or what a submenu holds."""
        if self._mode not in _GAMES:
            return [Text(mode.title, self.palette.muted) for mode in SUBMENUS.get(self._mode, ())]
        size = self._preview.size
        columns, rows = min(size.width - 1, _PREVIEW_COLUMNS), size.height
        return self._board.preview(self._rule_set, self.app.terminal, columns, rows, self.palette)

    def _refresh_badges(self) -> None:
        if self.is_active:
            self._read_badges()

    @work(group="badges", exclusive=True)
    async def _read_badges(self) -> None:
        """This runs once the menu is on screen, so its imports and reading do not delay that."""
        from tailchase_client.tui.screens.menu_badges import read_badges

        self._modes.badges = await read_badges()
        self.redraw()

    def _start_backdrop(self) -> None:
        if self.is_active and self.app.preferences.motion:
            self._backdrop.play_around(self._card.region)

    def _reset_fields(self, preferences: Preferences) -> None:
        self._board = board = BoardFields(preferences)
        self._rules.field.value = self._rules.field.values[0]
        self._opponent = difficulty_field("Opponent", preferences.difficulty)
        self._speed = speed_field(preferences.speed)
        self._speed_up = Field("Speed up", list(_PACES), False, _PACES.__getitem__)
        self._puzzles = PuzzleFields(Wanted())
        self._lone_bot = Field(
            "Bot", list(_LONE_BOTS), None, _LONE_BOTS.__getitem__, lambda bot: bot or "best"
        )
        self._contest = Field(
            "Bots",
            list(_CONTESTS),
            next(iter(_CONTESTS)),
            _CONTESTS.__getitem__,
            lambda bots: " v ".join(bots) if len(bots) == 2 else f"{len(bots)} snakes",
        )
        self._variant = Field(
            "Variant",
            list(_VARIANTS),
            next(iter(_VARIANTS)),
            lambda rules: RULE_SETS[rules].summary,
            _VARIANTS.__getitem__,
        )
        self._keys = {
            self._rules.field: "rules",
            self._variant: "variant",
            self._opponent: "opponent",
            self._lone_bot: "bot",
            self._contest: "bots",
            self._speed: "speed",
            self._speed_up: "speed_up",
            self._puzzles.kind: "puzzle_kind",
            self._puzzles.grade: "puzzle_grade",
            board.size: "size",
            board.battlesnake_size: "battlesnake_size",
            board.map: "map",
            board.wrap: "edges",
            board.food: "food",
        }
        for field, key in self._keys.items():
            field.choose(self._choices.recall(key, default=field.shown(field.value)))

    def _fields(self) -> tuple[Field, ...]:
        rules = self._rule_set
        game = *[self._variant] * (rules in _VARIANTS), *self._board.offered(rules)
        match self._mode:
            case Mode.VERSUS:
                return self._opponent, *game, self._speed
            case Mode.ALONE:
                return *game, self._speed, self._speed_up
            case Mode.HOTSEAT:
                return *game, self._speed
            case Mode.PUZZLES:
                return self._puzzles.kind, self._puzzles.grade
            case Mode.WATCH_ONE:
                return self._lone_bot, *game
            case Mode.WATCH_MANY:
                return self._contest, *game
        return ()

    def _room_options(self) -> RoomOptions:
        mode, speed, lone = self._mode, self._speed.value, self._lone_bot.value
        if mode in (Mode.WATCH_ONE, Mode.WATCH_MANY):
            bots = self._contest.value if mode is Mode.WATCH_MANY else (lone,) if lone else ()
            people, speed = 0, watching_speed(len(bots))
        else:
            bots = (self._opponent.value,) if mode is Mode.VERSUS else ()
            people = 2 if mode is Mode.HOTSEAT else 1
        settings = self._board.settings(self._rule_set, people + len(bots), self.app.terminal)
        speed_up = mode is Mode.ALONE and self._speed_up.value
        return RoomOptions(settings, people, bots, speed=speed, speed_up=speed_up)

    async def _start(self) -> None:
        """Other screens are imported when they are needed, so that this one appears sooner."""
        app = self.app
        match self._mode:
            case Mode.ONLINE:
                from tailchase_client.tui.screens.online import go_online

                await go_online(self, self._connector)
            case Mode.HOST:
                from tailchase_client.tui.screens.host import host_game

                await host_game(self, self._connector)
            case Mode.DAILY:
                from tailchase_client.tui.screens.daily.card import open_daily

                await open_daily(self, self._connector)
            case Mode.PUZZLES:
                from tailchase_client.tui.screens.puzzles.solving import PuzzleScreen

                await self.open(PuzzleScreen(self._puzzles.wanted))
            case Mode.LESSONS:
                from tailchase_client.tui.screens.lessons.contents import LessonsScreen

                await self.open(LessonsScreen())
            case Mode.SCORES:
                from tailchase_client.tui.screens.scores import ScoresScreen

                self.wait_for("Reading the scores…")
                scores = await self._connector.scores(None)
                await self.open(ScoresScreen("Scores on this computer", scores))
            case Mode.REPLAYS:
                from tailchase_client.tui.screens.replay_list import ReplayListScreen

                await self.open(ReplayListScreen())
            case Mode.SETTINGS:
                from tailchase_client.tui.screens.settings import SettingsScreen

                before = app.preferences
                await self.open(SettingsScreen())
                if app.preferences != before:
                    self._reset_fields(app.preferences)
                    self.draw_now()
            case mode if mode in _GAMES:
                from tailchase_client.tui.screens.room import RoomScreen

                options = self._room_options()
                self.wait_for("Starting…")
                async with self._connector.session(None) as session:
                    room = await create_room(session, app.terminal, options, options.people)
                    if problem := await self.open(RoomScreen(session, room)):
                        self.say(problem)

"""A server's lobby."""

from collections.abc import Callable
from functools import partial
from typing import ClassVar

from rich.text import Text
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets.option_list import Option

from tailchase_client.drawing.captions import DOT, rules_title
from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.tables import Column, Table
from tailchase_client.net.connection import Status
from tailchase_client.net.join import create_room, join_room, quick_match
from tailchase_client.net.session import Session
from tailchase_client.tui.screens.browsing_page import BrowsingPage, Join
from tailchase_client.tui.screens.connected_bots import ConnectedBotsScreen
from tailchase_client.tui.screens.create_room import CreateRoomScreen
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.prompt import PromptScreen
from tailchase_client.tui.screens.scores import ScoresScreen
from tailchase_client.tui.widgets.choices import Choices
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.messages import Feature, Rooms
from tailchase_shared.protocol.rooms import Phase, RoomSummary

# Each action, with its line in the list and its note.
_ACTIONS = {
    "quick": ("Quick match", "Play whoever else asks for one. You can play a bot while you wait."),
    "create": ("Create a room", "Choose the rules, the seats and the bots."),
    "code(1)": ("Join by code", "Take a seat in a friend's room."),
    "code(0)": ("Watch by code", "See a friend's match without taking a seat."),
    "bots": ("Challenge a bot", "Play a bot that its author has connected to this server."),
    "ladder": ("Bot ladder", "Live standings, each bot's games, and a view for a projector."),
    "daily": ("Daily run", "Eat 20 food in the fewest ticks. This server ranks the day's runs."),
    "scores": ("Scores", "High scores, ratings and recent matches on this server."),
}
_COLUMNS = (
    Column("Code"),
    Column("Rules", elastic=True, optional=True),
    Column("Players", elastic=True),
    Column("Seats"),
    Column("Watching", right=True, optional=True),
)


def _read_code(text: str) -> str:
    if not text.strip():
        raise SettingsError("A code is needed. The room's owner sees it on their screen.")
    return text.strip()


class LobbyScreen(BrowsingPage):
    """Lists the ways to play and the public rooms, and keeps the list up to date."""

    BINDINGS: ClassVar = [
        Binding("q,Q", "quick"),
        Binding("c,C", "create"),
        Binding("j,J", "code(1)"),
        Binding("b,B", "bots"),
        Binding("l,L", "ladder"),
        Binding("d,D", "daily"),
        Binding("s,S", "scores"),
        Binding("w,W", "watch"),
    ]

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._list, self._note = Choices(), Lines(id="note")
        self._listed: tuple[Rooms | None, int] | None = None
        self._rooms: dict[str, RoomSummary] = {}

    def content(self) -> ComposeResult:
        title = f"Lobby{DOT}{self.session.connection.login.address}"
        yield card(title, self._list, self._note, wide=True)

    def hints(self) -> Hints:
        return [
            ("Enter", "join" if self._chosen in self._rooms else "choose"),
            ("W", "watch"),
            ("Q", "quick match"),
            ("C", "create"),
            ("J", "join by code"),
        ]

    def draw(self) -> None:
        if self.session.connection.status is Status.LOST:
            self.go_back(self.session.connection.problem)
            return
        if self._listed != (self.session.rooms, self._list.row_width):
            self._listed = (self.session.rooms, self._list.row_width)
            self._fill()
        about = _ACTIONS.get(self._chosen, ("", self._about_room()))[1]
        self.show_note(self._note, about)
        if self.news is None:
            connection = self.trouble or Text(f" {self._about_connection()}", self.palette.muted)
            self._note.show(Text(f" {about}", self.palette.muted), connection)

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    async def on_option_list_option_selected(self) -> None:
        if (room := self._rooms.get(self._chosen)) is not None:
            self._enter(join_room, room.code, int(room.free_seats > 0 or room.queue is not None))
        elif self._chosen in _ACTIONS:
            await self.run_action(self._chosen)

    def action_quick(self) -> None:
        self._enter(quick_match)

    def action_scores(self) -> None:
        async def show() -> None:
            title = f"Scores{DOT}{self.session.connection.login.address}"
            await self.open(ScoresScreen(title, await self.session.scores()))

        self.attempt(show)

    def action_bots(self) -> None:
        if Feature.DIAL_IN in self.session.connection.welcome.features:
            self._open(partial(ConnectedBotsScreen, self.session))

    def action_ladder(self) -> None:
        from tailchase_client.tui.screens.ladder.standings import StandingsScreen

        if "ladder" in self._actions:
            self._open(partial(StandingsScreen, self.session))

    def action_daily(self) -> None:
        from tailchase_client.tui.screens.daily.card import DailyScreen

        if "daily" in self._actions:
            self._open(partial(DailyScreen, self.session))

    def action_watch(self) -> None:
        if (room := self._rooms.get(self._chosen)) is not None:
            self._enter(join_room, room.code, 0)
        else:
            self.action_code(0)

    def action_code(self, seats: int) -> None:
        async def ask() -> None:
            title = "Join a room" if seats else "Watch a room"
            code = await self.open(
                PromptScreen(title, "Type the code that the room's owner gave you.", _read_code)
            )
            if code is not None:
                await self.show_room(join_room, code, seats)

        self.attempt(ask)

    def action_create(self) -> None:
        async def ask() -> None:
            request = await self.open(CreateRoomScreen(self.session, self.app.preferences))
            if request is not None:
                await self.show_room(create_room, request.options, request.seats)

        self.attempt(ask)

    @property
    def _actions(self) -> dict[str, str]:
        """The label of each action that this server has to offer just now."""
        connection, bots = self.session.connection, len(self.session.connected_bots)
        offered = {
            "bots": bots > 0,
            "ladder": Feature.LADDER in connection.welcome.features,
            # Over ssh, its progress and replays would be the host's files.
            "daily": connection.login.relay is None,
        }
        labels = {action: label for action, (label, _) in _ACTIONS.items()}
        labels["bots"] += f" ({bots} connected)"
        return {action: label for action, label in labels.items() if offered.get(action, True)}

    @property
    def _chosen(self) -> str:
        return self._list.chosen

    def _open(self, screen: Callable[[], Page[str | None]]) -> None:
        async def show() -> None:
            problem = await self.open(screen())
            self.say(problem or "")

        self.attempt(show)

    def _enter(self, join: Join, *arguments: object) -> None:
        self.attempt(partial(self.show_room, join, *arguments))

    def _fill(self) -> None:
        chosen, listing = self._chosen, self.session.rooms
        self._rooms = {f"room {room.code}": room for room in listing.rooms} if listing else {}
        rows = {id: _cells(room) for id, room in self._rooms.items()}
        table = Table(_COLUMNS, list(rows.values()), self._list.row_width)
        options = [Option(Text(f" {label}"), action) for action, label in self._actions.items()]
        heading = table.heading() if rows else Text(" No public rooms yet.")
        options += [Option(Text(" "), disabled=True), Option(heading, disabled=True)]
        options += [Option(table.row(cells), id) for id, cells in rows.items()]
        ids = [option.id for option in options]
        self._list.refill(options, ids.index(chosen) if chosen in ids else 0)

    def _about_room(self) -> str:
        if (room := self._rooms.get(self._chosen)) is None:
            return ""
        doing = "Waiting to start" if room.phase is Phase.WAITING else "Playing"
        full = "Enter watches." if room.queue is None else "Winner stays on: Enter joins the queue."
        offer = "Enter takes a seat." if room.free_seats else full
        return f"{doing} at speed {room.speed}. {'It is locked.' if room.locked else offer}"

    def _about_connection(self) -> str:
        listing, parts = self.session.rooms, [f"You are {self.session.connection.welcome.name}"]
        if listing is not None and listing.online is not None:
            parts.append(
                f"{listing.online:,} {'person' if listing.online == 1 else 'people'} online"
            )
        if listing is not None and listing.total > len(listing.rooms):
            parts.append(f"showing {len(listing.rooms)} of {listing.total} rooms")
        return DOT.join([*parts, *filter(None, [self.round_trip])])


def _cells(room: RoomSummary) -> tuple[str, ...]:
    seats = f"{room.people - room.free_seats}/{room.people}" if room.people else "AI only"
    if room.queue is not None and not room.free_seats:
        seats += f", {room.queue} in queue"
    return (
        room.code,
        f"{rules_title(room.rules.removeprefix('battlesnake-'))} {room.width}x{room.height}",
        ", ".join(room.players),
        "locked" if room.locked else seats,
        str(room.spectators),
    )

"""The settings screen. Each change is saved at once."""

from collections.abc import Callable

from rich.text import Text
from textual.app import ComposeResult
from textual.containers import Horizontal

from tailchase_client.drawing.hints import Hints
from tailchase_client.drawing.palettes import THEMES
from tailchase_client.model.keys import LAYOUTS, check_layout
from tailchase_client.storage.preferences import preferences_file
from tailchase_client.tui.screens.fields import difficulty_field, size_field, speed_field
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.prompt import PromptScreen
from tailchase_client.tui.widgets.form import Field, Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import clean_name, printable

_YES_NO = (True, False)
# The settings that Enter lets you type: a note, and how to read the text.
_TYPED: dict[str, tuple[str, Callable[[str], str]]] = {
    "name": ("Type the name that others will see, in any alphabet.", clean_name),
    "keys": ("Type four keys, for up, left, down and right.", check_layout),
}


class SettingsScreen(Page[None]):
    """Applies each change at once, and says so if it could not also be saved."""

    def content(self) -> ComposeResult:
        self._fields = self._make_fields()
        self._form = Form(*self._fields.values())
        self._sample, self._note = Lines(id="preview"), Lines(id="note")
        self._file = Lines()
        columns = Horizontal(self._form, self._sample, classes="columns")
        yield card("Settings", columns, self._note, self._file)

    def hints(self) -> Hints:
        field = self._form.current
        yield "↑↓", "choose"
        if len(field.values) > 1:
            yield "←→", "change"
        if (key := self._key(field)) in _TYPED or key == "servers":
            yield "Enter", "type" if key in _TYPED else "forget"

    def draw(self) -> None:
        tileset, field = self.app.tileset, self._form.current
        snakes = [
            tileset.sample(0, None),
            *(tileset.sample(rival + 1, rival) for rival in range(3)),
        ]
        food = Text.assemble("  ", tileset.food[:2])
        self._sample.show(*(line for snake in snakes for line in (snake + food, Text())))
        self.show_note(self._note, field.note)
        self._file.show(Text(f" {printable(str(preferences_file()))}", self.palette.muted))

    def on_option_list_option_highlighted(self) -> None:
        self.redraw()

    def on_form_changed(self, event: Form.Changed) -> None:
        self._save(self._key(event.field), event.field.value)

    def on_form_submitted(self) -> None:
        field = self._form.current
        key = self._key(field)

        async def ask() -> None:
            prompt = PromptScreen(field.label, *_TYPED[key], value=field.value)
            if (typed := await self.open(prompt)) is not None:
                self._replace(key, typed)

        if key in _TYPED:
            self.attempt(ask)
        elif key == "servers":
            self._replace(key, ())
        else:
            self._form.action_turn(1)

    def _key(self, field: Field) -> str:
        return next(key for key, known in self._fields.items() if known.label == field.label)

    def _save(self, key: str, value: object) -> None:
        try:
            self.app.store.save(key, value)
            self.say("")
        except SettingsError as error:
            self.say(f"Not saved. {error}")
        self.app.apply_preferences()

    def _replace(self, key: str, value: object) -> None:
        """Save a value that did not come from the field's own list, and show it."""
        self._save(key, value)
        self._fields[key] = self._make_fields()[key]
        self._form.set_fields(*self._fields.values())

    def _make_fields(self) -> dict[str, Field]:
        now = self.app.preferences
        return {
            "name": Field(
                "Name", (), now.name, "Enter changes it. It is the name that others see."
            ),
            "keys": Field(
                "Keys",
                LAYOUTS,
                now.keys,
                "The keys for up, left, down and right. Enter lets you type others. "
                "The arrows always work too.",
                str.upper,
            ),
            "theme": Field(
                "Theme",
                list(THEMES),
                now.theme,
                "The colours. A terminal with only 16 always uses its own.",
                str.capitalize,
            ),
            "difficulty": difficulty_field("Difficulty", now.difficulty),
            "size": size_field(now.size),
            "speed": speed_field(now.speed),
            "motion": Field(
                "Motion", _YES_NO, now.motion, "Show flashes, and the snake behind the menu."
            ),
            "ascii": Field(
                "ASCII only",
                _YES_NO,
                now.ascii,
                "Use plain characters, if lines and blocks look wrong.",
            ),
            "replays": Field(
                "Replays",
                (0, 20, 100, 1000),
                now.replays,
                "How many recent matches to store as replays.",
            ),
            "emotes": Field("Emotes", _YES_NO, now.emotes, "Show other people's emotes, online."),
            "servers": Field(
                "Servers",
                (),
                now.servers,
                "The servers you joined lately. Enter forgets them.",
                lambda servers: f"{len(servers)} remembered",
            ),
        }

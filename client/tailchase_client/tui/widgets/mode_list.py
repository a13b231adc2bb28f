"""The menu's list of modes."""

from collections.abc import Mapping, Sequence

from rich.text import Text
from textual.widgets.option_list import Option

from tailchase_client.drawing.palettes import Palette
from tailchase_client.model.menu import MAIN_MENU, SUBMENUS, Badge, Mode
from tailchase_client.tui.widgets.choices import Choices


class ModeList(Choices):
    """Shows the main menu, or one submenu in its place. A mode is always highlighted."""

    def __init__(self) -> None:
        super().__init__(*_options(MAIN_MENU), id="modes")
        self.badges: Mapping[Mode, Badge] = {}
        self.submenu: Mode | None = None
        self._modes: Sequence[Mode | None] = MAIN_MENU

    @property
    def mode(self) -> Mode:
        mode = self._modes[self.highlighted or 0]
        assert mode is not None
        return mode

    def action_select(self) -> None:
        """A submenu opens at once, so that keys typed ahead act on it."""
        if (mode := self.mode) in SUBMENUS:
            self.submenu, self._modes = mode, (*SUBMENUS[mode], None, Mode.BACK)
            self.refill(_options(self._modes), 0)
        elif mode is Mode.BACK:
            self.leave()
        else:
            super().action_select()

    def leave(self) -> None:
        row, self.submenu, self._modes = MAIN_MENU.index(self.submenu), None, MAIN_MENU
        self.refill(_options(MAIN_MENU), row)

    def draw(self, palette: Palette) -> None:
        """A badge goes at the right, if there is room for it."""
        for index, mode in enumerate(self._modes):
            if mode is not None and mode in self.badges:
                row, (words, fresh) = _row(mode), self.badges[mode]
                if (gap := self.row_width - row.cell_len - len(words)) > 0:
                    colour = palette.good if fresh else palette.muted
                    row.append(" " * gap).append(words, "" if mode is self.mode else colour)
                if row != self.options[index].prompt:
                    self.replace_option_prompt_at_index(index, row)


def _options(modes: Sequence[Mode | None]) -> list[Option]:
    return [Option(_row(mode)) if mode else Option(" ", disabled=True) for mode in modes]


def _row(mode: Mode) -> Text:
    # In ASCII, an ellipsis would become a full stop.
    before, after = "‹ " * (mode is Mode.BACK), "..." * (mode in SUBMENUS)
    return Text(f" {before}{mode.title}{after}")

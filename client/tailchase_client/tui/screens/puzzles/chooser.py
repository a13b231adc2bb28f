"""Choosing a kind and a grade of puzzle, beside the progress in each."""

from rich.text import Text
from textual.app import ComposeResult

from tailchase_client.drawing.tables import Column, Table
from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.storage.puzzle_library import PuzzleLibrary
from tailchase_client.tui.screens.page import Page, card
from tailchase_client.tui.screens.puzzles.fields import KIND_NAMES, PuzzleFields
from tailchase_client.tui.widgets.form import Form
from tailchase_client.tui.widgets.lines import Lines
from tailchase_shared.game.puzzle import Grade

_COLUMNS = (
    Column("Solved"),
    Column("All", right=True),
    *(Column(grade.capitalize(), right=True, optional=True) for grade in Grade),
)


def no_puzzles(wanted: Wanted) -> str:
    """Only the player's own can be lacking."""
    blunders = f"{wanted.grade} blunders" if wanted.grade else "blunders"
    return f"You have no {blunders} yet. Analyse a game in which you were trapped."


class PuzzleChooser(Page[Wanted | None]):
    """Its result is a choice that has at least one puzzle, or None on Esc."""

    HINTS = (("Enter", "start"), ("↑↓", "choose"), ("←→", "change"))

    def __init__(self, library: PuzzleLibrary, wanted: Wanted) -> None:
        super().__init__()
        self._library, self._fields = library, PuzzleFields(wanted)
        self._form = Form(self._fields.kind, self._fields.grade)
        self._tallies, self._note = Lines(id="tallies"), Lines(id="note")

    def content(self) -> ComposeResult:
        yield card("Puzzles", self._form, self._tallies, self._note)

    def draw(self) -> None:
        rows = {kind: self._row(kind) for kind in Kind}
        table = Table(_COLUMNS, list(rows.values()), self._tallies.size.width)
        wanted, muted = self._fields.wanted, self.palette.muted
        lines: list[Text] = [
            table.row(row, "" if wanted.kind in (None, kind) else muted)
            for kind, row in rows.items()
        ]
        self._tallies.show(table.heading(muted), *lines)
        self.show_note(self._note, self._form.current.note)

    def on_form_changed(self) -> None:
        self.say("")

    on_option_list_option_highlighted = on_form_changed

    def on_form_submitted(self) -> None:
        if self._library.entries(self._fields.wanted):
            self.close(self._fields.wanted)
        else:
            self.say(no_puzzles(self._fields.wanted))

    def _row(self, kind: Kind) -> list[str]:
        def tally(grade: Grade | None) -> str:
            return "{:>3}/{}".format(*self._library.tally(Wanted(kind, grade)))

        return [KIND_NAMES[kind], *map(tally, (None, *Grade))]

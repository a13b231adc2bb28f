"""The fields that choose among puzzles."""

from tailchase_client.model.puzzle_choice import Kind, Wanted
from tailchase_client.tui.widgets.form import Field
from tailchase_shared.game.puzzle import Grade

KIND_NAMES = {
    None: "All",
    Kind.GET_OUT: "Get out",
    Kind.TRAP: "Trap it",
    Kind.BLUNDERS: "Your blunders",
}
_KINDS = {
    None: "Your own new blunders first, and then both kinds.",
    Kind.GET_OUT: "Find the moves that keep you alive.",
    Kind.TRAP: "Make the rival crash within a few moves.",
    Kind.BLUNDERS: "Ways out that you missed, found by analysing your games.",
}
_GRADES = {
    None: "Five solved without help lead on to the next grade.",
    Grade.EASY: "A choice or two, and the result is soon plain.",
    Grade.MEDIUM: "Look a few moves ahead.",
    Grade.HARD: "Look further, and doubt the natural move.",
    Grade.EXPERT: "Long lines, in which the natural move often fails.",
}


class PuzzleFields:
    """A field for the kind of puzzle, and one for its grade."""

    def __init__(self, wanted: Wanted) -> None:
        self.kind = Field(
            "Kind", list(_KINDS), wanted.kind, _KINDS.__getitem__, KIND_NAMES.__getitem__
        )
        self.grade = Field(
            "Grade",
            list(_GRADES),
            wanted.grade,
            _GRADES.__getitem__,
            lambda grade: (grade or "rising").capitalize(),
        )

    @property
    def wanted(self) -> Wanted:
        return Wanted(self.kind.value, self.grade.value)

"""A screen that gets its answers from the coach."""

from collections.abc import Awaitable, Callable

from textual import events, on
from textual.worker import Worker

from tailchase_client.net.coach import Coach
from tailchase_client.tui.screens.page import Page
from tailchase_shared.errors import TailchaseError


class CoachPage(Page[None]):
    """Has a coach of its own, whose process ends with it, and one task at a time that asks it."""

    def __init__(self) -> None:
        super().__init__()
        self.coach = Coach(self._note_compiling)
        # The percentage, while an answer waits for a compilation.
        self.compiled: int | None = None
        self._consulting: Worker[None] | None = None

    @property
    def is_consulting(self) -> bool:
        return self._consulting is not None and not self._consulting.is_finished

    def consult(self, task: Callable[[], Awaitable[None]]) -> None:
        """Run the task in place of the one before."""

        async def run() -> None:
            try:
                await task()
            except TailchaseError as error:
                self.coach_failed(str(error))
            self.compiled = None
            self.redraw()

        self.compiled = None
        self._consulting = self.run_worker(run, group="coach", exclusive=True)

    def coach_failed(self, problem: str) -> None:
        self.say(problem)

    @on(events.Unmount)
    async def _stop_coach(self) -> None:
        # Otherwise the task could ask again, and start another process.
        self.workers.cancel_node(self)
        await self.coach.stop()

    def _note_compiling(self, percent: int) -> None:
        self.compiled = percent
        self.redraw()

"""How long the tour takes, and how soon a step is ready once the food has moved."""

import time
from statistics import median

from tailchase_server.coach.lessons import show_step
from tailchase_shared.protocol.coach.lessons import LESSONS, ShowStep

WORDS_PER_MINUTE = 200


def main() -> None:
    words, playing, costs = 0, 0.0, []
    for lesson in LESSONS:
        for number in range(lesson.steps):
            request = ShowStep(lesson.name, number)
            # The first answer loads the bots.
            step = next(show_step(request))
            started = time.process_time()
            next(show_step(request))
            costs.append(1000 * (time.process_time() - started))
            ending = step.frames[-1].caption if step.frames else ""
            words += len(f"{step.text} {ending} {step.task}".split())
            playing += max(0, len(step.frames) - 1) / step.frames_per_second
    print(f"{len(costs)} steps, {words:,} words, {playing:.0f} s of play")
    minutes = words / WORDS_PER_MINUTE + playing / 60
    print(f"{minutes:.1f} minutes at {WORDS_PER_MINUTE} words a minute")
    print(f"CPU time for a step: median {median(costs):.0f} ms, most {max(costs):.0f} ms")


if __name__ == "__main__":
    main()

"""Two years of daily courses: the time to draw one, their par, and how often planning beats it."""

import statistics
import time
from datetime import date, timedelta
from types import SimpleNamespace

from tailchase_client.model.daily.run import play_run
from tailchase_shared.game.daily.course import course_of
from tailchase_shared.game.daily.par import par_route

DAYS = [date(2026, 1, 1) + timedelta(days) for days in range(730)]
PLANNED_DAYS = 60
ROUTES_KEPT = 4


def planned_ticks(course):
    """Tries each leg with the directions in four orders, and keeps the best few routes so far."""
    grid, start = course.opening.settings.grid, course.opening.snakes[0].body
    orders = [
        SimpleNamespace(neighbours=[near[turn:] + near[:turn] for near in grid.neighbours])
        for turn in range(4)
    ]
    trails = {start[::-1]}
    for length, food in enumerate(course.food, len(start)):
        longer = {
            (len(trail) + len(leg), *(*trail, *leg)[-length:]): (*trail, *leg)
            for trail in trails
            for order in orders
            if (leg := par_route(order, trail[-length:][::-1], [food]))
        }
        trails = sorted(longer.values(), key=len)[:ROUTES_KEPT]
    route = trails[0][len(start) - 1 :]
    return play_run("planner", course.day, map(grid.direction, route, route[1:])).ticks


def main():
    courses, times = [], []
    for day in DAYS:
        began = time.process_time()
        courses.append(course_of(day))
        times.append(1000 * (time.process_time() - began))
    pars = [len(course.par) for course in courses]
    maps = {course.opening.settings.walls for course in courses}
    print(f"{len(maps)} different maps in {len(DAYS)} days")
    print(f"CPU time: median {statistics.median(times):.0f} ms, worst {max(times):.0f} ms")
    print(f"Par: {min(pars)} to {max(pars)}, median {statistics.median(pars):.0f}")
    saved = [len(course.par) - planned_ticks(course) for course in courses[:PLANNED_DAYS]]
    beaten = sum(ticks > 0 for ticks in saved)
    print(f"Planning beats par on {beaten} of {PLANNED_DAYS} days, by up to {max(saved)} ticks")


if __name__ == "__main__":
    main()

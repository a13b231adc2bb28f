"""`tailchase-arena analyse`."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Table

from tailchase_server.arena.report import CompileLog, plain_console
from tailchase_server.cli import arena_options as options
from tailchase_server.coach.analysis.analyst import DEEP, Analyst, finished, read_round
from tailchase_server.search.progress import reported_to
from tailchase_shared.cli.flags import warn
from tailchase_shared.formats.replay import Replay, open_replay
from tailchase_shared.protocol.coach.analysis import DeathVerdict, Graph

_GRAPH_COLUMNS = 7


def analyse(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="A replay or a Battlesnake log.")],
    json_: options.Json = False,
) -> None:
    """Find the last way out before each death in a replay."""
    replay, errors = open_replay(file), plain_console(stderr=True)
    with reported_to(CompileLog(errors).show):
        if not json_:
            for analyst in filter(None, _analysts(replay)):
                _show_round(plain_console(), analyst)
            return
        analysts = track(
            _analysts(replay),
            "Rounds",
            len(replay.games),
            console=errors,
            transient=True,
            disable=not errors.is_terminal,
        )
        rounds = [{"escapes": _escapes(analyst) if analyst else []} for analyst in analysts]
    print(json.dumps({"rounds": rounds}, indent=2))


def _analysts(replay: Replay) -> Iterator[Analyst | None]:
    """One for each round, or None for a round of which nothing can be read."""
    for game in replay.games:
        round_, damage = read_round(replay, game)
        if damage is not None:
            warn(f"Round {game.number} is analysed only up to a fault. {damage.message}")
        yield None if round_ is None else Analyst(round_, you=None)
    if replay.cut_short:
        warn("The file was cut short or is damaged. It is analysed up to that point.")


def _verdicts(analyst: Analyst) -> Iterator[DeathVerdict]:
    return (finished(analyst.verdict(*death, DEEP)) for death in analyst.round.deaths)


def _escapes(analyst: Analyst) -> list[dict[str, object]]:
    return [
        {"seat": way.seat, "tick": way.tick, "move": way.move.word, "proven": verdict.proven}
        for verdict in _verdicts(analyst)
        if (way := verdict.escape) is not None
    ]


def _show_round(console: Console, analyst: Analyst) -> None:
    round_ = analyst.round
    names, settings = round_.info.distinct_names, round_.opening.settings
    title = f"Round {round_.number}: {' v '.join(names)}, {settings.rules} {settings.size}"
    console.print(title, style="bold", soft_wrap=True)
    for verdict in _verdicts(analyst):
        console.print(f"{verdict.headline}: {verdict.sentence}", soft_wrap=True)
    if not round_.deaths:
        console.print("Nobody died.")
    graph = finished(analyst.graph(DEEP))
    console.print()
    console.print(_table(graph, names))
    for point in graph.turning_points:
        tick = graph.ticks[graph.positions.index(point.position)]
        console.print(f"After tick {tick:,}: {point.sentence}", soft_wrap=True)
    console.print()


def _table(graph: Graph, names: list[str]) -> Table:
    """The graph at evenly spaced ticks."""
    first, span = graph.ticks[0], graph.ticks[-1] - graph.ticks[0]
    wanted = (first + span * part / (_GRAPH_COLUMNS - 1) for part in range(_GRAPH_COLUMNS))
    samples = range(len(graph.ticks))
    shown = sorted({min(samples, key=lambda at: abs(graph.ticks[at] - tick)) for tick in wanted})
    table = Table(f"{graph.measure.capitalize()} at tick", box=None, pad_edge=False)
    for sample in shown:
        table.add_column(f"{graph.ticks[sample]:,}", justify="right")
    for name, percents in zip(names, graph.percents, strict=True):
        table.add_row(name, *(f"{percents[sample]}%" for sample in shown))
    return table

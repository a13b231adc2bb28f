"""`tailchase scores`: the same scores as tables, JSON or CSV."""

import csv
import io
import json
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from typing import Any

from msgspec import Struct, structs
from rich.console import Console
from rich.text import Text

from tailchase_client.drawing.score_text import SECTIONS, Styles
from tailchase_shared.protocol.messages import Scores
from tailchase_shared.protocol.names import spreadsheet_text

_COLUMNS = (
    *("section", "name", "bot", "you", "rank", "score", "rating", "rating_change", "matches"),
    *("wins", "losses", "draws", "match", "place", "left", "counted", "at"),
    *("rules", "width", "height", "speed", "variant"),
)


def print_tables(scores: Scores) -> None:
    _set_up_output(errors="replace")
    console = Console(soft_wrap=True)
    for number, (title, section) in enumerate(SECTIONS.items()):
        console.print(Text("\n" * bool(number) + title, "bold underline"))
        console.print(Text("\n").join(section(scores, Styles(), console.width)))


def print_json(scores: Scores) -> None:
    print(json.dumps(_sections(scores)))


def print_csv(scores: Scores) -> None:
    _set_up_output(encoding="utf-8")
    writer = csv.DictWriter(sys.stdout, _COLUMNS, lineterminator="\n")
    writer.writeheader()
    for row in _rows(_sections(scores)):
        writer.writerow({k: spreadsheet_text(v) if type(v) is str else v for k, v in row.items()})


def _set_up_output(**settings: Any) -> None:
    """On Windows, redirected output starts in an encoding that lacks most scripts."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(**settings)


def _sections(scores: Scores) -> dict[str, Any]:
    return {
        "high_scores": _plain(scores.tables),
        "records": _plain(scores.records),
        "ratings": _plain(scores.ratings),
        "recent": _plain(scores.recent),
    }


def _rows(sections: dict[str, Any]) -> Iterator[dict[str, Any]]:
    for table in sections["high_scores"]:
        yield from ({"section": "high_score", **table["game"], **one} for one in table["scores"])
    for record in sections["records"]:
        yield {**record, "section": "record", "name": record["bot"], "bot": True}
    yield from ({"section": "rating", **rating} for rating in sections["ratings"])
    for number, match in enumerate(sections["recent"], 1):
        about = {"match": number, "at": match["at"], "counted": match["counted"], **match["game"]}
        yield from ({"section": "recent", **about, **one} for one in match["players"])


def _plain(value: object) -> Any:
    """Convert to JSON's types, with every field (the wire omits defaults) and ISO 8601 times."""
    if isinstance(value, Struct):
        fields = structs.asdict(value).items()
        return {name: _iso(item) if name == "at" else _plain(item) for name, item in fields}
    return list(map(_plain, value)) if isinstance(value, tuple) else value


def _iso(seconds: int) -> str | None:
    with suppress(OverflowError, OSError, ValueError):
        return datetime.fromtimestamp(seconds, UTC).isoformat()
    return None

"""From what was typed to who takes part. One that cannot play is kept, with the reason."""

import hashlib
import os
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.metadata import version
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple
from urllib.parse import urlsplit

from msgspec import structs

from tailchase_server.arena.naming import split_name, tidy_name, typed_path
from tailchase_server.arena.tournament.handins import HandIn, find_hand_ins, from_subfolder
from tailchase_server.bots import sources
from tailchase_server.bots.catalog import BUILT_IN, BotKind
from tailchase_server.bots.specs import resolve
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import fit_name, name_key, printable


class Problem(NamedTuple):
    """Why an entrant cannot play: there is no bot to be found, or there is one that won't load."""

    status: Literal["absent", "broken"]
    text: str


@dataclass(frozen=True)
class Entrant:
    """A bot that was entered. It gets a row in the table, whether or not it can play."""

    name: str
    # Where it came from, fit to be shown: a URL's password and query are left out.
    source: str
    kind: BotKind | None
    problem: Problem | None = None
    # Whether it was found in a folder, so that nobody chose its name with the others in mind.
    found: bool = False

    def digest(self) -> str:
        """It changes when the bot does, as far as that can be seen from here."""
        assert self.kind is not None
        if self.kind.file is not None:
            file = Path(os.fsdecode(self.kind.file))
            return sources.digest(file, sources.read(file) or b"")
        release = "" if self.kind.external else version("tailchase")
        return hashlib.sha256(f"{self.source} {release}".encode()).hexdigest()


def class_folder(typed: str) -> Path | None:
    """The folder, if that is what was typed. A built-in name never means one."""
    path = typed_path(typed)
    is_folder = typed and typed.lower() not in BUILT_IN and os.path.isdir(path)  # noqa: PTH112
    return path if is_folder else None


def enter(typed: Sequence[str], timeout_ms: int, warn: Callable[[str], None]) -> list[Entrant]:
    """Each with a name of its own. Nothing is run or called yet.

    Raises SettingsError only for what can be nothing but a slip in the command.
    """
    entrants = []
    for name, spec in map(split_name, typed):
        if (folder := class_folder(spec)) is None:
            entrants.append(_typed(name, spec, timeout_ms))
        elif name is None:
            entrants += [_found(one, timeout_ms, warn) for one in find_hand_ins(folder, warn)]
        else:
            entrants.append(_found(from_subfolder(folder)._replace(name=name), timeout_ms, warn))
    return [
        replace(one, name=name, kind=one.kind and structs.replace(one.kind, name=name))
        for one, name in zip(entrants, _distinct_names(entrants), strict=True)
    ]


def _typed(name: str | None, spec: str, timeout_ms: int) -> Entrant:
    try:
        kind = resolve(spec, timeout_ms)
    except SettingsError as error:
        if name is None and "://" in spec:
            raise
        if name is None and not spec.lower().endswith(".py"):
            raise SettingsError(f"{error} There is no folder of that name either.") from None
        if "://" in spec:
            # The error quotes the URL, which may hold a password.
            return Entrant(name or "", "", None, Problem("absent", "Its URL is not valid."))
        exists = os.path.lexists(typed_path(spec))
        reason = str(error) if exists else "There is no such file or bot."
        name = name or fit_name(Path(spec).name)
        return Entrant(name, printable(spec), None, Problem("absent", reason))
    source = _public(kind.url) if kind.url else printable(spec) if kind.file else kind.name
    return Entrant(name or kind.name, source, kind)


def _found(hand_in: HandIn, timeout_ms: int, warn: Callable[[str], None]) -> Entrant:
    path, problem, kind = hand_in.path, hand_in.problem, None
    if hand_in.guessed:
        warn(printable(f"{hand_in.name} has several bots. The one that plays is {path}."))
    # Opening a pipe or a device could wait for ever.
    if problem is None and not os.path.isfile(path):  # noqa: PTH113
        problem = f"{printable(path.name)} is not a file that can be read."
    if problem is None:
        try:
            kind = structs.replace(resolve(str(path.absolute()), timeout_ms), handed_in=True)
        except SettingsError as error:
            problem = str(error)
    absence = Problem("absent", problem) if problem else None
    name = tidy_name(hand_in.name) or "unnamed"
    return Entrant(name, printable(str(path)), kind, absence, found=True)


def _distinct_names(entrants: Sequence[Entrant]) -> Iterator[str]:
    """Names that come twice are numbered. In a class, so are those that differ only in case,
    which a spreadsheet's look-up would confuse."""
    key = name_key if any(one.found for one in entrants) else str
    uses = Counter(key(one.name) for one in entrants)
    taken = set(uses)
    for one in entrants:
        name = one.name
        if uses[key(name)] > 1:
            name = next(new for n in count(1) if key(new := f"{one.name}#{n}") not in taken)
            taken.add(key(name))
        yield name


def _public(url: str) -> str:
    parts = urlsplit(url)
    return printable(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}")

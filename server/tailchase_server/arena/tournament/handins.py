"""Finding the bots in a folder of handed-in work: a file or a subfolder for each author."""

import os
import re
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from tailchase_server.arena.tournament.files import (
    MAX_FILES,
    defines_move,
    files_below,
    helpers,
    is_clutter,
    is_python,
    walk,
)
from tailchase_shared.errors import SettingsError
from tailchase_shared.protocol.names import name_key, printable

MAX_HAND_INS = 500
# Of several files that define `move`, the one with this name is the bot.
MAIN_FILE = "bot.py"
_NAMES_LISTED = 5
# What Moodle puts after a student's name.
_MOODLE_SUFFIX = re.compile(r"(?<=.)_\d+_assignsubmission_file.*")
# Files that were surely meant as a bot, and how to make them one.
_WRONG_FORMS = {
    (".zip", ".7z", ".rar", ".tar", ".tar.gz", ".tgz"): "is an archive. Unpack it into a folder.",
    (".ipynb",): "is a notebook. Export it as a Python file.",
    (".py.txt",): "is named as a text file. Take .txt off its name.",
}


class HandIn(NamedTuple):
    name: str
    # The bot's file or, if there is a problem, what was handed in.
    path: Path
    # Why there is no file to play.
    problem: str | None = None
    # Whether the file was chosen over other bots by its name alone.
    guessed: bool = False


def find_hand_ins(folder: Path, warn: Callable[[str], None]) -> list[HandIn]:
    """One for each author, in order of name. Nothing is run. Raises SettingsError."""
    entries = _entries(folder)
    # Unpacking an archive often adds a folder around the class.
    while len(entries) == 1 and _holds_a_class(entries[0]):
        entries = _entries(entries[0])
    files = [entry for entry in entries if is_python(entry) and not _is_folder(entry)]
    imported = {helper for file in files for helper in helpers(file)}
    hand_ins = {file: HandIn(_author(file.stem), file) for file in files}
    hand_ins |= {subfolder: from_subfolder(subfolder) for subfolder in filter(_is_folder, entries)}
    modules = [
        entry
        for entry, hand_in in hand_ins.items()
        if any(helper.is_relative_to(entry) for helper in imported)
        and not defines_move(hand_in.path)
    ]
    if modules:
        warn(f"Imported, and with no move, so not entered: {_listed(modules, modules[0].parent)}.")
    found = [hand_in for entry, hand_in in hand_ins.items() if entry not in modules]
    others = [entry for entry in entries if entry not in files and not _is_folder(entry)]
    # An archive beside what was unpacked from it is no second hand-in.
    authors = {name_key(hand_in.name) for hand_in in found}
    wrong = [one for one in map(_wrong_form, others) if one and name_key(one.name) not in authors]
    if ignored := sorted(set(others) - {hand_in.path for hand_in in wrong}):
        warn(f"Not Python files, so not entered: {_listed(ignored, ignored[0].parent)}.")
    for file in files:
        if file.stem in sys.stdlib_module_names:
            warn(f"{file.name} can hide Python's own {file.stem} from the other bots. Rename it.")
    if not found and not wrong:
        raise SettingsError(f"There are no bots in the folder {printable(str(folder))}.")
    return sorted(found + wrong, key=lambda hand_in: (name_key(hand_in.name), hand_in.path))


def from_subfolder(folder: Path) -> HandIn:
    """The bot in one author's folder."""
    name = _author(folder.name)
    try:
        files = files_below(folder)
    except SettingsError as error:
        return HandIn(name, folder, str(error))
    python = list(filter(is_python, files))
    if not python:
        wrong = next(filter(None, map(_wrong_form, files)), None)
        return HandIn(name, folder, wrong.problem if wrong else "The folder has no Python file.")
    bots = list(filter(defines_move, python))
    likeliest = _unimported(bots or python)
    if len(likeliest) == 1:
        return HandIn(name, likeliest[0])
    if len(named := [file for file in likeliest if file.name.lower() == MAIN_FILE]) == 1:
        return HandIn(name, named[0], guessed=bool(bots))
    if not bots:
        return HandIn(name, folder, f"No file defines move(board, me): {_listed(python, folder)}.")
    advice = f"Keep one, or name the one to play {MAIN_FILE}."
    return HandIn(name, folder, f"Several files are bots: {_listed(likeliest, folder)}. {advice}")


def _unimported(files: list[Path]) -> list[Path]:
    """Those that no other imports or, if they all import each other, all of them."""
    imported = {helper for file in files for helper in helpers(file)}
    return [file for file in files if file not in imported] or files


def _entries(folder: Path) -> list[Path]:
    place = printable(str(folder))
    try:
        entries = [entry for entry in sorted(folder.iterdir()) if not is_clutter(entry)]
    except OSError as error:
        raise SettingsError(f"Cannot read the folder {place}: {error.strerror}.") from None
    if len(entries) > MAX_HAND_INS:
        raise SettingsError(f"{place} holds more than {MAX_HAND_INS} files and folders.")
    return entries


def _holds_a_class(entry: Path) -> bool:
    """Whether it is a folder with several bots in it, at any depth."""
    if not _is_folder(entry) or entry.is_symlink():
        return False
    python = filter(is_python, islice(walk(entry), MAX_FILES))
    return len(list(islice(filter(defines_move, python), 2))) == 2


def _is_folder(entry: Path) -> bool:
    # Unlike Path.is_dir, this raises nothing for an entry that may not be looked at.
    return os.path.isdir(entry)  # noqa: PTH112


def _wrong_form(file: Path) -> HandIn | None:
    for suffixes, advice in _WRONG_FORMS.items():
        for suffix in suffixes:
            if file.name.lower().endswith(suffix):
                name = _author(file.name[: -len(suffix)])
                return HandIn(name, file, f"{printable(file.name)} {advice}")
    return None


def _author(name: str) -> str:
    return _MOODLE_SUFFIX.sub("", name)


def _listed(files: Sequence[Path], folder: Path) -> str:
    names = [printable(str(file.relative_to(folder))) for file in files[:_NAMES_LISTED]]
    more = len(files) - len(names)
    return ", ".join(names) + (f" and {more:,} more" if more else "")

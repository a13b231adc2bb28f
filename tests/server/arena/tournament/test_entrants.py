import os
import sys
from pathlib import Path

import pytest

from tailchase_server.arena.tournament.entrants import enter
from tailchase_server.arena.tournament.handins import MAX_HAND_INS
from tailchase_shared.errors import SettingsError
from tests.handins import GOOD, hand_in


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def entered(*typed, warnings=None):
    """Each name with its source or, if it cannot play, the reason."""
    entrants = enter(typed, 500, ([] if warnings is None else warnings).append)
    return {e.name: e.problem.text if e.problem else e.source.replace("\\", "/") for e in entrants}


def in_class(files, **options):
    return entered(str(hand_in(Path("class"), files)), **options)


def test_each_file_is_a_bot_unless_it_is_a_helper_or_clutter():
    warnings = []
    files = {
        "Ada Lovelace (2).PY": GOOD,
        "bob.py": "import paths\nfrom kit.flood import fill\n" + GOOD,
        "paths.py": "import maths",
        "maths.py": "",
        "kit/flood.py": "def fill(): ...",
        "Jose\u0301.py": GOOD,
        "no_move.py": "print('hello')",
        "._bob.py": b"\0\5\26\7",
        "__MACOSX/class/._bob.py": b"\0",
        "__pycache__/paths.pyc": b"\0",
        "env/pyvenv.cfg": "",
        "last-year/tournament.jsonl": "",
        "notes.pdf": "",
    }
    assert list(in_class(files, warnings=warnings)) == [
        "Ada Lovelace (2)",
        "bob",
        "José",
        "no_move",
    ]
    assert warnings == [
        "Imported, and with no move, so not entered: maths.py, paths.py, kit.",
        "Not Python files, so not entered: notes.pdf.",
    ]


@pytest.mark.parametrize(
    ("files", "found"),
    [
        ({"snake.py": GOOD, "util.py": "", "test_snake.py": "import snake"}, "class/ada/snake.py"),
        ({"work/src/s.py": GOOD, "__MACOSX/s.py": GOOD}, "class/ada/work/src/s.py"),
        ({"s.py": GOOD, "pyvenv.cfg": "", "lib/site-packages/x.py": GOOD}, "class/ada/s.py"),
        ({"s.py": GOOD, "tournament.jsonl": ""}, "class/ada/s.py"),
        ({"old.py": GOOD, "Bot.py": GOOD}, "class/ada/Bot.py"),
        ({"main.py": "from brain import move", "brain.py": GOOD}, "class/ada/main.py"),
        ({"a.py": "if True:\n    move = print", "b.py": "class B:\n def move(): 1"}, "ada/a.py"),
        ({"typo.py": "def move(board, me)\n", "util.py": ""}, "class/ada/typo.py"),
        ({"s.py": GOOD.encode("utf-8-sig"), "util.py": ""}, "class/ada/s.py"),
        ({"s.py": GOOD.encode("utf-16"), "util.py": ""}, "class/ada/s.py"),
        ({"s.py": GOOD.replace("\n", "\r"), "deep.py": "(" * 9999}, "class/ada/s.py"),
        ({"v1.py": GOOD, "v2.py": GOOD}, "Several files are bots: v1.py, v2.py."),
        ({"a.py": "", "b.py": ""}, "No file defines move(board, me): a.py, b.py."),
        ({"work.zip": ""}, "work.zip is an archive."),
        ({"empty/": ""}, "The folder has no Python file."),
    ],
)
def test_a_subfolder_is_one_authors_bot(files, found):
    files = {f"ada/{name}": content for name, content in files.items()}
    assert found in in_class(files | {"bob.py": GOOD})["ada"]


def test_a_choice_between_two_bots_is_never_silent():
    warnings = []
    in_class({"ada/bot.py": GOOD, "ada/mine.py": GOOD, "bob/bot.py": GOOD}, warnings=warnings)
    assert warnings == [f"ada has several bots. The one that plays is {Path('class/ada/bot.py')}."]


def test_a_download_from_moodle_gives_the_students_names():
    files = {
        f"Course-Snake-7/{name}_{number}_assignsubmission_file/bot.py": GOOD
        for number, name in enumerate(["Ada King", "Bo Li", "Bo Li"])
    }
    assert list(in_class(files)) == ["Ada King", "Bo Li#1", "Bo Li#2"]


def test_work_in_the_wrong_form_gets_a_row_unless_it_was_put_right():
    files = {"ada.zip": "", "ada/bot.py": GOOD, "bob.ipynb": "", "cy.py.txt": GOOD}
    assert in_class(files) == {
        "ada": "class/ada/bot.py",
        "bob": "bob.ipynb is a notebook. Export it as a Python file.",
        "cy": "cy.py.txt is named as a text file. Take .txt off its name.",
    }


def test_names_that_a_spreadsheet_would_confuse_are_numbered():
    hand_in(Path("class"), {"Easy.py": GOOD, "easy#1.py": GOOD})
    assert list(entered("class", "easy")) == ["Easy#2", "easy#1", "easy#3"]


def test_a_file_that_could_hide_a_standard_module_draws_a_warning():
    warnings = []
    in_class({"random.py": GOOD}, warnings=warnings)
    assert "can hide Python's own random" in warnings[0]


@pytest.mark.skipif(sys.platform != "linux", reason="needs pipes, links and any bytes in names")
def test_what_is_no_ordinary_file_holds_nothing_up():
    folder = hand_in(Path("class"), {os.fsdecode(b"ren\xe9.py"): GOOD, "loop/bot.py": GOOD})
    os.mkfifo(folder / "pipe.py")
    (folder / "gone.py").symlink_to("nowhere")
    (folder / "loop" / "again").symlink_to("..")
    assert entered("class") == {
        "gone": "gone.py is not a file that can be read.",
        "loop": "class/loop/bot.py",
        "pipe": "pipe.py is not a file that can be read.",
        "ren\ufffd": "class/ren\ufffd.py",
    }


def test_name_equals_spec_names_any_bot_and_spoils_no_spec_that_holds_the_sign():
    hand_in(Path(), {"lr=0.1.py": GOOD, "work/s.py": GOOD, "greedy/": ""})
    typed = ("lr=0.1.py", "Ada King=work", "mark=GREEDY", "greedy", "late=late.py", "gone.py")
    urls = ("http://localhost:1/a?key=1", "bo=http://bo:sesame@localhost:1/b?k=2", "cy=x://sesame")
    assert entered(*typed, *urls) == {
        "lr=0.1.py": "lr=0.1.py",
        "Ada King": "work/s.py",
        "mark": "greedy",
        "greedy": "greedy",
        "late": "There is no such file or bot.",
        "gone.py": "There is no such file or bot.",
        "a": "http://localhost:1/a",
        "bo": "http://localhost:1/b",
        "cy": "Its URL is not valid.",
    }


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("clas", "no bot called 'clas'.* no folder"),
        ("=easy", "NAME=SPEC"),
        ("ada=", "NAME=SPEC"),
        ("a" * 81 + "=easy", "at most 80"),
        ("empty", "no bots in the folder"),
    ],
)
def test_a_slip_in_the_command_is_refused(typed, message):
    Path("empty").mkdir()
    with pytest.raises(SettingsError, match=message):
        entered(typed)


def test_a_folder_far_larger_than_a_class_is_refused():
    with pytest.raises(SettingsError, match="more than 500"):
        in_class({f"{number}.py": "" for number in range(MAX_HAND_INS + 1)})


def test_a_bot_changes_with_its_helpers_but_not_with_its_neighbours_or_its_data():
    files = {"ada.py": "import kit.a\n" + GOOD, "kit/a.py": "import deep", "deep.py": ""}
    folder = hand_in(Path("class"), files)

    def digest_after(change):
        hand_in(folder, change)
        return enter(["class"], 500, print)[0].digest()

    before = digest_after({})
    assert digest_after({"bob.py": GOOD, "kit/log.txt": "1"}) == before
    assert digest_after({"deep.py": "x = 1"}) != before

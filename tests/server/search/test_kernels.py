import os
import subprocess
import sys
from pathlib import Path

import pytest

from tailchase_server.search import kernels

CALLEE = """
from tailchase_server.search.kernels import kernel

@kernel
def bonus():
    return {bonus}
"""
CALLER = """
from {package}.callee import bonus
from constants import SCALE
from tailchase_server.search.kernels import kernel

@kernel(signature="int64(int64)")
def total(n):
    return bonus() * SCALE if n == 0 else n + total(n - 1)
"""


class Project:
    """A bot whose kernel calls itself and a kernel in another file."""

    def __init__(self, root, monkeypatch):
        self.root, self.cache = root, root / "cache"
        monkeypatch.setenv("NUMBA_CACHE_DIR", str(self.cache))
        monkeypatch.setattr(sys, "dont_write_bytecode", True)
        for folder in ("somebot", "elsewhere"):
            (root / folder).mkdir()
        self.write()
        monkeypatch.syspath_prepend(root)

    def write(self, package="somebot", bonus=100, scale=1):
        (self.root / "constants.py").write_text(f"SCALE = {scale}")
        (self.root / package / "callee.py").write_text(CALLEE.format(bonus=bonus))
        (self.root / "somebot/caller.py").write_text(CALLER.format(package=package))

    def run(self):
        """Import it afresh. Gives total(3), and whether that came from the cache."""
        kernels._digest_of_sources.cache_clear()
        try:
            from somebot.caller import total
        finally:
            for name in list(sys.modules):
                if name.split(".")[0] in ("somebot", "elsewhere", "constants"):
                    del sys.modules[name]
        return total(3), bool(total.stats.cache_hits)

    def files(self):
        return list(self.cache.rglob("*.kernel"))


@pytest.fixture
def project(tmp_path, monkeypatch):
    return Project(tmp_path, monkeypatch)


def test_another_process_loads_a_recursive_kernel(project):
    assert project.run() == (106, False)
    code = "from somebot.caller import total; print(total(3), len(total.stats.cache_hits))"
    child = subprocess.run([sys.executable, "-c", code], cwd=project.root, capture_output=True)
    assert child.stdout.split() == [b"106", b"1"]


@pytest.mark.parametrize("package", ["somebot", "elsewhere"])
def test_a_changed_callee_is_noticed(project, package):
    project.write(package)
    project.run()
    project.write(package, bonus=200)
    assert project.run() == (206, False)


def test_a_changed_constant_is_noticed(project):
    project.run()
    project.write(scale=3)
    assert project.run() == (306, False)


def test_a_change_to_the_vector_instructions_is_noticed(project, monkeypatch):
    project.run()
    read = Path.read_bytes
    monkeypatch.setattr(Path, "read_bytes", lambda path: read(path) + b"#" * (path.stem == "simd"))
    assert project.run() == (106, False)


def test_a_damaged_cache_is_mended(project):
    project.run()
    for path in project.files():
        damaged = bytearray(path.read_bytes())
        damaged[len(damaged) // 2] ^= 1
        path.write_bytes(damaged)
    assert project.run() == (106, False)
    assert project.run() == (106, True)


def test_an_unwritable_cache_is_done_without(project):
    project.cache.write_text("a file where the folder should be")
    assert project.run() == (106, False)


def test_long_unused_files_are_removed(project):
    project.run()
    old = project.files()
    for path in old:
        os.utime(path, (0, 0))
    project.write(bonus=200)
    project.run()
    assert old and project.files() and set(old).isdisjoint(project.files())


def test_the_default_folder_is_the_users_cache(monkeypatch):
    monkeypatch.delenv("NUMBA_CACHE_DIR", raising=False)
    assert "tailchase" in kernels.cache_folder().parts

"""Damaged files give a result or a clear error. FUZZ_CASES sets how many of each are tried."""

import json
import os
import subprocess
import sys

import pytest

from tests.fuzzing import TARGETS

CASES = int(os.environ.get("FUZZ_CASES", "150"))


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces a cap on memory")
@pytest.mark.parametrize("target", TARGETS)
def test_damaged_input_gives_a_result_or_a_clear_error(target, tmp_path):
    command = [sys.executable, "-m", "tests.fuzzing", target, str(CASES), tmp_path / "input"]
    run = subprocess.run(command, capture_output=True, text=True, check=False)
    assert run.returncode == 0, f"The input is {tmp_path / 'input'}\n{run.stderr}"
    outcomes = json.loads(run.stdout)
    # Damage that always or never mattered would test little.
    assert outcomes["read"] and outcomes["refused"]

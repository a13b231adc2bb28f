import pytest
from typer.testing import CliRunner

from tailchase_client.cli.commands import command
from tailchase_server.bots.catalog import BUILT_IN


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("play --vs ", set(BUILT_IN)),
        ("watch classic hu", {"hunter"}),
        ("play --rules r", {"race"}),
        ("watch --map p", {"pillars", "portals"}),
        ("--theme l", {"light"}),
        # With nothing offered, the shell completes a file's name.
        ("play --vs my", set()),
    ],
)
def test_the_shell_completes_values(typed, offered):
    env = {
        "_TAILCHASE_COMPLETE": "complete_bash",
        "COMP_WORDS": f"tailchase {typed}",
        "COMP_CWORD": str(typed.count(" ") + 1),
    }
    result = CliRunner().invoke(command, env=env, prog_name="tailchase")
    assert set(result.output.split()) == offered

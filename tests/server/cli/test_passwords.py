"""A host's passwords, however they are given, do not reach a bot that its server runs."""

from tests.handins import GOOD
from tests.server.cli.test_process import start  # noqa: F401
from tests.wire import ENDLESS, until

LOOK = """
import os, sys
with open(__file__ + ".part", "w") as seen:
    seen.write(repr((os.environ, sys.orig_argv)))
os.replace(__file__ + ".part", __file__ + ".seen")
"""


async def test_a_servers_bot_gets_no_password(net, start, tmp_path):  # noqa: F811
    bot, seen = tmp_path / "bot.py", tmp_path / "bot.py.seen"
    bot.write_text(LOOK + GOOD)
    variables = dict.fromkeys(("TAILCHASE_PASSWORD", "PGPASSWORD"), "sesame")
    server = await start("--port=0", "--password=sesame", f"--bot=mine={bot}", **variables)
    await server.stdout.readline()
    port = int((await server.stdout.readline()).split(b":")[-1].split()[0])
    ada = await net.client(port=port, password="sesame")
    await ada.create(settings=ENDLESS, bots=("mine",))
    await until(seen.exists)
    assert ("'PATH'" in seen.read_text(), "sesame" in seen.read_text()) == (True, False)

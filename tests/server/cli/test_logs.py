import json
import logging
import queue
import subprocess
import sys

from tailchase_server.cli.logs import LogFormatter, _DroppingHandler
from tailchase_shared.protocol import messages as m

NASTY = "a\x1b[2J\nforged\x9b\u202e"


def failure():
    try:
        raise ValueError(NASTY)
    except ValueError:
        return logging.LogRecord("room", logging.ERROR, "", 0, "By %s.", (NASTY,), sys.exc_info())


def test_no_text_can_forge_a_line_or_reach_the_terminal():
    first, *trace = LogFormatter(as_json=False).format(failure()).split("\n")
    assert first.endswith(" error   By a\ufffd[2J\ufffdforged\ufffd\ufffd.")
    assert trace and all(line.startswith("    ") and line.isprintable() for line in trace)


def test_json_is_one_object_a_line():
    line = LogFormatter(as_json=True).format(failure())
    entry = json.loads(line)
    assert line.isprintable() and entry["message"].isprintable()
    assert (entry["level"], entry["traceback"][-2]) == ("error", "ValueError: a\ufffd[2J")


def test_a_log_that_nobody_reads_drops_records_and_blocks_nobody(capsys):
    handler = _DroppingHandler(queue.Queue(2))
    for _ in range(5):
        handler.handle(failure())
    assert (handler.queue.qsize(), capsys.readouterr().err) == (2, "")


async def test_a_name_is_logged_literally_or_refused(net, caplog):
    with caplog.at_level(logging.INFO, "tailchase_server"):
        code = await (await net.client("[/] %s {0}")).create(people=2)
        eve = await net.dial()
        await eve.send(m.Hello(1, NASTY))
        await eve.thrown_out()
    assert caplog.messages == [
        f"Room {code} opened by [/] %s {{0}} from 127.0.0.1.",
        "Closing 127.0.0.1: A name cannot hold control characters.",
    ]


def test_asyncio_cannot_flood_the_log():
    program = """
import logging
from tailchase_server.cli.logs import logging_to_stderr
with logging_to_stderr("info", as_json=False):
    for name in ["asyncio", "tailchase_server"] * 100:
        logging.getLogger(name).error(name)
"""
    log = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stderr
    assert (log.count("asyncio"), log.count("tailchase_server")) == (10, 100)

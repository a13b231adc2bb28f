"""A server's first use of a bot that has to be compiled."""

from tailchase_server.bots.catalog import BUILT_IN, BotKind

KIND = BotKind("compiled", "", "tests.compiled_bot:Compiled", kernel="compiled")
# Names a file. The bot's second kernel is not used for as long as that exists.
HOLD = "HOLD_COMPILED_BOT"


def offer_uncompiled_bot(folder, monkeypatch):
    """The bot "compiled" gets part of the way, and goes on once the returned file is removed."""
    (hold := folder / "hold").touch()
    monkeypatch.setitem(BUILT_IN, KIND.name, KIND)
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(folder / "cache"))
    monkeypatch.setenv(HOLD, str(hold))
    return hold

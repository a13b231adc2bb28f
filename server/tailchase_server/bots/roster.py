"""The bots that a server offers. Clients choose among them by name, and by name only."""

from collections.abc import Iterable
from typing import NamedTuple

from tailchase_server.bots.catalog import BUILT_IN, BotKind
from tailchase_server.bots.specs import resolve
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.rooms import BotInfo


class Offer(NamedTuple):
    name: str
    # What a worker resolves again, to make the bot.
    spec: str
    timeout_ms: int
    kind: BotKind


class Roster:
    def __init__(self, listed: Iterable[str], timeout_ms: int) -> None:
        """The built-in bots, and those listed as NAME=SPEC. Raises SettingsError."""
        self._offers = {name: Offer(name, name, timeout_ms, BUILT_IN[name]) for name in BUILT_IN}
        for entry in listed:
            name, _, spec = entry.partition("=")
            try:
                self._add(name, spec.strip(), timeout_ms)
            except TailchaseError as error:
                raise SettingsError(f"--bot {entry!r}: {error}") from None

    def __getitem__(self, name: str) -> Offer:
        offer = self._offers.get(name.lower())
        if offer is None:
            names = ", ".join(offer.name for offer in self._offers.values())
            raise SettingsError(f"There is no bot called {name[:40]!r} here. Try {names}.")
        return offer

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._offers

    def describe(self) -> tuple[BotInfo, ...]:
        # An external bot's own summary may hold a path or URL, which is the host's business.
        return tuple(
            BotInfo(offer.name, "The host's own." if offer.kind.external else offer.kind.summary)
            for offer in self._offers.values()
        )

    def _add(self, name: str, spec: str, timeout_ms: int) -> None:
        if not spec:
            raise SettingsError("Write it as NAME=SPEC, such as mine=bots/mine.py.")
        name = clean_name(name)
        if name in self:
            raise SettingsError(f"There is already a bot called {name}.")
        self._offers[name.lower()] = Offer(name, spec, timeout_ms, resolve(spec, timeout_ms))

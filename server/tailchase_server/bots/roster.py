"""The bots that a server offers."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from tailchase_server.bots.catalog import BUILT_IN, REPLACEABLE, BotKind, connected_kind
from tailchase_server.bots.specs import resolve
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.protocol.names import clean_name
from tailchase_shared.protocol.rooms import BotInfo


class Roster:
    """Finds a bot by name, and by name only, so that no client can name a file or a URL."""

    def __init__(self, listed: Iterable[str], timeout_ms: int) -> None:
        """The built-in bots, and those listed as NAME=SPEC. Raises SettingsError."""
        self._kinds, self._timeout_ms = dict(BUILT_IN), timeout_ms
        # The names of the built-in bots whose places listed ones have taken.
        self.replaced: frozenset[str] = frozenset()
        for entry in listed:
            name, _, spec = entry.partition("=")
            try:
                self._add(name, spec.strip(), timeout_ms)
            except TailchaseError as error:
                raise SettingsError(f"--bot {entry!r}: {error}") from None

    def __getitem__(self, name: str) -> BotKind:
        if name not in self:
            names = ", ".join(kind.name for kind in self)
            raise SettingsError(f"There is no bot called {name[:40]!r} here. Try {names}.")
        return self._kinds[name.lower()]

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._kinds

    def __iter__(self) -> Iterator[BotKind]:
        return iter(self._kinds.values())

    def seated(self, name: str) -> BotKind:
        """A bot that a room has already accepted. If it is none of these, it had dialled in."""
        return self[name] if name in self else connected_kind(name, self._timeout_ms)

    def describe(self) -> tuple[BotInfo, ...]:
        return tuple(
            BotInfo(kind.name, "The host's own." if kind.external else kind.summary)
            for kind in self
        )

    def _add(self, name: str, spec: str, timeout_ms: int) -> None:
        if not spec:
            raise SettingsError("Write it as NAME=SPEC, such as mine=bots/mine.py.")
        name = clean_name(name)
        if name.lower() in REPLACEABLE - self.replaced:
            self.replaced |= {name.lower()}
        elif name in self:
            raise SettingsError(f"There is already a bot called {name}.")
        self._kinds[name.lower()] = replace(resolve(spec, timeout_ms), name=name)

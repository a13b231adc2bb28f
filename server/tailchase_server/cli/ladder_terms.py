"""From a host's options to the terms of the ladder."""

from msgspec.structs import replace

from tailchase_server.bots.catalog import RATINGS, BotKind, built_in
from tailchase_server.cli.options import Options
from tailchase_server.ladder.terms import Terms
from tailchase_server.store.ladder_messages import SeasonRules
from tailchase_shared.cli.flags import GameFlags
from tailchase_shared.errors import SettingsError, TailchaseError
from tailchase_shared.game.rules import check_playable

DEFAULT_MARKS = ("easy", "greedy", "normal", "tricky", "hard")
# With the limit on ticks, this keeps every replay small enough for one message.
MAX_CELLS = 2500


def ladder_terms(options: Options) -> Terms:
    """Raises SettingsError."""
    try:
        if not options.max_connected_bots:
            raise SettingsError("It needs bots to dial in, and --max-connected-bots is 0.")
        flags = GameFlags(
            options.ladder_rules, options.ladder_size or None, map_name=options.ladder_map or None
        )
        settings = replace(flags.settings(), max_ticks=options.ladder_max_ticks)
        if settings.width * settings.height > MAX_CELLS:
            raise SettingsError(f"Its board may have {MAX_CELLS:,} cells, not {settings.size}.")
        check_playable(settings, 2)
        marks = _marks(options.ladder_mark)
    except TailchaseError as error:
        problem = str(error).replace("--size", "--ladder-size")
        raise SettingsError(f"The ladder cannot start. {problem}") from None
    timeout_ms = options.ladder_timeout_ms or options.timeout_ms
    return Terms(SeasonRules(settings, timeout_ms), marks, options.ladder_share / 100)


def _marks(listed: tuple[str, ...]) -> tuple[BotKind, ...]:
    names = ",".join(listed).replace(",", " ").lower().split() or list(DEFAULT_MARKS)
    for name in names:
        if name not in RATINGS:
            raise SettingsError(f"{name!r} cannot be a mark. Try {', '.join(reversed(RATINGS))}.")
    return tuple(map(built_in, dict.fromkeys(names)))

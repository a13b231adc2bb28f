"""One season's bots, with their ratings and counts. It has no clock, socket or task."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass

from msgspec.structs import replace

from tailchase_server.bots.catalog import RATINGS
from tailchase_server.ladder.ratings import NEW_VERSION_DEVIATION, NEWCOMER, Evidence
from tailchase_server.store.ladder_messages import Entry, Season, Skill, Version
from tailchase_shared.protocol.ladder import Standing, Standings
from tailchase_shared.protocol.names import name_key

# A version takes a rank once it has played as many games as the bot's earlier ones did, within
# these bounds. So saving until one starts luckily gains little.
PROVISIONAL_GAMES, MAX_PROVISIONAL_GAMES = 20, 100


@dataclass(eq=False)
class RatedVersion:
    id: int
    number: int
    label: str
    # None for a mark.
    evidence: Evidence | None
    games: int = 0


@dataclass(eq=False)
class Competitor:
    """A bot in one season. The counts are of all its versions."""

    name: str
    mark: bool
    version: RatedVersion
    wins: int = 0
    draws: int = 0
    losses: int = 0
    failed_moves: int = 0

    @property
    def games(self) -> int:
        return self.wins + self.draws + self.losses

    @property
    def provisional(self) -> bool:
        earlier = self.games - self.version.games
        needed = min(max(PROVISIONAL_GAMES, earlier), MAX_PROVISIONAL_GAMES)
        return not self.mark and self.version.games < needed


@dataclass(frozen=True)
class Performance:
    """One side of a game. The version is the one that played, which may have been replaced."""

    competitor: Competitor
    version: RatedVersion
    # 1, 0.5 or 0.
    points: float
    failed_moves: int = 0


class Table:
    """Starts from what the store holds, and follows each entry and game from then on. A table that
    is made from what was stored meanwhile shows the same standings."""

    def __init__(self, season: Season) -> None:
        self.number, self.open, self._ended_at = season.number, season.open, season.ended_at
        self._rules = season.rules
        self._competitors: dict[int, Competitor] = {}
        # By version. One that has been replaced stays as it was, for those that played it.
        self._skills: dict[int, Skill] = {}
        for entry in season.entries:
            self.enter(entry)
        present = {one.version.id: one.version.evidence for one in self._competitors.values()}
        for met in season.meetings:
            games, points = met.wins + met.draws + met.losses, met.wins + met.draws / 2
            for own, rival, won in (
                (met.first, met.second, points),
                (met.second, met.first, games - points),
            ):
                # A rival that has been removed is missing.
                if (evidence := present.get(own)) is not None and rival in self._skills:
                    evidence.add(rival, won, games)

    def enter(self, entry: Entry) -> Competitor:
        """Take in a bot, or the new version of one that is here."""
        latest = entry.versions[-1]
        if (known := self._competitors.get(entry.id)) is None:
            known = self._competitors[entry.id] = self._restore(entry)
        elif known.version.id != latest.id:
            prior = _after(_as_before(entry) or self.skill(known.version))
            known.version = self._rated(latest, prior)
        return known

    def rename(self, names: Collection[str], new_name: str) -> None:
        """The bot whose name has one of these keys."""
        for bot in self._competitors.values():
            if name_key(bot.name) in names:
                bot.name = new_name

    def skill(self, version: RatedVersion) -> Skill:
        return self._skills[version.id]

    def record(self, first: Performance, second: Performance) -> None:
        # Both are estimated before either changes, so that seats are treated alike.
        skills = self._estimate(first, second.version), self._estimate(second, first.version)
        for side, skill in zip((first, second), skills, strict=True):
            bot = side.competitor
            self._skills[side.version.id] = skill
            side.version.games += 1
            bot.wins += side.points == 1
            bot.draws += side.points == 0.5
            bot.losses += side.points == 0
            bot.failed_moves += side.failed_moves
            if bot.version is not side.version and bot.version.evidence and not bot.version.games:
                # A version that was entered during the game does not escape its result.
                bot.version.evidence.prior = self._skills[bot.version.id] = _after(skill)

    def standings(self, connected: Collection[Competitor] = ()) -> Standings:
        def place(bot: Competitor) -> tuple[bool, float, str]:
            skill = self.skill(bot.version)
            # A lucky start would otherwise top the table for as long as its bot stayed away.
            doubt = skill.margin if bot.provisional and bot not in connected else 0
            return not bot.games and not bot.mark, doubt - skill.rating, name_key(bot.name)

        rows, rank = [], 0
        for bot in sorted(self._competitors.values(), key=place):
            # Provisional bots are counted, or the worst would be first while the rest save.
            rank += not bot.mark
            skill = self.skill(bot.version)
            rows.append(
                Standing(
                    None if bot.mark or bot.provisional else rank,
                    bot.name,
                    round(skill.rating),
                    skill.margin,
                    bot.games,
                    bot.wins,
                    bot.draws,
                    bot.losses,
                    bot.failed_moves,
                    bot.version.number,
                    bot.provisional,
                    bot.mark,
                    bot in connected,
                )
            )
        ended_at = None if self._ended_at is None else int(self._ended_at)
        games = sum(row.games for row in rows) // 2
        standings = Standings(self.number, tuple(rows), self.open, ended_at, games)
        if self._rules is None:
            return standings
        return replace(standings, rules=str(self._rules), settings=self._rules.settings)

    def _estimate(self, side: Performance, rival: RatedVersion) -> Skill:
        skill, evidence = self.skill(side.version), side.version.evidence
        if evidence is None:
            return skill
        evidence.add(rival.id, side.points)
        return evidence.estimate(skill.rating, self._skills)

    def _restore(self, entry: Entry) -> Competitor:
        *earlier, latest = versions = entry.versions
        self._skills |= {one.id: one.skill for one in earlier if one.skill is not None}
        prior = Skill(RATINGS[name_key(entry.name)], 0) if entry.mark else _guess(entry)
        return Competitor(
            entry.name,
            entry.mark,
            self._rated(latest, prior, fixed=entry.mark),
            sum(one.wins for one in versions),
            sum(one.draws for one in versions),
            sum(one.losses for one in versions),
            sum(one.failed_moves for one in versions),
        )

    def _rated(self, version: Version, prior: Skill, *, fixed: bool = False) -> RatedVersion:
        self._skills[version.id] = version.skill or prior
        games = version.wins + version.draws + version.losses
        evidence = None if fixed else Evidence(prior)
        return RatedVersion(version.id, version.number, version.label, evidence, games)


def _after(previous: Skill) -> Skill:
    """The first guess at a version, given the one before."""
    return Skill(previous.rating, max(previous.deviation, NEW_VERSION_DEVIATION))


def _as_before(entry: Entry) -> Skill | None:
    """That of the last version with the present one's label, as when an edit has been undone."""
    *earlier, latest = entry.versions
    return _last_skill(one for one in earlier if one.label == latest.label)


def _guess(entry: Entry) -> Skill:
    previous = _as_before(entry) or _last_skill(entry.versions[:-1])
    return NEWCOMER if previous is None else _after(previous)


def _last_skill(versions: Iterable[Version]) -> Skill | None:
    played = [version.skill for version in versions if version.skill is not None]
    return played[-1] if played else None

// Seasons, games, counts and times, in words.

/** @import * as m from "messages" */
import { dotted } from "../../drawing/captions.js";
import { grouped } from "../../drawing/outcomes.js";
import { GAME_ENDINGS } from "../../model/ladder-protocol.js";

/**
 * Why a game ended. Its replay cannot tell one kind of forfeit from another.
 * @param {m.GameRecord} game
 */
export function aboutEnding({ players, winner, ending }) {
  if (GAME_ENDINGS.includes(ending)) return ending[0].toUpperCase() + ending.slice(1);
  const losers = players.filter((_, seat) => seat !== winner).map((player) => player.name);
  return `${losers.join(" and ")} ${ending}`;
}

/** @param {m.Standings} standings */
export const aboutSeason = ({ season, ended_at, games, open, rules }) =>
  dotted(
    `Season ${season}${ended_at === null ? "" : `, ended ${when(ended_at)}`}`,
    counted(games, "game"),
    !open && ended_at === null && "entry closed",
    rules,
  );

/** @type {(number: number, noun: string) => string} */
export const counted = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/** @param {number} seconds */
export const when = (seconds) =>
  new Date(seconds * 1000).toLocaleString([], {
    month: "short",
    day: "numeric",
    hour: "numeric",
    minute: "2-digit",
  });

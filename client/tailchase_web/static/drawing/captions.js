// What a room says around its board.

/** @import * as m from "messages" */
/** @import { Board } from "../model/board.js" */
/** @import { ClientRoom } from "../model/room.js" */
import { RACE_TARGET, RULES } from "../model/protocol.js";
import { grouped, matchResult, OutcomeText } from "./outcomes.js";

/** @typedef {{headline: string, detail: string, tone?: "good" | "bad", percent?: number}} Banner */

/** @param {unknown[]} parts Those that are false or empty are left out. */
export const dotted = (...parts) => parts.filter(Boolean).join(" · ");

/** @param {string} name */
export const title = (name) => name[0].toUpperCase() + name.slice(1).replaceAll("-", " ");

/** @param {number} number */
export const signed = (number) => (number < 0 ? `${number}` : `+${number}`);

/** @param {{rules: string, width: number, height: number}} game */
export const gameTitle = ({ rules, width, height }) => `${title(rules)} ${width}×${height}`;

/** @param {m.RoomOptions} options */
export function describeOptions({ settings, speed, people, bots, rounds, winner_stays }) {
  return dotted(
    gameTitle(settings),
    `speed ${speed}`,
    settings.walls.length && "walls",
    settings.wrap && "wrap",
    people && people + bots.length > 1 && `first to ${rounds}`,
    winner_stays && "winner stays on",
  );
}

/**
 * The score that wins, if there is one.
 * @param {Board} board
 */
export function foodTarget({ settings, snakes, walls }) {
  if (settings.rules !== "race" || snakes.length === 1) return null;
  return Math.min(RACE_TARGET, Math.floor((settings.width * settings.height - walls.size) / 4));
}

/**
 * The tick on which time runs out, if there is one.
 * @param {Board} board
 */
export function tickLimit({ settings, snakes }) {
  const timed = snakes.length > 1 && !RULES[settings.rules].ignores.includes("max_ticks");
  return timed ? settings.max_ticks : null;
}

/** @param {ClientRoom} room */
export function startTimer({ secondsLeft, isBetweenMatches, state }) {
  if (secondsLeft === null || state.paused || !isBetweenMatches) return null;
  return `Starting in ${Math.max(1, Math.ceil(secondsLeft))} s`;
}

/**
 * The line under the board.
 * @param {ClientRoom} room
 */
export function status({ board, state, options, ownSeats, ownSnakes, placeInQueue }) {
  const limit = board && !board.outcome ? tickLimit(board) : null;
  const left = Math.ceil(Math.max(0, (limit ?? 0) - (board?.tick ?? 0)) / state.speed);
  return dotted(
    board && ownSeats.length && !ownSnakes.length && "You play in the next match",
    placeInQueue
      ? `Number ${placeInQueue} in the queue`
      : state.queue.length && `${state.queue.length} in the queue`,
    state.wins_needed > 1 && state.round && `Round ${state.round}`,
    limit && `${Math.floor(left / 60)}:${`${left % 60}`.padStart(2, "0")} left`,
    board && !options.people && `tick ${grouped(board.tick)}`,
    options.people && state.speed !== options.speed && `speed ${state.speed}`,
    options.people && state.spectators && `${state.spectators} watching`,
    state.locked && "locked",
  );
}

/**
 * Who is waiting for whom to agree to a rematch.
 * @param {ClientRoom} room
 */
export function rematchNote({ people, isReady }) {
  const waiting = people.filter((seat) => !seat.ready).map((seat) => seat.name);
  const first = people.find((seat) => seat.ready);
  if (!first || !waiting.length) return null;
  return isReady ? `Waiting for ${waiting.join(", ")}` : `${first.name} wants a rematch`;
}

/**
 * The phrases that describe a match's result, most important first.
 * @param {m.Result} result
 */
export function resultParts({ personal_best, score, note, rating, rating_change, best }) {
  return [
    personal_best && `New personal best: ${grouped(score)} food`,
    rating !== null && `Rating ${rating} (${signed(rating_change ?? 0)})`,
    best && !personal_best && `Your best: ${grouped(best)} food`,
    note,
  ].filter((part) => typeof part === "string" && part !== "");
}

/**
 * What the room has to say over its board, if anything.
 * @param {ClientRoom} room
 * @returns {Banner | null}
 */
export function banner(room) {
  const { board, state, you } = room;
  if (state.hold) return { headline: state.hold, detail: "" };
  if (state.compiled !== null) {
    const detail = "It is being compiled for its first use.";
    return { headline: "Preparing the AI…", detail, percent: state.compiled };
  }
  const busy = state.phase === "preparing" && state.seats.find((seat) => seat.busy);
  if (busy) {
    const detail = `It is finishing another game. ${Math.floor(room.secondsInState)} s`;
    return { headline: `Waiting for ${busy.name}…`, detail };
  }
  if (state.phase === "preparing" && room.secondsInState >= 1) {
    const seconds = Math.floor(room.secondsInState);
    const detail = seconds < 3 ? "" : `${seconds} s. A bot that needs compiling is slow only once.`;
    return { headline: "Preparing the AI…", detail };
  }
  if (!board) return null;
  const names = state.seats.map((seat) => seat.name);
  const wording = new OutcomeText(board, names, you, room.predictor?.diedLate);
  if (board.outcome) return ending(room, board.outcome, wording);
  if (state.paused && room.options.people) {
    return { headline: "Paused", detail: room.isSteering ? "Steer to go on." : "" };
  }
  if (room.countdown) {
    const headline =
      state.wins_needed > 1 || state.round > 1 ? `Round ${state.round}` : "Get ready";
    return { headline, detail: goal(board) };
  }
  const death = you === null ? null : board.snakes[you].death;
  return death && { headline: "Out", detail: wording.death(death), tone: "bad" };
}

/** @param {Board} board */
function goal(board) {
  const target = foodTarget(board);
  if (board.snakes.length === 1) return "Eat, grow, and fill the board.";
  if (target === null) return RULES[board.settings.rules].summary;
  return `First to ${target} food wins. Snakes pass through each other.`;
}

/**
 * @param {ClientRoom} room
 * @param {m.Outcome} outcome
 * @param {OutcomeText} wording
 * @returns {Banner}
 */
function ending({ state, players, deaths, you }, outcome, wording) {
  const ofMatch = state.phase === "finished" && players.length > 1;
  const [headline, why] = ofMatch
    ? matchResult(players, state, wording)
    : [wording.headline(outcome, state.wins_needed > 1 ? " the round" : ""), null];
  const detail = why ?? wording.cause(outcome, deaths);
  if (ofMatch && state.void)
    return { headline: "The match is void", detail: "A player did not come back." };
  const winner = ofMatch ? state.champion : outcome.winner;
  if (you === null || (winner === null && players.length > 1)) return { headline, detail };
  return { headline, detail, tone: winner === you ? "good" : "bad" };
}

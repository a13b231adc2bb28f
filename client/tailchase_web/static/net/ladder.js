// Reading a server's bot ladder.

/** @import * as m from "messages" */
/** @import { Replay } from "../model/replay.js" */
/** @import { Session } from "./session.js" */
// It teaches the decoder the ladder's messages.
import "../model/ladder-protocol.js";
import { readReplay } from "../model/replay.js";
import { sleep } from "./connection.js";
import { Failure } from "./handshake.js";

/** @typedef {{record: m.GameRecord, replay: Replay}} LadderGame */

export const RETRY_MS = 1000;
/** A request is superseded if the screen before had one more to make. */
const WORTH_REPEATING = ["too_fast", "superseded"];

/**
 * Asks whichever node runs the ladder, on behalf of one screen. Its requests take turns, and each
 * throws a Failure if it fails. Once closed it asks nothing more, and its failures have no words.
 */
export class Ladder {
  isClosed = false;
  /** Why the session's standings are not being kept up to date. */
  problem = "";
  /** @type {Promise<unknown>} */
  #turn = Promise.resolve();
  #isFollowing = false;
  #session;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  /**
   * Keep the session's standings up to date until closed, across reconnections and a move of the
   * ladder to another node.
   * @param {() => void} changed Called when `problem` may have changed.
   */
  async follow(changed) {
    this.#isFollowing = true;
    while (!this.isClosed) {
      if (!this.#session.hasLiveStandings) {
        await this.#watch();
        changed();
      }
      await sleep(RETRY_MS);
    }
  }

  close() {
    const session = this.#session;
    this.isClosed = true;
    if (!this.#isFollowing || !session.hasLiveStandings) return;
    session.hasLiveStandings = false;
    session.connection.send({ type: "watch_standings", watching: false });
  }

  /**
   * @param {number | null} season Null is the present one.
   * @returns {Promise<m.Standings>}
   */
  standings(season) {
    const fits = (/** @type {m.Standings} */ one) =>
      one.problem !== null || (season === null ? one.ended_at === null : one.season === season);
    return this.#ask({ type: "ask_standings", season }, "standings", fits);
  }

  /**
   * @param {string} name
   * @param {number | null} season
   * @param {number | null} before
   * @returns {Promise<m.History>}
   */
  history(name, season, before = null) {
    const fits = (/** @type {m.History} */ one) => one.asked === name;
    return this.#ask({ type: "ask_history", name, season, before }, "history", fits);
  }

  /**
   * @param {number | null} game Null is the featured one.
   * @returns {Promise<LadderGame>}
   */
  async game(game) {
    const fits = (/** @type {m.GameReplay} */ one) => one.asked === game;
    const answer = await this.#ask({ type: "ask_replay", game }, "replay", fits);
    const replay = await readReplay(answer.replay).catch(() => null);
    if (!replay || !answer.game) throw new Failure("failed", "The replay cannot be read.");
    return { record: answer.game, replay };
  }

  async #watch() {
    const fits = (/** @type {m.Standings} */ one) => one.ended_at === null;
    try {
      await this.#ask({ type: "watch_standings" }, "standings", fits);
      this.problem = "";
      this.#session.hasLiveStandings = !this.isClosed;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      this.problem = error.message;
    }
  }

  /**
   * @template {{problem: string | null}} Answer
   * @param {m.FromClient} request
   * @param {string} type The answer's.
   * @param {(answer: Answer) => boolean} fits Tells it from the late answer to an earlier request.
   * @returns {Promise<Answer>}
   */
  async #ask(request, type, fits) {
    const asked = this.#turn.then(() => this.#askPatiently(request, type, fits));
    this.#turn = asked.catch(() => {});
    const answer = await asked;
    if (answer.problem !== null) throw new Failure("failed", answer.problem);
    return answer;
  }

  /**
   * Someone who pages quickly waits for the server's rate limit, and is not refused.
   * @param {m.FromClient} request
   * @param {string} type
   * @param {(answer: any) => boolean} fits
   * @returns {Promise<any>}
   */
  async #askPatiently(request, type, fits) {
    const session = this.#session;
    while (!this.isClosed) {
      await session.connected();
      // An older server would close the connection on being asked.
      if (!session.has("ladder")) throw new Failure("not_allowed", "This server runs no ladder.");
      try {
        return await session.request(request, type, fits);
      } catch (error) {
        if (!(error instanceof Failure) || !WORTH_REPEATING.includes(error.code)) throw error;
      }
      await sleep(RETRY_MS);
    }
    throw new Failure("superseded", "");
  }
}

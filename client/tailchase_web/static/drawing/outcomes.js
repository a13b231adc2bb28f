// Deaths, and the endings of games and matches, in the same words as the terminal's.

/** @import * as m from "messages" */
/** @import { Board } from "../model/board.js" */
import { Cause, Ending, MAX_DRAWS } from "../model/protocol.js";

const ALONE = {
  [Cause.WALL]: "hit the wall",
  [Cause.LEFT]: "left the match",
  [Cause.STARVED]: "starved",
  [Cause.HAZARD]: "ran out of health in a hazard",
};

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/** Words the deaths and the outcome of one game, and calls the player in seat `you` "you". */
export class OutcomeText {
  #board;
  #names;
  #you;
  #late;

  /**
   * @param {Board} board
   * @param {string[]} names
   * @param {number | null} you
   * @param {number[]} late The seats that died with a turn that reached the server late.
   */
  constructor(board, names, you, late = []) {
    this.#late = late;
    this.#board = board;
    this.#names = names.map((name, seat) => (seat === you ? "you" : name));
    this.#you = you;
  }

  /**
   * A headline such as "You win the round".
   * @param {number | null} seat
   * @param {string} what
   */
  winner(seat, what) {
    if (seat === null) return "Draw";
    return seat === this.#you ? `You win${what}` : `${this.#names[seat]} wins${what}`;
  }

  /** @param {m.Outcome} outcome */
  headline({ ending, winner }, what = "") {
    if (this.#board.snakes.length > 1) return this.winner(winner, what);
    if (ending === Ending.FILLED) return "Board filled";
    return ending === Ending.STALLED ? "Stalled" : "Game over";
  }

  /**
   * Why the game ended as it did.
   * @param {m.Outcome} outcome
   * @param {m.Death[]} lastDeaths
   */
  cause({ ending, winner }, lastDeaths) {
    const { snakes, tick } = this.#board;
    if (snakes.length === 1) {
      const [{ body, score, death }] = snakes;
      const length = grouped(body.length);
      if (ending === Ending.FILLED) return `All ${length} cells in ${grouped(tick)} ticks.`;
      if (!death) return this.#sentence(0, `circled without eating, at length ${length}`);
      return `${this.death(death)} Food ${grouped(score)}, length ${length}.`;
    }
    const isOwn = (/** @type {m.Death} */ death) => death.seat === this.#you;
    const all = snakes.flatMap((snake) => snake.death ?? []);
    const own = all.find(isOwn);
    if (own && !lastDeaths.some(isOwn)) return this.death(own);
    if (ending === Ending.TARGET) {
      const target = `reached ${Math.max(...snakes.map((snake) => snake.score))} food`;
      return winner === null ? `Both ${target} together.` : this.#sentence(winner, target);
    }
    if (ending === Ending.TIME) {
      const longest = winner === null ? "the longest snakes were level" : "the longest wins";
      return `Time ran out, and ${longest}.`;
    }
    const deaths = lastDeaths.length ? lastDeaths : all;
    const told = [...deaths.filter(isOwn), ...deaths.filter((death) => !isOwn(death))].slice(0, 2);
    const causes = told.map((death) => this.#death(death));
    // Two snakes that met head-on share one sentence.
    return [...new Set(causes), ...told.flatMap((death) => this.#lateness(death))].join(" ");
  }

  /** @param {m.Death} death */
  death(death) {
    return [this.#death(death), ...this.#lateness(death)].join(" ");
  }

  /** @param {m.Death} death */
  #lateness({ seat }) {
    const whose = seat === this.#you ? "Your" : `${this.#names[seat]}'s`;
    return this.#late.includes(seat) ? [`${whose} turn reached the server late.`] : [];
  }

  /** @param {m.Death} death */
  #death({ seat, cause, by }) {
    if (cause in ALONE) return this.#sentence(seat, ALONE[cause]);
    if (cause === Cause.SELF || by === null) {
      return this.#sentence(seat, `ran into ${seat === this.#you ? "your" : "their"} own body`);
    }
    if (cause === Cause.BODY) return this.#sentence(seat, `ran into ${this.#names[by]}`);
    const { snakes } = this.#board;
    if (snakes[by].death && snakes[by].body.length === snakes[seat].body.length) {
      const leads = seat === this.#you || (by !== this.#you && seat < by);
      const [first, second] = leads ? [seat, by] : [by, seat];
      return this.#sentence(first, `and ${this.#names[second]} met head-on at equal length`);
    }
    return this.#sentence(seat, `met ${this.#names[by]} head-on and lost on length`);
  }

  /**
   * @param {number} seat
   * @param {string} rest
   */
  #sentence(seat, rest) {
    return `${seat === this.#you ? "You" : this.#names[seat]} ${rest}.`;
  }
}

/**
 * A finished match's headline, and why it ended unless its last round says that.
 * @param {m.SeatView[]} players
 * @param {m.RoomState} state
 * @param {OutcomeText} wording
 * @returns {[string, string | null]}
 */
export function matchResult(players, { champion, wins_needed }, wording) {
  let headline = wins_needed > 1 ? "The match is drawn" : "Draw";
  let level = false;
  if (champion !== null) {
    const rivals = players.filter((_, seat) => seat !== champion);
    const { wins } = players[champion];
    const tally = ` the match ${wins}-${Math.max(...rivals.map((seat) => seat.wins))}`;
    level = rivals.some((seat) => seat.wins === wins && !seat.left);
    headline = wording.winner(champion, wins_needed > 1 ? tally : "");
    // It was played to its end, whoever has left since.
    if (wins >= wins_needed) return [headline, null];
  }
  const stayed = players.filter((seat) => !seat.left);
  const people = stayed.some((seat) => seat.member !== null);
  if (people && stayed.length > 1 && stayed.every((seat) => seat.wins < wins_needed)) {
    if (level) return [headline, `${MAX_DRAWS} draws end it. Shares of them break the tie.`];
    return [headline, `A match ends after ${MAX_DRAWS} drawn rounds.`];
  }
  const gone = players.filter((seat) => seat.left).map((seat) => seat.name);
  return [headline, gone.length ? `${gone.join(", ")} left the match.` : null];
}

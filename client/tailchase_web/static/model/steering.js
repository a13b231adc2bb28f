// A player's turns that the server has not played yet, and where they will take the snake.
// docs/internals/prediction.md is the specification.

/** @import * as m from "messages" */
/** @import { Board } from "./board.js" */
import { isBattlesnake, opposite } from "./board.js";
import { Cause, MAX_QUEUED_TURNS } from "./protocol.js";

/**
 * @typedef {object} Projection
 * @property {number[]} body
 * @property {number | null} vacated The cell that the tail left last.
 * @property {number} facing The way that the head points, which is that of its next turn.
 * @property {number[]} eaten The food that it eats on the way.
 * @property {boolean} stopped Whether a wall or its own body is in the way.
 */

/** A late turn is named as the cause of a death this many ticks after it was played. */
const BLAME_TICKS = 3;
const CRASHES = [Cause.WALL, Cause.SELF, Cause.BODY, Cause.HEAD_ON];

/**
 * A copy of the server's queue for one seat, kept right by the moves that the server plays. A turn
 * that misses its tick is expected on the next, until it is played or given up.
 */
export class Steering {
  diedLate = false;
  /** @type {Array<{direction: number, tick: number, meant: number}>} */
  #waiting = [];
  /** @type {number | null} */
  #playedLate = null;
  #seat;

  /** @param {number} seat */
  constructor(seat) {
    this.#seat = seat;
  }

  /**
   * Queue a turn for `tick` or the first free tick after it, and return which. Null means that the
   * server would drop it.
   * @param {Board} board
   * @param {number} direction
   * @param {number} tick
   */
  press(board, direction, tick) {
    const { body, heading } = board.snakes[this.#seat];
    const last = this.#waiting.at(-1);
    const wanted = Math.max(tick, board.tick + 1);
    const meant = Math.max(wanted, last ? last.tick + 1 : 0);
    const reverses = last
      ? body.length > 1 && direction === opposite(last.direction)
      : board.isReversal(this.#seat, direction);
    const repeats = direction === (last?.direction ?? heading);
    if (repeats || reverses || meant - wanted >= MAX_QUEUED_TURNS) return null;
    this.#waiting.push({ direction, tick: meant, meant });
    return meant;
  }

  /**
   * During the countdown, each key replaces the one before.
   * @param {Board} board
   * @param {number} direction
   */
  aim(board, direction) {
    if (board.isReversal(this.#seat, direction)) return;
    this.#waiting = [];
    this.press(board, direction, board.tick + 1);
  }

  /**
   * Note a diff that the board has just applied.
   * @param {Board} board
   * @param {m.Diff} diff
   * @param {number} patience Turns are given up once the first is this many ticks late.
   */
  confirm(board, diff, patience) {
    const death = diff.deaths.find(({ seat }) => seat === this.#seat);
    if (death) {
      this.diedLate = CRASHES.includes(death.cause) && this.#wasLate(board, death);
      this.#waiting = [];
    }
    const [next] = this.#waiting;
    if (!next) return;
    if (diff.moves[this.#seat] === next.direction) {
      this.#playedLate = board.tick > next.meant ? board.tick : null;
      this.#waiting.shift();
    } else if (board.tick - next.meant >= patience) {
      this.#waiting = [];
    }
    for (const [place, turn] of this.#waiting.entries()) {
      turn.tick = Math.max(turn.tick, board.tick + 1 + place);
    }
  }

  /**
   * A snapshot does not say which turns were played, so those that were due are dropped.
   * @param {Board} board
   */
  skipTo(board) {
    this.#waiting = this.#waiting.filter(({ meant }) => meant > board.tick);
  }

  /**
   * Move a copy of the snake on to `tick`, as if nobody were in its way.
   * @param {Board} board
   * @param {number} tick
   * @returns {Projection}
   */
  project(board, tick) {
    const snake = board.snakes[this.#seat];
    const { rules } = board.settings;
    const [body, turns] = [[...snake.body], [...this.#waiting]];
    /** @type {number[]} */
    const eaten = [];
    let { heading, vacated } = snake;
    for (let played = board.tick + 1; played <= tick; played++) {
      const turn = turns[0]?.tick <= played ? turns.shift() : undefined;
      const reverses = turn?.direction === opposite(heading) && new Set(body).size > 1;
      if (turn && !reverses) heading = turn.direction;
      const head = board.step(body[0], heading);
      // The last segment moves out of the way in time.
      if (head === null || body.slice(0, -1).includes(head)) {
        return { body, vacated, facing: heading, eaten, stopped: true };
      }
      const eats = board.food.has(head) && !eaten.includes(head);
      if (eats) eaten.push(head);
      body.unshift(head);
      vacated = moveTail(body, eats, rules);
    }
    return { body, vacated, facing: turns[0]?.direction ?? heading, eaten, stopped: false };
  }

  /**
   * @param {Board} board
   * @param {m.Death} death
   */
  #wasLate(board, death) {
    const [next] = this.#waiting;
    if (next && next.meant <= board.tick) {
      // A fatal move is not in the diff, but the cell shows whether it was this turn.
      const aimed = board.step(board.snakes[this.#seat].body[0], next.direction);
      return next.meant < board.tick || death.cell !== aimed;
    }
    return this.#playedLate !== null && board.tick - this.#playedLate <= BLAME_TICKS;
  }
}

/**
 * Finish a move as the rules would, and return the cell that the tail left.
 * @param {number[]} body It has its new head.
 * @param {boolean} eats
 * @param {string} rules
 */
function moveTail(body, eats, rules) {
  if (!isBattlesnake(rules)) return eats ? null : (body.pop() ?? null);
  const vacated = body.pop() ?? null;
  const tail = body[body.length - 1];
  if (eats || (rules === "battlesnake-constrictor" && tail !== body.at(-2))) body.push(tail);
  return vacated;
}

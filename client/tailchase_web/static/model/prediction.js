// What to draw and what to send, so that a turn lands where the player saw the head.
// docs/internals/prediction.md is the specification. Times are whole milliseconds.

/** @import * as m from "messages" */
/** @import { Board, Snake } from "./board.js" */
/** @import { Latency } from "./tick-clock.js" */
import { MAX_QUEUED_TURNS } from "./protocol.js";
import { Steering } from "./steering.js";
import { TickClock, ticksIn } from "./tick-clock.js";

/**
 * `facing` is where its eyes point, which shows a turn before it is made. `progress`, from 0 to
 * 1, is how far it has slid into its last move.
 * @typedef {Snake & {facing: number, progress: number, fed: boolean}} ShownSnake
 */
/**
 * @typedef {object} Frame
 * @property {number} tick The tick at which the player's snakes are drawn.
 * @property {Board} board A confirmed board, for the rivals and all else.
 * @property {m.Diff | null} diff The last one that `board` applied.
 * @property {ShownSnake[]} snakes
 * @property {number[]} food
 */

/** A hidden page asks for no frames. */
const MAX_HELD = 128;

/** A copy of the confirmed board that applies the same diffs, but only when asked. */
class Playout {
  /** @type {m.Diff[]} */
  #held = [];

  /**
   * @param {Board} board
   * @param {m.Diff | null} diff The last that it applied.
   */
  constructor(board, diff) {
    this.board = board.copy();
    this.diff = diff;
  }

  /** @param {m.Diff} diff */
  add(diff) {
    if (this.#held.push(diff) > MAX_HELD) this.playTo(this.board.tick + 1);
  }

  /** @param {number} tick It goes as near as the diffs allow, and never back. */
  playTo(tick) {
    for (const diff of this.#held.splice(0, Math.max(0, tick - this.board.tick))) {
      this.board.apply(diff);
      this.diff = diff;
    }
  }
}

/**
 * Follows one round, and turns keys into stamped turns and times into frames. It never changes the
 * confirmed board. Unless it is enabled and the server is far away, it draws that board as it is.
 */
export class Predictor {
  /** @type {Map<number, Steering>} By seat. */
  #steering = new Map();
  /** @type {TickClock | null} */
  #clock = null;
  /** @type {Playout | null} */
  #playout = null;
  /** @type {m.Diff | null} */
  #lastDiff = null;
  #arrivedAt = 0;
  /** @type {Map<number, string>} Each seat's last unstamped key, and the tick it was pressed on. */
  #lastKeys = new Map();
  #phase = "preparing";
  #speed = 1;
  /** The tick on screen, since when it has been, and the one that was there before. */
  #shown;
  #board;
  #latency;
  #enabled;

  /**
   * Call `setState` next.
   * @param {Board} board
   * @param {Latency} latency
   * @param {boolean} enabled
   */
  constructor(board, latency, enabled) {
    this.#board = board;
    this.#latency = latency;
    this.#enabled = enabled;
    this.#shown = { tick: board.tick, since: 0, before: board.tick };
  }

  /** The seats whose death came with a turn that reached the server late. */
  get diedLate() {
    const seats = [...this.#steering.keys()];
    return seats.filter((seat) => this.#enabled && this.#steering.get(seat)?.diedLate);
  }

  /**
   * @param {number} now
   * @param {m.RoomState} state
   * @param {number[]} own The player's seats.
   * @param {number} wait The time left in the countdown.
   */
  setState(now, { phase, speed, paused }, own, wait) {
    this.#steering = new Map(
      own.map((seat) => [seat, this.#steering.get(seat) ?? new Steering(seat)]),
    );
    this.#phase = phase;
    this.#speed = speed;
    if (paused || !this.#takesKeys) {
      this.#clock = null;
    } else if (this.#clock?.speed !== speed) {
      const due = phase === "countdown" ? now + wait : now;
      this.#clock = new TickClock(speed, this.#board.tick, due, this.#roundTrip);
    }
  }

  /**
   * Take a later snapshot of the same round. Call `setState` next.
   * @param {Board} board
   */
  skipTo(board) {
    this.#board = board;
    this.#clock = this.#playout = this.#lastDiff = null;
    for (const steering of this.#steering.values()) steering.skipTo(board);
  }

  /**
   * Note a diff that the confirmed board has just applied.
   * @param {number} now
   * @param {m.Diff} diff
   */
  confirm(now, diff) {
    this.#lastDiff = diff;
    this.#arrivedAt = now;
    const patience = ticksIn(2 * this.#latency.roundTrip, this.#speed) + MAX_QUEUED_TURNS + 1;
    for (const steering of this.#steering.values()) steering.confirm(this.#board, diff, patience);
    this.#clock?.observe(this.#board.tick, now, this.#roundTrip);
    this.#playout?.add(diff);
  }

  /**
   * The turn to send for a key, if it needs one. The key belongs to the frame that was on screen
   * when it was pressed, even if another has been drawn since.
   * @param {number} at
   * @param {number} seat
   * @param {number} direction
   * @returns {m.Turn | null}
   */
  press(at, seat, direction) {
    const [board, steering] = [this.#board, this.#steering.get(seat)];
    if (!steering || !this.#takesKeys) return null;
    if (this.isCountingDown(at)) {
      steering.aim(board, direction);
      return { direction };
    }
    if (this.#pacer) {
      const seen = at >= this.#shown.since ? this.#shown.tick : this.#shown.before;
      const tick = steering.press(board, direction, seen + 1);
      return tick === null ? null : { direction, tick };
    }
    // Without a stamp, only the server knows which keys it drops. A held key goes once a tick.
    const key = `${direction} ${board.tick}`;
    if (this.#lastKeys.get(seat) === key) return null;
    this.#lastKeys.set(seat, key);
    steering.press(board, direction, board.tick + 1);
    return { direction };
  }

  /**
   * A player's countdown ends early by the time that their keys take to arrive.
   * @param {number} now
   */
  isCountingDown(now) {
    return this.#phase === "countdown" && (this.#pacer?.tickAt(now) ?? -1) < 0;
  }

  /**
   * What to draw now. The caller must draw it, since keys are read against it.
   * @param {number} now
   * @returns {Frame}
   */
  frame(now) {
    const [confirmed, clock] = [this.#board, this.#pacer];
    const { tick, board, diff } = this.#choose(now);
    if (tick !== this.#shown.tick) this.#shown = { tick, since: now, before: this.#shown.tick };
    const progressOn = (/** @type {number} */ shown) => {
      const elapsed = now - (clock ? clock.timeOf(shown) : this.#arrivedAt);
      return Math.max(0, Math.min(1, (elapsed * this.#speed) / 1000));
    };
    const food = new Set(confirmed.food.keys());
    const snakes = board.snakes.map((snake, seat) => {
      const scored = diff?.scored.includes(seat) ?? false;
      const steering = this.#steering.get(seat);
      if (!steering || confirmed.snakes[seat].death) {
        const moved = (diff?.moves[seat] ?? null) !== null;
        const progress = moved ? progressOn(board.tick + (clock?.behind ?? 0)) : 1;
        return { ...snake, facing: snake.heading, progress, fed: scored };
      }
      const { body, vacated, facing, eaten, stopped } = steering.project(confirmed, tick);
      for (const cell of eaten) food.delete(cell);
      const moved = tick > confirmed.tick ? !stopped : this.#lastDiff !== null;
      const fed = eaten.includes(body[0]) || (scored && !clock);
      return { ...snake, body, vacated, facing, progress: moved ? progressOn(tick) : 1, fed };
    });
    return { tick, board, diff, snakes, food: [...food] };
  }

  /**
   * The tick at which to draw the player's snakes, and the board for everything else.
   * @param {number} now
   */
  #choose(now) {
    const [confirmed, clock] = [this.#board, this.#pacer];
    if (!clock) {
      this.#playout = null;
      return { tick: confirmed.tick, board: confirmed, diff: this.#lastDiff };
    }
    const playing = this.#steering.size > 0;
    const due = Math.max(clock.tickAt(now), playing ? this.#shown.tick : 0);
    const tick = Math.min(due, Math.max(confirmed.tick + clock.reach, this.#shown.tick));
    this.#playout ??= new Playout(confirmed, this.#lastDiff);
    const playout = this.#playout;
    playout.playTo(tick - clock.behind);
    // A player's own death is not held back, as their snake can no longer be drawn ahead.
    for (const seat of this.#steering.keys()) {
      const unseen = confirmed.snakes[seat].death && !playout.board.snakes[seat].death;
      if (unseen) playout.playTo(confirmed.tick);
    }
    const { board, diff } = playout;
    return { tick: playing ? Math.max(tick, confirmed.tick) : board.tick, board, diff };
  }

  /** The clock, if frames follow it. */
  get #pacer() {
    return this.#enabled && this.#latency.isFar && !this.#board.outcome ? this.#clock : null;
  }

  get #takesKeys() {
    return this.#phase === "countdown" || this.#phase === "playing";
  }

  get #roundTrip() {
    return this.#steering.size ? this.#latency.roundTrip : null;
  }
}

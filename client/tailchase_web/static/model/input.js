// What keys and swipes mean, as directions on the screen.

import { Direction } from "./protocol.js";

const { UP, RIGHT, DOWN, LEFT } = Direction;

// Keys are named by their place, so WASD is the same four keys on any layout and in any script.
/** @type {Record<string, number | undefined>} */
const ARROWS = { ArrowUp: UP, ArrowRight: RIGHT, ArrowDown: DOWN, ArrowLeft: LEFT };
/** @type {Record<string, number | undefined>} */
const WASD = { KeyW: UP, KeyD: RIGHT, KeyS: DOWN, KeyA: LEFT };
/** @type {Record<string, number | undefined>} */
const VI = { KeyK: UP, KeyL: RIGHT, KeyJ: DOWN, KeyH: LEFT };

const SWIPE_PIXELS = 18;
/** How much further a finger must go along one axis than the other, to change its direction. */
const SWIPE_BIAS = 1.5;

/**
 * Who a key steers, and which way. A second player takes WASD.
 * @param {string} code
 * @param {number} players
 */
export function steeringKey(code, players) {
  const direction = ARROWS[code] ?? WASD[code] ?? (players > 1 ? undefined : VI[code]);
  if (direction === undefined) return null;
  return { player: players > 1 && code in WASD ? 1 : 0, direction };
}

/** One finger's stroke. Each bend in it is a turn, so a U-turn needs no lifting of the finger. */
export class Swipe {
  #from;
  /** @type {number | null} */
  #direction = null;

  /**
   * @param {number} x
   * @param {number} y
   */
  constructor(x, y) {
    this.#from = { x, y };
  }

  /**
   * The finger's new direction, or null if it has none yet.
   * @param {number} x
   * @param {number} y
   */
  moveTo(x, y) {
    const [dx, dy] = [x - this.#from.x, y - this.#from.y];
    const [short, long] = [Math.abs(dx), Math.abs(dy)].sort((a, b) => a - b);
    const direction = long === Math.abs(dx) ? (dx > 0 ? RIGHT : LEFT) : dy > 0 ? DOWN : UP;
    if (direction === this.#direction) {
      // A bend is measured from where it starts, however long the stroke before it.
      if (long >= SWIPE_PIXELS / 3) this.#from = { x, y };
      return null;
    }
    if (long < SWIPE_PIXELS || (this.#direction !== null && long < SWIPE_BIAS * short)) return null;
    this.#from = { x, y };
    this.#direction = direction;
    return direction;
  }
}

// The state of a game, as docs/internals/protocol.md says to follow it.

/** @import * as m from "messages" */

/**
 * `vacated` is the cell that the tail left on the last tick, from which it is drawn sliding.
 * @typedef {m.SnakeState & {vacated: number | null}} Snake
 */

/** Each direction's change of x and y. */
export const STEPS = [
  [0, -1],
  [1, 0],
  [0, 1],
  [-1, 0],
];

/** @param {number} direction */
export const opposite = (direction) => (direction + 2) % 4;

/** @param {string} rules */
export const isBattlesnake = (rules) => rules.startsWith("battlesnake");

/** A game's position, which diffs advance. It knows no rules, and only `apply` changes it. */
export class Board {
  /** @param {m.Snapshot} snapshot */
  constructor({ settings, snakes, food, tick, hazards, outcome }) {
    this.settings = settings;
    this.walls = new Set(settings.walls);
    /** @type {Snake[]} */
    this.snakes = snakes.map((snake) => ({ ...snake, body: [...snake.body], vacated: null }));
    /** Each food's cell, and the tick it appeared on. */
    this.food = new Map(food);
    this.tick = tick;
    this.hazards = hazards;
    this.outcome = outcome;
  }

  copy() {
    const copy = new Board({ ...this, food: [...this.food] });
    for (const [seat, snake] of this.snakes.entries()) copy.snakes[seat].vacated = snake.vacated;
    return copy;
  }

  /**
   * The neighbouring cell, or null if that is a wall or beyond the edge.
   * @param {number} cell
   * @param {number} direction
   */
  step(cell, direction) {
    const { width, height, wrap } = this.settings;
    const x = (cell % width) + STEPS[direction][0];
    const y = Math.floor(cell / width) + STEPS[direction][1];
    if (!wrap && (x < 0 || x >= width || y < 0 || y >= height)) return null;
    const next = ((y + height) % height) * width + ((x + width) % width);
    return this.walls.has(next) ? null : next;
  }

  /**
   * Whether the move turns a snake back on itself. A starting body may bend at the neck.
   * @param {number} seat
   * @param {number} move
   */
  isReversal(seat, move) {
    const { body, heading } = this.snakes[seat];
    if (body.length === 1 || body[0] === body[1]) return false;
    return move === opposite(heading) || this.step(body[0], move) === body[1];
  }

  /**
   * Advance one tick. Throws a RangeError if the diff belongs to another board.
   * @param {m.Diff} diff
   */
  apply(diff) {
    if (diff.moves.length !== this.snakes.length) throw new RangeError("Wrong number of moves.");
    this.tick += 1;
    this.snakes.forEach((snake, seat) => {
      snake.vacated = null;
      snake.health = diff.health[seat] ?? snake.health;
      if (diff.scored.includes(seat)) snake.score += 1;
      const move = diff.moves[seat];
      if (move === null) return;
      const head = this.step(snake.body[0], move);
      if (head === null) throw new RangeError("A move goes through a wall.");
      snake.heading = move;
      snake.body.unshift(head);
      if (!diff.grown.includes(seat)) snake.vacated = snake.body.pop() ?? null;
      if (diff.stacked.includes(seat)) snake.body.push(snake.body[snake.body.length - 1]);
    });
    for (const death of diff.deaths) this.snakes[death.seat].death = death;
    for (const cell of diff.food_gone) this.food.delete(cell);
    for (const cell of diff.food_new) this.food.set(cell, this.tick);
    this.hazards = diff.hazards ?? this.hazards;
    this.outcome = diff.outcome;
  }

  checksum() {
    const living = this.snakes.filter((snake) => snake.death === null);
    return crc32([
      this.tick,
      ...living.flatMap(({ score, health, body }) => [score, health ?? 0, body.length, ...body]),
      ...[...this.food.keys()].sort((a, b) => a - b),
    ]);
  }
}

/**
 * The CRC-32 of these numbers, each as 8 bytes, little-endian. All of them fit in the first 4.
 * @param {number[]} numbers
 */
function crc32(numbers) {
  let crc = ~0;
  for (const number of numbers) {
    crc ^= number;
    for (let bit = 0; bit < 64; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0xedb88320 : 0);
  }
  return ~crc >>> 0;
}

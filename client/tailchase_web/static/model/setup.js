// The choices that make a room, and the options that they stand for.

/** @import * as m from "messages" */
import { mapWalls } from "./maps.js";
import { MAP_SUMMARIES, MAX_SIDE, MIN_MAP_SIDE, RULES, WATCHING_SPEED } from "./protocol.js";
import { complete } from "./structs.js";

/**
 * @typedef {object} Setup
 * @property {string} rules
 * @property {string} size Such as "38x18".
 * @property {string} map A built-in map, `OPEN` or `CUSTOM`.
 * @property {boolean} wrap
 * @property {number | null} food Null is one for every two snakes.
 * @property {number} speed
 * @property {number} rounds
 * @property {number} people
 * @property {number} bots
 * @property {string} bot
 * @property {boolean} fill Whether `bot` takes the seats left empty.
 * @property {boolean} winnerStays
 * @property {boolean} private
 * @property {number} seats How many of the seats the creator takes.
 */

export const OPEN = "open";
/** The walls of a room that was made from a map file. */
export const CUSTOM = "custom";

const FIT_CELL_PIXELS = 24;

/** @param {number} snakes */
const usualFood = (snakes) => Math.max(1, Math.ceil(snakes / 2));

/**
 * @param {Partial<Omit<m.RoomOptions, "settings">> & {settings?: Partial<m.GameSettings>}} given
 * @returns {m.RoomOptions}
 */
export const roomOptions = (given) => complete("RoomOptions", given);

/** @param {{width: number, height: number}} board */
export const sizeName = ({ width, height }) => `${width}x${height}`;

/**
 * The size of board that fills so many pixels, lying on its long side.
 * @param {number[]} pixels
 */
export function fittingSize(pixels) {
  const [height, width] = pixels
    .map((side) => Math.min(MAX_SIDE, Math.max(MIN_MAP_SIDE, Math.floor(side / FIT_CELL_PIXELS))))
    .sort((a, b) => a - b);
  return sizeName({ width, height });
}

/**
 * @param {string[]} bots
 * @param {Partial<m.GameSettings>} [settings]
 */
export function botMatch(bots, settings) {
  const speed = bots.length > 1 ? WATCHING_SPEED.rivals : WATCHING_SPEED.alone;
  return roomOptions({ settings, people: 0, bots, speed, private: true });
}

/**
 * @param {m.RoomOptions} options
 * @returns {Setup}
 */
export function setupOf(options) {
  const { rules, width, height, wrap, walls, food } = options.settings;
  const isDrawn = (/** @type {string} */ map) => `${mapWalls(map, width, height)}` === `${walls}`;
  return {
    rules,
    size: sizeName(options.settings),
    map: walls.length ? (Object.keys(MAP_SUMMARIES).find(isDrawn) ?? CUSTOM) : OPEN,
    wrap,
    food: food === usualFood(options.people + options.bots.length) ? null : food,
    speed: options.speed,
    rounds: options.rounds,
    people: options.people,
    bots: options.bots.length,
    bot: options.bots[0] ?? options.substitute ?? "normal",
    fill: options.substitute !== null,
    winnerStays: options.winner_stays,
    private: options.private,
    seats: 1,
  };
}

/**
 * Why the map does not go with the size, if it does not. The server checks all the rest.
 * @param {Setup} setup
 * @param {m.RoomOptions} base
 */
export function mapProblem({ map, size }, base) {
  const own = sizeName(base.settings);
  if (map === CUSTOM && size !== own)
    return `This room's map is ${own}. Choose that, or another map.`;
  const small = map in MAP_SUMMARIES && size.split("x").some((side) => Number(side) < MIN_MAP_SIDE);
  return small ? `A map needs a board of at least ${MIN_MAP_SIDE}x${MIN_MAP_SIDE}.` : null;
}

/**
 * @param {Setup} setup
 * @param {m.RoomOptions} base Gives whatever a setup has no choice for.
 * @returns {m.RoomOptions}
 */
export function optionsOf(setup, base) {
  const { rules, map, people, bots, bot } = setup;
  const [width, height] = setup.size.split("x").map(Number);
  const drawn = map in MAP_SUMMARIES ? mapWalls(map, width, height) : [];
  const walls = map === CUSTOM ? base.settings.walls : drawn;
  const food = RULES[rules].ignores.includes("food") ? 1 : (setup.food ?? usualFood(people + bots));
  const wrap = setup.wrap || RULES[rules].wraps;
  const sameBots = bots === base.bots.length && bot === base.bots[0];
  return {
    settings: { ...base.settings, rules, width, height, wrap, walls, food },
    people,
    bots: sameBots ? base.bots : Array(bots).fill(bot),
    substitute: setup.fill && people > 1 ? bot : null,
    speed: setup.speed,
    rounds: setup.rounds,
    // A seed can have more digits than a JavaScript number keeps.
    seed: null,
    private: setup.private,
    speed_up: base.speed_up && people === 1 && bots === 0,
    winner_stays: setup.winnerStays && people > 0 && people + bots > 1,
  };
}

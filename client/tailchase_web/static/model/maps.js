// The built-in maps of game/maps.py. A test compares their walls with Python's at many sizes.

/**
 * A cell's place along one side of the board: from its start, its nearer edge and its middle.
 * @typedef {{at: number, side: number, edge: number, middle: number}} Axis
 * @typedef {(x: Axis, y: Axis) => boolean} IsWall
 */

const { floor, max, min } = Math;

/**
 * Rounds halves to the even number, as Python does.
 * @param {number} value
 */
const round = (value) => (value % 1 === 0.5 ? 2 * Math.round(value / 2) : Math.round(value));

/** @param {number} length */
export const range = (length) => Array.from({ length }, (_, index) => index);

/**
 * Whether the cell lies in one of `count` bands with equal gaps around them.
 * @param {Axis} axis
 * @param {number} count
 * @param {number} thickness
 */
function spaced(axis, count, thickness) {
  const gap = (axis.side - count * thickness) / (count + 1);
  const starts = range(floor((count + 1) / 2)).map((band) => round(gap + band * (gap + thickness)));
  return starts.some((start) => start <= axis.edge && axis.edge < start + thickness);
}

/**
 * One part in `parts` of the side, and at least two cells.
 * @param {Axis} axis
 * @param {number} parts
 */
const share = (axis, parts) => max(2, floor(axis.side / parts));

/** @type {(isWall: IsWall) => IsWall} */
const bothWays = (isWall) => (x, y) => isWall(x, y) || isWall(y, x);

/** @type {Record<string, IsWall>} */
const DESIGNS = {
  pillars: (x, y) => [x, y].every((axis) => spaced(axis, max(2, floor((axis.side - 3) / 5)), 2)),
  cross: bothWays((x, y) => y.middle === 0 && min(x.edge, x.middle) >= share(x, 7)),
  rooms: bothWays((x, y) => y.middle === 0 && !spaced(x, 2, share(x, 7))),
  fort(x, y) {
    const gate = [x, y].some((axis) => axis.middle < share(axis, 12));
    return min(x.edge, y.edge) === min(share(x, 5), share(y, 5)) && !gate;
  },
  lanes: (x, y) =>
    spaced(y, floor((y.side - 2) / 8) * 2, 1) && min(x.edge, x.middle) >= share(x, 12),
  slalom(x, y) {
    const pairs = max(1, floor(x.side / 16));
    const columns = range(pairs).map((n) => round(((n + 1) * (x.side + 1)) / (2 * pairs + 1)) - 1);
    const fence = columns.indexOf(x.edge);
    const fromTop = (fence % 2 === 0) === (x.at === x.edge);
    return fence >= 0 && (fromTop ? y.at : y.side - 1 - y.at) < floor((3 * y.side) / 5);
  },
  island: (x, y) => min(x.edge + y.edge, x.middle + y.middle) < floor(min(x.side, y.side) / 4),
  portals: (x, y) =>
    min(x.edge, y.edge) === 0 && [x, y].every((axis) => axis.middle >= share(axis, 8)),
};

/**
 * @param {number} at
 * @param {number} side
 * @returns {Axis}
 */
function axis(at, side) {
  const edge = min(at, side - 1 - at);
  return { at, side, edge, middle: floor((side - 1) / 2) - edge };
}

/**
 * The cells that are walls on a board of this size.
 * @param {string} name
 * @param {number} width
 * @param {number} height
 */
export function mapWalls(name, width, height) {
  return range(width * height).filter((cell) =>
    DESIGNS[name](axis(cell % width, width), axis(floor(cell / width), height)),
  );
}

// Where a board lies on a canvas.

/** @import * as m from "messages" */

/** @typedef {[x: number, y: number]} Point A place on the screen, in cells. */

/** A board is turned only if that makes its cells this much larger. */
const WORTH_TURNING = 1.15;

/**
 * Fits a board to a space with square cells of whole pixels, and may give it a quarter turn
 * clockwise, so that a wide board uses an upright screen.
 */
export class Viewport {
  #settings;

  /**
   * @param {m.GameSettings} settings
   * @param {number} width The space, in device pixels.
   * @param {number} height
   * @param {boolean} mayTurn
   */
  constructor(settings, width, height, mayTurn) {
    const lying = Math.min(width / settings.width, height / settings.height);
    const upright = Math.min(width / settings.height, height / settings.width);
    this.#settings = settings;
    this.turned = mayTurn && upright > lying * WORTH_TURNING;
    this.columns = this.turned ? settings.height : settings.width;
    this.rows = this.turned ? settings.width : settings.height;
    this.cellPixels = Math.max(1, Math.floor(this.turned ? upright : lying));
  }

  /**
   * @param {number} cell
   * @returns {Point}
   */
  centre(cell) {
    const { width, height } = this.#settings;
    const [x, y] = [(cell % width) + 0.5, Math.floor(cell / width) + 0.5];
    return this.turned ? [height - y, x] : [x, y];
  }

  /**
   * The short way from one point to a nearby one, which may cross an edge that wraps.
   * @param {Point} from
   * @param {Point} to
   * @returns {Point}
   */
  offset(from, to) {
    const [dx, dy] = [to[0] - from[0], to[1] - from[1]];
    const { columns, rows } = this;
    return [dx - columns * Math.round(dx / columns), dy - rows * Math.round(dy / rows)];
  }

  /** @param {number} direction On the board. */
  toScreen(direction) {
    return (direction + (this.turned ? 1 : 0)) % 4;
  }

  /** @param {number} direction On the screen. */
  toBoard(direction) {
    return (direction + (this.turned ? 3 : 0)) % 4;
  }
}

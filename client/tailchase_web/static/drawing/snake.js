// One snake, part of the way through a move.

/** @import { ShownSnake } from "../model/prediction.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Point } from "./viewport.js" */
import { EMBLEMS } from "./pen.js";

/** @typedef {ShownSnake & {colour: number, own: boolean}} Figure */

const WIDTH = 0.74;
const TIP_WIDTH = 0.4;
const TAPER_CELLS = 4;
const TAPER_STEPS = 24;
const OUTLINE = 0.18;
/** Emblems stop after this many cells, which keeps a snake of thousands quick to draw. */
const MARKED_CELLS = 160;
const EMBLEM_PATHS = EMBLEMS.map((path) => new Path2D(path));

/** The line through a snake's middle. Places on it are in cells, from the middle of its head's. */
class Spine {
  #points;
  #view;

  /**
   * @param {Pen["view"]} view
   * @param {Figure} figure
   */
  constructor(view, { body, vacated, progress }) {
    const cells = vacated === null ? body : [...body, vacated];
    this.#view = view;
    this.#points = cells.map((cell) => view.centre(cell));
    this.tail = Math.min(body.length - progress, cells.length - 1);
    this.head = Math.min(1 - progress, this.tail);
  }

  /**
   * @param {number} place
   * @returns {Point}
   */
  point(place) {
    const nearest = Math.round(place);
    const from = this.#points[nearest];
    const [dx, dy] = this.#view.offset(
      from,
      this.#points[nearest + Math.sign(place - nearest)] ?? from,
    );
    const part = Math.abs(place - nearest);
    return [from[0] + dx * part, from[1] + dy * part];
  }

  /**
   * @param {number} from
   * @param {number} to
   */
  between(from, to) {
    const corners = this.#points.slice(Math.ceil(from), Math.floor(to) + 1);
    return [this.point(from), ...corners, this.point(to)];
  }
}

/**
 * @param {Pen} pen
 * @param {Figure} figure
 */
export const headPoint = (pen, figure) => {
  const spine = new Spine(pen.view, { ...figure, body: figure.body.slice(0, 2) });
  return spine.point(spine.head);
};

/**
 * A living snake of one's own has an outline. A dead one is pale, and no longer in the way.
 * @param {Pen} pen
 * @param {Figure} figure
 * @param {boolean} faded
 */
export function drawSnake(pen, figure, faded) {
  const spine = new Spine(pen.view, figure);
  const head = spine.point(spine.head);
  const colour = `snake-${figure.colour}`;
  if (faded) return pen.ink(colour, 0.2).line(spine.between(spine.head, spine.tail), WIDTH / 2);
  if (figure.own) drawBody(pen.ink("text"), spine, OUTLINE);
  drawBody(pen.ink(colour), spine, 0);
  pen.ink("board", 0.55);
  for (let place = spine.head + 1; place < Math.min(spine.tail - 0.5, MARKED_CELLS); place += 2) {
    pen.at(spine.point(place), { scale: 0.034 }, () =>
      pen.context.fill(EMBLEM_PATHS[figure.colour]),
    );
  }
  const angle = (pen.view.toScreen(figure.facing) * Math.PI) / 2;
  pen.at(head, { angle }, () => drawFace(pen, figure));
}

/**
 * @param {Pen} pen
 * @param {Spine} spine
 * @param {number} extra Added to the width.
 */
function drawBody(pen, spine, extra) {
  const taper = Math.min(TAPER_CELLS, spine.tail - spine.head);
  const start = spine.tail - taper;
  pen.line(spine.between(spine.head, start), WIDTH + extra);
  for (let step = 0; step < TAPER_STEPS; step++) {
    const [from, to] = [step, step + 1].map((at) => start + (taper * at) / TAPER_STEPS);
    const width = WIDTH - (WIDTH - TIP_WIDTH) * (step / TAPER_STEPS) ** 2;
    pen.line(spine.between(from, to), width + extra);
  }
  pen.disc(spine.point(spine.head), 0.46 + extra / 2);
}

/**
 * Drawn about the origin, looking up.
 * @param {Pen} pen
 * @param {Figure} figure
 */
function drawFace(pen, { death }) {
  for (const x of [-0.2, 0.2]) {
    pen.ink("eye").disc([x, -0.1], 0.18);
    if (death) pen.ink("pupil").cross([x, -0.1], 0.08, 0.06);
    else pen.ink("pupil").disc([x, -0.16], 0.1);
  }
}

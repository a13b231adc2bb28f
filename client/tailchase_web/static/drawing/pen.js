// The shapes that a board is drawn with.

/** @import { Point, Viewport } from "./viewport.js" */

/** @typedef {(name: string) => string} Palette Gives a colour that style.css names. */

/** Each seat's colour has a shape too, so that none is known by colour alone. SVG, from -5 to 5. */
export const EMBLEMS = [
  "M0-4.5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9",
  "M0-5L5 4H-5Z",
  "M-4-4H4V4H-4Z",
  "M0-5L5 0L0 5L-5 0Z",
  "M-1.6-5H1.6V-1.6H5V1.6H1.6V5H-1.6V1.6H-5V-1.6H-1.6Z",
  "M0-5L1.5-1.5L5-1.3L2.3 1.2L3.2 5L0 2.8L-3.2 5L-2.3 1.2L-5-1.3L-1.5-1.5Z",
  "M-5-4H5V-1H-5ZM-5 1H5V4H-5Z",
  "M-4.5-4.5H4.5L-4.5 4.5H4.5Z",
];

/** Text is laid out at this size and scaled, since browsers round tiny font sizes. */
const FONT_PIXELS = 20;

/** Draws on a canvas in units of one cell, with colours by name. */
export class Pen {
  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Viewport} view
   * @param {Palette} palette
   */
  constructor(context, view, palette) {
    this.context = context;
    this.view = view;
    this.palette = palette;
    context.setTransform(view.cellPixels, 0, 0, view.cellPixels, 0, 0);
    context.lineCap = context.lineJoin = "round";
    context.font = `800 ${FONT_PIXELS}px ${palette("font")}`;
    context.textAlign = "center";
    context.textBaseline = "middle";
  }

  /** Choose the colour for what is drawn next. */
  ink(/** @type {string} */ name, opacity = 1) {
    this.context.fillStyle = this.context.strokeStyle = this.palette(name);
    this.context.globalAlpha = opacity;
    return this;
  }

  disc(/** @type {Point} */ [x, y], /** @type {number} */ radius) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.fill();
  }

  ring(/** @type {Point} */ [x, y], /** @type {number} */ radius, width = 0.1) {
    this.context.beginPath();
    this.context.arc(x, y, radius, 0, 2 * Math.PI);
    this.context.lineWidth = width;
    this.context.stroke();
  }

  /** Fill a square in the middle of each of these cells. */
  squares(/** @type {Iterable<number>} */ cells, side = 1) {
    for (const cell of cells) {
      const [x, y] = this.view.centre(cell);
      this.context.fillRect(x - side / 2, y - side / 2, side, side);
    }
  }

  /** Join the points. Where an edge wraps, the line leaves by one side and enters by the other. */
  line(/** @type {Point[]} */ points, /** @type {number} */ width) {
    const { context } = this;
    context.beginPath();
    points.forEach(([x, y], index) => {
      const from = points[index - 1] ?? [x, y];
      const [dx, dy] = this.view.offset(from, [x, y]);
      const wraps = Math.hypot(from[0] + dx - x, from[1] + dy - y) > 1;
      if (wraps) context.lineTo(from[0] + dx, from[1] + dy);
      if (wraps || index === 0) context.moveTo(x - dx, y - dy);
      context.lineTo(x, y);
    });
    context.lineWidth = width;
    context.stroke();
  }

  cross(/** @type {Point} */ [x, y], /** @type {number} */ arm, /** @type {number} */ width) {
    for (const slope of [arm, -arm]) {
      /** @type {Point} */
      const start = [x - arm, y - slope];
      this.line([start, [x + arm, y + slope]], width);
    }
  }

  /**
   * Draw with the origin moved to a point, turned clockwise by an angle, and scaled.
   * @param {Point} point
   * @param {{angle?: number, scale?: number}} change
   * @param {() => void} draw
   */
  at([x, y], { angle = 0, scale = 1 }, draw) {
    this.context.save();
    this.context.translate(x, y);
    this.context.rotate(angle);
    this.context.scale(scale, scale);
    draw();
    this.context.restore();
  }

  /**
   * Centred text.
   * @param {string} text
   * @param {Point} point
   * @param {number} height
   */
  text(text, point, height) {
    this.at(point, { scale: height / FONT_PIXELS }, () => {
      this.context.fillText(text, 0, 1);
    });
  }

  textWidth(/** @type {string} */ text, /** @type {number} */ height) {
    return (this.context.measureText(text).width * height) / FONT_PIXELS;
  }
}

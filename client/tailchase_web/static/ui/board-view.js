// The canvas that shows a room's board.

/** @import * as m from "messages" */
/** @import { Burst, Scene } from "../drawing/painter.js" */
/** @import { Board } from "../model/board.js" */
/** @import { Frame } from "../model/prediction.js" */
/** @import { ClientRoom } from "../model/room.js" */
/** @import { App } from "./app.js" */
import { layersOf } from "../drawing/overlay.js";
import { paint } from "../drawing/painter.js";
import { Pen } from "../drawing/pen.js";
import { Viewport } from "../drawing/viewport.js";
import { playSound } from "./sound.js";

const BURST_MS = 500;
/** Faster than this, sparks would be a strobe and sounds a buzz. */
const MAX_EFFECT_SPEED = 30;
const LABEL_PIXELS = 14;
/** A board at rest is painted only this often, to spare a phone's battery. */
const RESTING_MS = 200;

/**
 * Size a canvas to fit the board into its parent, and return a pen for it in the page's colours.
 * @param {App} app
 * @param {HTMLCanvasElement} canvas
 * @param {Board} board
 */
export function fittedPen(app, canvas, board) {
  const { clientWidth, clientHeight } = canvas.parentElement ?? canvas;
  const [width, height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
  const view = new Viewport(board.settings, width, height, app.profile.preferences.turnBoard);
  const size = { width: view.columns * view.cellPixels, height: view.rows * view.cellPixels };
  if (canvas.width !== size.width || canvas.height !== size.height) Object.assign(canvas, size);
  canvas.style.width = `${size.width / devicePixelRatio}px`;
  const [context, style] = [canvas.getContext("2d", { alpha: false }), getComputedStyle(canvas)];
  return context && new Pen(context, view, (name) => style.getPropertyValue(`--${name}`));
}

/** Paints the board at the display's rate and resolution, and plays the effects of each tick. */
export class BoardView {
  /** @type {Viewport | null} */
  viewport = null;
  /** @type {number | null} The seat whose reasoning is drawn. */
  explained = null;
  /** @type {Array<Omit<Burst, "age"> & {at: number}>} */
  #bursts = [];
  /** @type {m.Diff | null} */
  #lastDiff = null;
  /** @type {number[]} For each seat, the cell of the last meal that was shown. */
  #meals = [];
  #lastCount = 0;
  #paintedAt = 0;
  #app;
  #room;

  /**
   * @param {App} app
   * @param {ClientRoom} room
   */
  constructor(app, room) {
    this.#app = app;
    this.#room = room;
  }

  /** Have the next frame painted, even if the board is at rest. */
  invalidate() {
    this.#paintedAt = 0;
  }

  /**
   * @param {HTMLCanvasElement} canvas It is sized to fit its parent.
   * @param {number} now In milliseconds.
   */
  frame(canvas, now) {
    const { isRunning, state } = this.#room;
    const moving = isRunning || state.phase === "countdown" || this.#bursts.length;
    if (!moving && now - this.#paintedAt < RESTING_MS) return;
    const frame = this.#room.frame();
    const pen = frame && fittedPen(this.#app, canvas, frame.board);
    if (!frame || !pen) return;
    this.#paintedAt = now;
    this.#playEffects(frame, now);
    this.viewport = pen.view;
    paint(pen, this.#scene(frame, pen.view, now));
  }

  /**
   * @param {Frame} frame
   * @param {Viewport} view
   * @param {number} now
   * @returns {Scene}
   */
  #scene({ board, snakes, food }, view, now) {
    const { state, ownSnakes, players, deaths, countdown } = this.#room;
    const { hasMotion } = this.#app;

    const explanation = this.explained === null ? null : this.#room.reasoning(this.explained);
    const own = ownSnakes.length > 1 ? ["ARROWS", "WASD"] : ["YOU"];
    const labelled = countdown || (state.paused && ownSnakes.length);
    return {
      board,
      food,
      figures: snakes.map((snake, seat) => ({
        ...snake,
        progress: hasMotion && !explanation ? snake.progress : 1,
        colour: players[seat].colour,
        own: ownSnakes.includes(seat),
      })),
      dying: deaths.map((death) => death.seat),
      labels: labelled ? players.map(({ name }, seat) => own[ownSnakes.indexOf(seat)] ?? name) : [],
      labelHeight: (LABEL_PIXELS * devicePixelRatio) / view.cellPixels,
      layers: explanation ? layersOf(explanation, players) : [],
      bursts: this.#bursts.map((burst) => ({ ...burst, age: (now - burst.at) / BURST_MS })),
      pulse: hasMotion && !board.outcome && !state.paused ? Math.sin(now / 220) : 0,
    };
  }

  /**
   * @param {Frame} frame
   * @param {number} now
   */
  #playEffects({ snakes, diff }, now) {
    const { state, ownSnakes, players, countdown } = this.#room;
    const sound = this.#app.profile.preferences.sound ? playSound : () => {};
    /** @type {(seat: number, ink: string, radius: number) => void} */
    const burst = (seat, ink, radius) => {
      if (this.#app.hasMotion)
        this.#bursts.push({ cell: snakes[seat].body[0], ink, radius, at: now });
    };
    this.#bursts = this.#bursts.filter(({ at }) => now - at < BURST_MS);
    if (countdown !== this.#lastCount) sound(countdown ? "count" : "go");
    this.#lastCount = countdown;
    if (state.speed > MAX_EFFECT_SPEED) return;

    for (const [seat, { fed, body }] of snakes.entries()) {
      if (!fed || this.#meals[seat] === body[0]) continue;
      this.#meals[seat] = body[0];
      burst(seat, "food", 1.4);
      if (ownSnakes.includes(seat)) sound("eat");
    }
    if (!diff || diff === this.#lastDiff) return;
    this.#lastDiff = diff;
    for (const { seat } of diff.deaths) burst(seat, `snake-${players[seat].colour}`, 3.5);
    if (ownSnakes.includes(diff.outcome?.winner ?? -1)) sound("win");
    else if (diff.deaths.length) sound("crash");
  }
}

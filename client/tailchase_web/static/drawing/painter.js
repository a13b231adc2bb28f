// One frame of a board.

/** @import { Board } from "../model/board.js" */
/** @import { InkedLayer } from "./overlay.js" */
/** @import { Pen } from "./pen.js" */
/** @import { Figure } from "./snake.js" */
/** @import { Point } from "./viewport.js" */
import { STEPS } from "../model/board.js";
import { drawLayer } from "./overlay.js";
import { drawSnake, headPoint } from "./snake.js";

/**
 * @typedef {object} Burst Sparks from a meal or a crash.
 * @property {number} cell
 * @property {string} ink
 * @property {number} radius In cells.
 * @property {number} age From 0 to 1.
 */
/**
 * @typedef {object} Scene
 * @property {Board} board
 * @property {Figure[]} figures
 * @property {number[]} food
 * @property {number[]} dying The seats that died last, which are shown in full at the end.
 * @property {string[]} labels For each seat, what to write by its head.
 * @property {number} labelHeight In cells.
 * @property {InkedLayer[]} layers
 * @property {Burst[]} bursts
 * @property {number} pulse From -1 to 1, for what throbs. With reduced motion it stays 0.
 */

const SPARKS = 10;
const STAR = new Path2D(
  "M0-5L1-2.4L3.5-3.5L2.4-1L5 0L2.4 1L3.5 3.5L1 2.4L0 5L-1 2.4L-3.5 3.5L-2.4 1L-5 0L-2.4-1L-3.5-3.5L-1-2.4Z",
);
const ARROW = new Path2D("M0-1.9l.4 .55h-.8z");

/**
 * @param {Pen} pen
 * @param {Scene} scene
 */
export function paint(pen, scene) {
  const { board, figures } = scene;
  drawGround(pen, board);
  for (const layer of scene.layers) drawLayer(pen, layer);
  for (const cell of scene.food) drawFood(pen, pen.view.centre(cell), scene.pulse);
  if (board.outcome) for (const seat of scene.dying) drawCrash(pen, figures[seat]);
  const rank = (/** @type {Figure} */ figure) => (figure.death ? 0 : figure.own ? 2 : 1);
  for (const figure of [...figures].sort((a, b) => rank(a) - rank(b))) {
    const shown = board.outcome && scene.dying.includes(figures.indexOf(figure));
    drawSnake(pen, figure, figure.death !== null && !shown);
  }

  for (const burst of scene.bursts) drawBurst(pen, burst);
  scene.labels.forEach((label, seat) => {
    if (!figures[seat].death) drawLabel(pen, figures[seat], label, scene);
  });
}

/**
 * The cells, hazards and walls.
 * @param {Pen} pen
 * @param {Board} board
 */
function drawGround(pen, { walls, hazards }) {
  const { context, view } = pen;
  pen.ink("board");
  context.fillRect(0, 0, view.columns, view.rows);
  pen.ink("board-check");
  for (let y = 0; y < view.rows; y++) {
    for (let x = y % 2; x < view.columns; x += 2) context.fillRect(x, y, 1, 1);
  }
  pen.ink("bad", 0.16).squares(hazards);
  pen.ink("bad", 0.35);
  for (const cell of hazards) pen.cross(view.centre(cell), 0.14, 0.05);
  pen.ink("wall").squares(walls);
  pen.ink("board", 0.22).squares(walls, 0.6);
}

/**
 * An apple.
 * @param {Pen} pen
 * @param {Point} point
 * @param {number} pulse
 */
function drawFood(pen, point, pulse) {
  pen.ink("food", 0.16).disc(point, 0.62 + 0.08 * pulse);
  pen.at(point, { scale: 1 + 0.06 * pulse }, () => {
    for (const x of [-0.09, 0.09]) pen.ink("food").disc([x, 0.06], 0.31);
    pen.ink("eye", 0.6).disc([-0.17, -0.04], 0.07);
    pen.ink("good").context.beginPath();
    pen.context.ellipse(0.12, -0.34, 0.17, 0.08, -0.7, 0, 2 * Math.PI);
    pen.context.fill();
  });
}

/**
 * A star where a snake met what killed it. At the board's edge, half of it shows.
 * @param {Pen} pen
 * @param {Figure} figure
 */
function drawCrash(pen, { body, death, heading }) {
  const { view } = pen;
  const [x, y] = view.centre(body[0]);
  const cell = death?.cell ?? null;
  const [dx, dy] =
    cell === null ? STEPS[view.toScreen(heading)] : view.offset([x, y], view.centre(cell));
  const point = /** @type {Point} */ ([x + 0.55 * dx, y + 0.55 * dy]);
  pen.at(point, { scale: 0.2 }, () => pen.ink("food").context.fill(STAR));
  pen.at(point, { scale: 0.12 }, () => pen.ink("eye").context.fill(STAR));
}

/**
 * @param {Pen} pen
 * @param {Burst} burst
 */
function drawBurst(pen, { cell, ink, radius, age }) {
  const reach = radius * (1 - (1 - age) ** 3);
  pen.ink(ink, 1 - age);
  for (let spark = 0; spark < SPARKS; spark++) {
    const angle = (2 * Math.PI * spark) / SPARKS + cell;
    const distance = reach * (spark % 2 ? 1 : 0.65);
    pen.at(pen.view.centre(cell), { angle }, () => pen.disc([distance, 0], 0.16 * (1 - age / 2)));
  }
}

/**
 * A name by a snake's head. One's own also gets a ring, and an arrow for the way it will go.
 * @param {Pen} pen
 * @param {Figure} figure
 * @param {string} label
 * @param {Scene} scene
 */
function drawLabel(pen, figure, label, { labelHeight, pulse }) {
  const head = headPoint(pen, figure);
  const facing = pen.view.toScreen(figure.facing);
  if (figure.own) {
    pen.ink("text", 0.5).ring(head, 1 + 0.15 * pulse, 0.07);
    pen.at(head, { angle: (facing * Math.PI) / 2 }, () => {
      pen.ink("text").context.fill(ARROW);
    });
  }
  const [width, height] = [pen.textWidth(label, labelHeight) + labelHeight, 1.7 * labelHeight];
  const aside =
    facing % 2 ? [0, head[1] > 3 ? -1 : 1] : [head[0] > pen.view.columns / 2 ? -1 : 1, 0];
  const [x, y] = within(
    pen,
    [head[0] + aside[0] * (1.3 + width / 2), head[1] + aside[1] * (1.3 + height / 2)],
    width / 2,
    height / 2,
  );
  pen.ink(figure.own ? "text" : `snake-${figure.colour}`).context.beginPath();
  pen.context.roundRect(x - width / 2, y - height / 2, width, height, height / 2);
  pen.context.fill();
  pen.ink("page").text(label, [x, y], labelHeight);
}

/**
 * The nearest point that keeps these margins from the board's edges.
 * @param {Pen} pen
 * @param {Point} point
 * @param {number} across
 * @param {number} down
 * @returns {Point}
 */
function within({ view }, [x, y], across, down) {
  return [
    Math.max(across, Math.min(view.columns - across, x)),
    Math.max(down, Math.min(view.rows - down, y)),
  ];
}

// A bot's reasoning on the board. It is drawn only from the data that the bot sent.

/** @import * as m from "messages" */
/** @import { Pen } from "./pen.js" */
import { EMBLEMS } from "./pen.js";

/** @typedef {m.Layer & {ink: string, emblem: number}} InkedLayer */

const MAX_LAYERS = 32;
/** Below this many device pixels a cell, numbers cannot be read. */
const NUMBERED_PIXELS = 16;

/**
 * The layers that have any cells, lowest first. The plan lies on top, in a colour of its own.
 * @param {m.Explanation} explanation
 * @param {m.SeatView[]} seats
 * @returns {InkedLayer[]}
 */
export function layersOf({ insight, path, seat }, seats) {
  const layers = insight.layers.slice(0, MAX_LAYERS).map((layer) => {
    const { colour } = seats[layer.seat ?? seat] ?? seats[seat];
    const coloured = layer.kind !== "field" && layer.kind !== "cycle";
    return { ...layer, ink: coloured ? `snake-${colour}` : "muted", emblem: colour };
  });
  /** @type {InkedLayer} */
  const plan = {
    kind: "trail",
    label: "path",
    cells: path,
    values: [],
    seat,
    ink: "accent",
    emblem: 0,
  };
  return [...layers, plan].filter((layer) => layer.cells.length);
}

/**
 * @param {Pen} pen
 * @param {InkedLayer} layer
 */
export function drawLayer(pen, { kind, cells, values, ink, emblem }) {
  const points = cells.map((cell) => pen.view.centre(cell));
  if (kind === "cycle") {
    pen.ink(ink, 0.5).line([...points, points[0]], 0.08);
  } else if (kind === "ghost") {
    pen.ink(ink, 0.3).line(points, 0.5);
    pen.ink(ink, 0.8).ring(points[0], 0.36);
  } else if (kind === "trail") {
    pen.ink(ink, 0.9).line(points, 0.1);
    for (const point of points) pen.disc(point, 0.13);
  } else if (kind === "field") {
    const highest = Math.max(1, ...values);
    values.slice(0, cells.length).forEach((value, index) => {
      pen.ink(ink, 0.3 * (1 - value / highest)).squares([cells[index]]);
      if (pen.view.cellPixels >= NUMBERED_PIXELS) pen.ink(ink).text(`${value}`, points[index], 0.4);
    });
  } else {
    const path = new Path2D(EMBLEMS[emblem]);
    pen.ink(ink, 0.14).squares(cells);
    pen.ink(ink, 0.4);
    for (const point of points) pen.at(point, { scale: 0.02 }, () => pen.context.fill(path));
  }
}

import assert from "node:assert/strict";
import { test } from "node:test";
import { Viewport } from "../../../client/tailchase_web/static/drawing/viewport.js";
import { STEPS } from "../../../client/tailchase_web/static/model/board.js";
import { Swipe, steeringKey } from "../../../client/tailchase_web/static/model/input.js";
import { codeIn, parseRoute } from "../../../client/tailchase_web/static/model/route.js";

const [UP, RIGHT, DOWN, LEFT] = [0, 1, 2, 3];

function turns(points) {
  const swipe = new Swipe(0, 0);
  return points.map(([x, y]) => swipe.moveTo(x, y)).filter((turn) => turn !== null);
}

const stroke = (count, point) => Array.from({ length: count }, (_, step) => point(step + 1));

test("one stroke with a bend is two turns, however long its first leg", () => {
  const up = stroke(100, (step) => [0, -3 * step]);
  assert.deepEqual(turns([...up, ...stroke(8, (step) => [-3 * step, -300])]), [UP, LEFT]);
});

test("a thumb's half circle is a U-turn", () => {
  const arc = stroke(30, (step) => [40 * Math.sin(step / 9), 40 - 40 * Math.cos(step / 9)]);
  assert.deepEqual(turns([[-20, 0], ...arc]).slice(-3), [RIGHT, DOWN, LEFT]);
});

test("a tap is no turn, and a wobbly diagonal is one", () => {
  assert.deepEqual(
    turns([
      [4, -5],
      [9, 2],
    ]),
    [],
  );
  assert.equal(turns(stroke(60, (step) => [5 * step + (step % 2) * 3, 5 * step])).length, 1);
});

test("a second player takes WASD", () => {
  assert.deepEqual(steeringKey("KeyA", 1), { player: 0, direction: LEFT });
  assert.deepEqual(steeringKey("KeyA", 2), { player: 1, direction: LEFT });
  assert.deepEqual(steeringKey("ArrowUp", 2), { player: 0, direction: UP });
  assert.equal(steeringKey("KeyJ", 2), null);
});

test("a wide board stands upright on a phone, and a swipe goes the way that it looks", () => {
  const settings = { width: 38, height: 18 };
  const view = new Viewport(settings, 390, 760, true);
  assert.deepEqual([view.columns, view.rows, view.cellPixels], [18, 38, 20]);
  for (const [onScreen, step] of STEPS.entries()) {
    const [dx, dy] = STEPS[view.toBoard(onScreen)];
    assert.deepEqual(view.offset(view.centre(200), view.centre(200 + dx + 38 * dy)), step);
    assert.equal(view.toScreen(view.toBoard(onScreen)), onScreen);
  }
  assert.equal(new Viewport(settings, 390, 760, false).turned, false);
  assert.equal(new Viewport(settings, 1440, 800, true).turned, false);
});

test("an address names a room or a page", () => {
  assert.deepEqual(parseRoute("#bcdfg"), { page: "room", argument: "BCDFG" });
  assert.deepEqual(parseRoute("#/settings/ab"), { page: "settings", argument: "ab" });
  assert.equal(parseRoute("").page, "home");
  assert.equal(codeIn("http://192.168.1.2:8765/#bcd fg "), "BCDFG");
});

// The cases of docs/internals/prediction.md, which the terminal client recorded.

import assert from "node:assert/strict";
import { test } from "node:test";
import { read, TestRoom } from "./helpers.js";

function drawn(room) {
  const { tick, board, snakes, food } = room.frame();
  const living = room.ownSnakes.filter((seat) => !room.board.snakes[seat].death);
  assert.ok(snakes.every(({ progress }) => progress >= 0 && progress <= 1));
  return {
    tick,
    board_tick: board.tick,
    snakes: living.map((seat) => ({ seat, body: snakes[seat].body, facing: snakes[seat].facing })),
    food: food.sort((a, b) => a - b),
    fed: [...snakes.keys()].filter((seat) => snakes[seat].fed),
    counting_down: room.countdown > 0,
    died_late: room.predictor.diedLate,
  };
}

const withDefaults = (type, payload) => ({
  type,
  ...(type === "turn" && { player: 0 }),
  ...payload,
});

for (const { name, about, member, stamps, events } of JSON.parse(
  read("tests/prediction_cases.json"),
)) {
  test(`${name}: ${about}`, () => {
    const room = new TestRoom({ member, stamps });
    for (const event of events) {
      room.link.time = event.at;
      if ("round_trip" in event) {
        room.link.latency.add(event.round_trip);
      } else if (event.message) {
        room.receive(...event.message);
      } else if (event.key) {
        const { player, direction, pressed_at, sent } = { ...event, ...event.key };
        room.link.sent = [];
        room.steer(player, direction, pressed_at);
        const expected = sent.map((message) => withDefaults(...message));
        assert.deepEqual(room.link.sent, expected, `the key at ${event.at}`);
      } else {
        // A browser draws at the display's rate, so it has no use for `next_at`.
        const { next_at: _, ...expected } = event.frame;
        assert.deepEqual(drawn(room), expected, `the frame at ${event.at}`);
      }
    }
  });
}

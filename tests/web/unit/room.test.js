import assert from "node:assert/strict";
import { test } from "node:test";
import { decode } from "../../../client/tailchase_web/static/net/codec.js";
import { read, TestRoom } from "./helpers.js";

const [UP, RIGHT, DOWN, LEFT] = [0, 1, 2, 3];
const SEATS = [{ name: "ada", colour: 0, member: 1 }];
const STATE = { phase: "playing", seats: SEATS, owner: 1, speed: 10, match: 1, round: 1 };
const SNAPSHOT = {
  settings: { width: 20, height: 20 },
  snakes: [{ body: [210, 209, 208], heading: RIGHT }],
};

function playing(snapshot = SNAPSHOT, roundTrip = 0) {
  const room = new TestRoom();
  room.link.latency.add(roundTrip);
  room.receive("room", STATE);
  room.receive("board", { snapshot });
  return room;
}

test("every frame that the first release recorded is understood", () => {
  const lines = read("tests/shared/protocol/protocol_1.txt").split("\n");
  const frames = lines.filter((line) => line.startsWith("server ")).map((line) => line.slice(7));
  const types = new Set(frames.map((hex) => decode(Buffer.from(hex, "hex"))?.type));
  assert.ok(["welcome", "room", "board", "ticks", "scores"].every((type) => types.has(type)));
});

test("a message that only a later client knows is ignored", () => {
  assert.equal(decode(MessagePack.encode(["constructor", {}])), null);
});

for (const [fault, ticks] of Object.entries({
  "a missed tick": [2, [[[RIGHT]]]],
  "a wrong checksum": [1, [[[RIGHT]]], 7],
  "another board's diff": [1, [[[RIGHT, UP]]]],
})) {
  test(`${fault} asks for a snapshot, and ticks wait for it`, () => {
    const room = playing();
    room.receive("ticks", ticks);
    room.receive("ticks", [room.board.tick + 1, [[[DOWN]]]]);
    assert.deepEqual(room.link.sent, [{ type: "resync" }]);
    assert.equal(room.board.snakes[0].heading, RIGHT);
    room.receive("board", { snapshot: SNAPSHOT });
    room.receive("ticks", [1, [[[DOWN]]]]);
    assert.equal(room.board.snakes[0].heading, DOWN);
  });
}

test("each of the 8 U-turns takes two ticks in a row", () => {
  for (const [heading, step] of [-20, 1, 20, -1].entries()) {
    for (const side of [1, 3]) {
      const snakes = [{ body: [210, 210 - step, 210 - 2 * step], heading }];
      const room = playing({ ...SNAPSHOT, snakes }, 50);
      const { tick } = room.frame();
      const turns = [(heading + side) % 4, (heading + 2) % 4];
      for (const direction of turns) room.steer(0, direction, 0);
      const sent = room.link.sent.map((turn) => [turn.direction, turn.tick - tick]);
      assert.deepEqual(sent, [
        [turns[0], 1],
        [turns[1], 2],
      ]);
    }
  }
});

test("mashed keys queue three turns, and a reversal or a repeat queues none", () => {
  const room = playing(SNAPSHOT, 50);
  const keys = [LEFT, RIGHT, ...Array(5).fill([UP, UP, LEFT, DOWN, RIGHT]).flat()];
  for (const direction of keys) room.steer(0, direction, 0);
  assert.deepEqual(
    room.link.sent.map((turn) => turn.direction),
    [UP, LEFT, DOWN],
  );
});

test("a snake slides into its cell over one tick, and then waits", () => {
  const room = playing();
  room.receive("ticks", [1, [[[RIGHT]]]]);
  const progress = [0, 25, 100, 900].map((time) => {
    room.link.time = time;
    return room.frame().snakes[0].progress;
  });
  assert.deepEqual(progress, [0, 0.25, 1, 1]);
  assert.equal(room.frame().snakes[0].vacated, 208);
});

test("only the last few emotes are kept, and not for long", () => {
  const room = playing();
  for (let member = 0; member < 50; member++)
    room.receive("emoted", { member, name: "", emote: "nice" });
  assert.deepEqual(
    room.emotes.map((emote) => emote.member),
    [46, 47, 48, 49],
  );
  room.link.time = 5000;
  assert.deepEqual(room.emotes, []);
});

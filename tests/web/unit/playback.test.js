import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { Playback } from "../../../client/tailchase_web/static/model/playback.js";
import { readReplay } from "../../../client/tailchase_web/static/model/replay.js";
import { botLink, parseBot } from "../../../client/tailchase_web/static/ui/ladder/links.js";
import "./helpers.js";

const FILE = readFileSync(new URL("../../client/replays/greedy.tailchase", import.meta.url));

test("playback follows the clock, does not count a pause, and starts again from the end", async () => {
  const playback = new Playback(await readReplay(new Uint8Array(FILE)), 10);
  const at = (now) => {
    playback.advance(now);
    return [playback.replay.position, playback.progress, playback.playing];
  };
  assert.deepEqual(at(5000), [0, 1, true]);
  assert.deepEqual(at(5250), [3, 0.5, true]);
  playback.step(-1);
  assert.deepEqual(at(9000), [2, 1, false]);
  playback.toggle();
  assert.deepEqual(at(9100), [3, 1, true]);
  assert.deepEqual(at(99_000), [90, 1, false]);
  playback.toggle();
  assert.deepEqual(at(99_000), [0, 1, true]);
});

test("a bot's link carries any name", () => {
  for (const name of ["a/b", "a@2", "100%", "#x?y", "蛇 🐍", ".."]) {
    for (const season of [null, 3]) {
      assert.deepEqual(parseBot(botLink(name, season).split("/")[2]), { name, season });
    }
  }
});

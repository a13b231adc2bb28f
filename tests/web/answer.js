// Answers test_agreement.py: reads a question and its cases as JSON, and prints the page's answers.

import { readFileSync } from "node:fs";
import { foodTarget, tickLimit } from "../../client/tailchase_web/static/drawing/captions.js";
import { matchResult, OutcomeText } from "../../client/tailchase_web/static/drawing/outcomes.js";
import { Board } from "../../client/tailchase_web/static/model/board.js";
import { mapWalls } from "../../client/tailchase_web/static/model/maps.js";
import { readReplay } from "../../client/tailchase_web/static/model/replay.js";
import { optionsOf, roomOptions, setupOf } from "../../client/tailchase_web/static/model/setup.js";
import { decode } from "../../client/tailchase_web/static/net/codec.js";
import "./unit/helpers.js";

const message = (hex) => decode(Buffer.from(hex, "hex"));

const ANSWERS = {
  walls: mapWalls,
  unchanged: (given) => optionsOf(setupOf(roomOptions(given)), roomOptions(given)),
  async replay(hex, positions) {
    const replay = await readReplay(new Uint8Array(Buffer.from(hex, "hex"))).catch(() => null);
    const seek = (position) => {
      replay.seek(position);
      return [replay.board.checksum(), replay.deaths.length];
    };
    return replay && positions.map(seek);
  },
  game(opening, ticks, rooms, names) {
    const board = new Board(message(opening).snapshot);
    const { diffs } = message(ticks);
    const checksums = diffs.map((diff) => {
      board.apply(diff);
      return board.checksum();
    });
    const words = [null, ...names.keys()].map((you) => {
      const text = new OutcomeText(board, names, you, [0]);
      return [text.headline(board.outcome), text.cause(board.outcome, diffs.at(-1).deaths)];
    });
    const wording = new OutcomeText(board, names, 0);
    const results = rooms.map(message).map((state) => matchResult(state.seats, state, wording));
    return { checksums, words, results, target: foodTarget(board), limit: tickLimit(board) };
  },
};

const [question, cases] = JSON.parse(readFileSync(0, "utf8"));
console.log(JSON.stringify(await Promise.all(cases.map((given) => ANSWERS[question](...given)))));

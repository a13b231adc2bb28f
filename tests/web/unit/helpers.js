import { readFileSync } from "node:fs";
import { runInThisContext } from "node:vm";
import { ClientRoom } from "../../../client/tailchase_web/static/model/room.js";
import { roomOptions } from "../../../client/tailchase_web/static/model/setup.js";
import { Latency } from "../../../client/tailchase_web/static/model/tick-clock.js";
import { decode } from "../../../client/tailchase_web/static/net/codec.js";

export const read = (path) => readFileSync(new URL(`../../../${path}`, import.meta.url), "utf8");

globalThis.self ??= globalThis;
runInThisContext(read("client/tailchase_web/static/vendor/msgpack.js"));

/** A room with a clock that the test sets, which keeps what it sends. */
export class TestRoom extends ClientRoom {
  constructor({ member = 1, stamps = true } = {}) {
    const link = { time: 0, sent: [], latency: new Latency(), stamps };
    link.now = () => link.time;
    link.send = (message) => link.sent.push(message);
    super({ code: "BCDFG", member, options: roomOptions({}) }, link);
    this.link = link;
  }

  receive(type, payload) {
    this.follow(decode(MessagePack.encode([type, payload])));
  }
}

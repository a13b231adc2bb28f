// Messages to frames and back. A frame is the msgpack array [type, payload].

/** @import * as m from "messages" */
import { FROM_SERVER } from "../model/protocol.js";
import { complete } from "../model/structs.js";

/** @param {m.FromClient} message */
export function encode({ type, ...payload }) {
  return MessagePack.encode([type, payload], { ignoreUndefined: true });
}

/**
 * @param {ArrayBuffer | Uint8Array} frame
 * @returns {m.FromServer | null} Null for a message that only later clients know.
 */
export function decode(frame) {
  const [type, payload] = /** @type {[string, unknown]} */ (MessagePack.decode(frame));
  return Object.hasOwn(FROM_SERVER, type)
    ? { type, ...complete(FROM_SERVER[type], payload) }
    : null;
}

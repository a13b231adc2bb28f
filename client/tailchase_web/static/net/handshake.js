// Opening a socket and greeting the server.

/** @import * as m from "messages" */
import { PROTOCOL_VERSION, RULES } from "../model/protocol.js";
import { decode, encode } from "./codec.js";

/** @typedef {Omit<m.Hello, "version" | "rules">} Login */
/** @typedef {{url: string, socket: WebSocket, welcome: m.Welcome}} Handshake */

const WELCOME_MS = 8000;

/** Something that did not work, with a sentence for the player. */
export class Failure extends Error {
  /**
   * @param {string} code One of the protocol's reasons, or "unreachable".
   * @param {string} message
   */
  constructor(code, message) {
    super(message);
    this.code = code;
  }
}

export const unreachable = () => new Failure("unreachable", "The server does not answer.");

/**
 * Close a socket and hear no more from it. Only a close on purpose gives up the player's seat.
 * @param {WebSocket} socket
 */
export function hangUp(socket, onPurpose = false) {
  socket.onopen = socket.onmessage = socket.onclose = null;
  socket.close(onPurpose ? 1000 : 4000);
}

/**
 * The room that is resumed may have moved, and the socket is then to its new node.
 * @param {string} url
 * @param {Login} login
 * @returns {Promise<Handshake>} Rejects with a Failure.
 */
export function handshake(url, login, follows = true) {
  return new Promise((resolve, reject) => {
    /** @type {WebSocket} */
    let socket;
    try {
      socket = new WebSocket(url);
    } catch {
      // A page that came over TLS may not open a socket without it.
      return reject(unreachable());
    }
    const fail = (failure = unreachable()) => {
      clearTimeout(timer);
      hangUp(socket);
      reject(failure);
    };
    const timer = setTimeout(fail, WELCOME_MS);
    const rules = Object.keys(RULES);
    socket.binaryType = "arraybuffer";
    socket.onopen = () =>
      socket.send(encode({ type: "hello", version: PROTOCOL_VERSION, rules, ...login }));
    socket.onerror = socket.onclose = () => fail();
    socket.onmessage = ({ data }) => {
      const message = decode(data);
      if (message?.type === "error") fail(new Failure(message.code, message.message));
      // The server hangs up next, which then rejects nothing.
      if (message?.type === "redirect" && follows) resolve(handshake(message.url, login, false));
      if (message?.type !== "welcome") return;
      clearTimeout(timer);
      socket.onerror = null;
      resolve({ url, socket, welcome: message });
    };
  });
}

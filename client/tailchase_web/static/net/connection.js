// One connection to a server or a site, kept open.

/** @import * as m from "messages" */
/** @import { Handshake, Login } from "./handshake.js" */
import { RECONNECT_SECONDS } from "../model/protocol.js";
import { Latency } from "../model/tick-clock.js";
import { decode, encode } from "./codec.js";
import { Failure, handshake, hangUp } from "./handshake.js";

const PING_MS = 1000;
/** A spectator who is hearing from the server sends one ping in this many. */
const SPECTATOR_PINGS = 5;
/** The limit is in pings, not seconds, so that a page whose timers slept keeps its connection. */
const MISSED_PINGS = 4;

const LONGEST_PAUSE_MS = 2000;
/** How many times a node is tried before the site's others are tried too. */
const TRIES_BEFORE_FAILOVER = 5;
/** The close code of a node that has stopped. */
const RESTARTING = 1012;
/** This keeps mashed keys well inside the server's rate limit. */
const SENDS_PER_PING = 60;
/** What a held or mashed key sends, and what can be dropped without harm. */
const CAPPED = ["turn", "step", "emote"];

/** The time in whole milliseconds, on the clock that events are stamped by. */
export const now = () => Math.round(performance.now());

/** @param {number} ms */
export const sleep = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Reconnects or fails over when its socket drops. It reports every message and every change of
 * status to its listener, and sending never waits.
 */
export class Connection {
  /** @type {"connecting" | "connected" | "lost"} */
  status = "connecting";
  /** @type {Failure | null} Why it was lost. */
  failure = null;
  /** @type {m.Welcome | null} */
  welcome = null;
  /** Whether the last try to reach the server failed. */
  isDown = false;
  /** For a screen that nobody attends, it keeps trying to reach the server for ever. */
  neverGivesUp = false;
  latency = new Latency();
  /** @type {WebSocket | null} */
  #socket = null;
  /** Where else to try: the page's own server, and each node that has been listed. */
  #nodes;
  #login;
  #listener;
  /** Counts calls of `open`, so that an earlier one knows to stop. */
  #opening = 0;
  #missedPings = 0;
  #pings = 0;
  #sent = 0;

  /**
   * @param {string} url
   * @param {() => Login} login
   * @param {{message: (message: m.FromServer) => void, status: () => void,
   *   isSpectator: () => boolean}} listener
   */
  constructor(url, login, listener) {
    this.url = url;
    this.#nodes = [url];
    this.#login = login;
    this.#listener = listener;
    setInterval(() => this.#ping(), PING_MS);
  }

  /** Connect afresh, and keep trying for as long as a seat is held. */
  async open(onPurpose = false, nodeStopped = false) {
    const opening = ++this.#opening;
    const deadline = now() + RECONNECT_SECONDS * 1000;
    this.#drop(onPurpose);
    this.#setStatus("connecting");
    for (let tries = 0; opening === this.#opening; tries++) {
      const elsewhere = tries % 2 && (nodeStopped || tries >= TRIES_BEFORE_FAILOVER);
      const answer = await handshake(elsewhere ? this.#otherNode() : this.url, this.#login()).catch(
        (/** @type {Failure} */ failure) => failure,
      );
      if (opening !== this.#opening) {
        if (!(answer instanceof Failure)) hangUp(answer.socket);
      } else if (!(answer instanceof Failure)) {
        this.#adopt(answer);
        return this.#setStatus("connected");
      } else if (!mayPass(answer) || (now() > deadline && !this.neverGivesUp)) {
        return this.#setStatus("lost", answer);
      } else if (!this.isDown) {
        this.isDown = true;
        this.#setStatus("connecting");
      }
      // The jitter keeps all of a server's clients from reconnecting at the same moment.
      await sleep(Math.min(LONGEST_PAUSE_MS, 200 * 2 ** tries) * (0.5 + Math.random()));
    }
  }

  /** Try at once if the server was out of reach, since the page or the network has just woken. */
  wake() {
    if (this.status === "connecting" || (this.failure && mayPass(this.failure))) this.open();
  }

  /**
   * Move to another node of the site. If that throws a Failure, nothing changes.
   * @param {string} url
   */
  async move(url) {
    const answer = await handshake(url, { ...this.#login(), resume: null });
    this.#opening += 1;
    this.#drop(true);
    this.#adopt(answer);
    this.status = "connected";
  }

  /**
   * A message is dropped while reconnecting, since a late turn is worse than none.
   * @param {m.FromClient} message
   */
  send(message) {
    if (CAPPED.includes(message.type) && this.#sent++ >= SENDS_PER_PING) return;
    this.#socket?.send(encode(message));
  }

  #otherNode() {
    const others = this.#nodes.filter((url) => url !== this.url);
    return others[Math.floor(Math.random() * others.length)] ?? this.url;
  }

  /** @param {Handshake} handshake */
  #adopt({ url, socket, welcome }) {
    this.url = url;
    this.welcome = welcome;
    this.isDown = false;
    this.#socket = socket;
    this.#missedPings = 0;
    socket.onmessage = ({ data }) => this.#receive(decode(data));
    socket.onclose = ({ code }) => this.open(false, code === RESTARTING);
    this.#ping();
  }

  /** @param {boolean} onPurpose */
  #drop(onPurpose) {
    if (this.#socket) hangUp(this.#socket, onPurpose);
    this.#socket = null;
  }

  /** @param {m.FromServer | null} message */
  #receive(message) {
    this.#missedPings = 0;
    if (message?.type === "error" && message.fatal) {
      const failure = new Failure(message.code, message.message);
      // The socket is about to close, which starts a reconnection.
      if (mayPass(failure)) return;
      this.#drop(false);
      return this.#setStatus("lost", failure);
    }
    if (message?.type === "nodes") this.#nodes = [...new Set([...message.urls, ...this.#nodes])];
    if (message?.type === "pong") this.latency.add(now() - message.id);
    if (message) this.#listener.message(message);
  }

  #ping() {
    this.#sent = 0;
    if (!this.#socket) return;
    const due = !(this.#pings++ % SPECTATOR_PINGS) || this.#missedPings;
    if (this.#missedPings++ >= MISSED_PINGS) this.open();
    else if (due || !this.#listener.isSpectator()) this.send({ type: "ping", id: now() });
  }

  /**
   * @param {Connection["status"]} status
   * @param {Failure | null} failure
   */
  #setStatus(status, failure = null) {
    this.status = status;
    this.failure = failure;
    this.#listener.status();
  }
}

/**
 * Whether trying again may help.
 * @param {Failure} failure
 */
const mayPass = (failure) => ["unreachable", "too_slow", "shutdown"].includes(failure.code);

// The client's copy of the room that it is in.

/** @import * as m from "messages" */
/** @import { Latency } from "./tick-clock.js" */
import { Board } from "./board.js";
import { Predictor } from "./prediction.js";
import { complete } from "./structs.js";

/**
 * @typedef {object} Link What a room is given in place of a socket and a clock.
 * @property {(message: m.FromClient) => void} send
 * @property {() => number} now In whole milliseconds.
 * @property {Latency} latency
 * @property {boolean} stamps Whether the server holds a turn until the tick that it names.
 */

const NOBODY = -1;
const EMOTE_MS = 4000;
const EMOTES_SHOWN = 4;

/** A room's state and board, built from the server's messages. It does no I/O of its own. */
export class ClientRoom {
  /** @type {m.RoomState} */
  state = complete("RoomState", { phase: "waiting", seats: [], owner: NOBODY, speed: 1 });
  /** @type {Board | null} */
  board = null;
  /** @type {Predictor | null} There is one whenever there is a board. */
  predictor = null;
  /** @type {m.Death[]} Those of the last tick that had any. */
  deaths = [];
  /** @type {m.Offer | null} */
  offer = null;
  /** @type {m.Result | null} */
  #result = null;
  /** @type {Map<number, m.Explanation>} */
  #explanations = new Map();
  /** @type {number[]} */
  #explained = [];
  /** @type {Array<m.Emoted & {at: number}>} */
  #emotes = [];
  #stateAt = 0;

  #inSync = false;
  #link;

  /**
   * @param {m.Joined} joined
   * @param {Link} link
   */
  constructor({ code, member, options }, link) {
    this.code = code;
    this.member = member;
    this.options = options;
    this.send = link.send;
    this.#link = link;
  }

  get ownSeats() {
    const { seats } = this.state;
    return [...seats.keys()].filter((at) => seats[at].member === this.member && !seats[at].left);
  }

  get ownSnakes() {
    return this.ownSeats.filter((seat) => seat < (this.board?.snakes.length ?? 0));
  }

  /** The seat that is called "you". With two people at one keyboard there is none. */
  get you() {
    return this.ownSnakes.length === 1 ? this.ownSnakes[0] : null;
  }

  /** The seats that have a snake on the board. */
  get players() {
    return this.state.seats.slice(0, this.board?.snakes.length ?? 0);
  }

  /** The seats that people are in. */
  get people() {
    return this.state.seats.filter((seat) => seat.member !== null && !seat.left);
  }

  get freeSeats() {
    return this.options.people - this.people.length;
  }

  /** This client's place in the queue from 1, or 0 if it has none. */
  get placeInQueue() {
    return 1 + this.state.queue.findIndex((one) => one.member === this.member);
  }

  /** The server sends it just after saying that the client has joined. */
  get hasState() {
    return this.state.owner !== NOBODY;
  }

  get isOwner() {
    return this.state.owner === this.member;
  }

  get isReady() {
    return this.ownSeats.some((seat) => this.state.seats[seat].ready);
  }

  get isRunning() {
    return this.state.phase === "playing" && !this.state.paused;
  }

  get isBetweenMatches() {
    return this.state.phase === "waiting" || this.state.phase === "finished";
  }

  get isSteering() {
    return this.ownSnakes.length > 0 && !this.isBetweenMatches;
  }

  get canPause() {
    if (!this.options.people) return this.isOwner;
    const others = this.players.filter((seat) => this.people.includes(seat));
    return this.isSteering && others.every((seat) => seat.member === this.member);
  }

  /** The result of the match that has just finished, once the server has sent it. */
  get result() {
    const { phase, match } = this.state;
    const current = this.#result?.code === this.code && this.#result.match === match;
    return current && phase === "finished" ? this.#result : null;
  }

  get secondsInState() {
    return (this.#link.now() - this.#stateAt) / 1000;
  }

  /** The time left in this phase, if a timer is running. */
  get secondsLeft() {
    const { wait_ms, paused } = this.state;
    if (wait_ms === null) return null;
    return Math.max(0, wait_ms / 1000 - (paused ? 0 : this.secondsInState));
  }

  /** The number that the countdown shows, or 0 if there is none. */
  get countdown() {
    const counting = this.predictor?.isCountingDown(this.#link.now());
    return counting ? Math.max(1, Math.ceil(this.secondsLeft ?? 0)) : 0;
  }

  get emotes() {
    return this.#emotes.filter((emote) => this.#link.now() - emote.at < EMOTE_MS);
  }

  /** What to draw now, if there is a board. */
  frame() {
    return this.predictor?.frame(this.#link.now()) ?? null;
  }

  /**
   * The bot's reasoning for this tick, or for the last until this one's arrives.
   * @param {number} seat
   */
  reasoning(seat) {
    const [board, explanation] = [this.board, this.#explanations.get(seat)];
    if (!board || !explanation || board.outcome) return null;
    return board.tick - explanation.tick <= 1 ? explanation : null;
  }

  /** @param {number[]} seats */
  askReasoning(seats) {
    if (`${seats}` !== `${this.#explained}`) this.send({ type: "explain", seats });
    this.#explained = seats;
  }

  /**
   * After a reconnection, the server may have missed or forgotten what was asked of it.
   * @param {m.Joined} joined
   */
  rejoin({ member, options }) {
    this.member = member;
    this.options = options;
    this.offer = null;
    if (this.#explained.length) this.send({ type: "explain", seats: this.#explained });
  }

  /**
   * A turn also ends a pause, since the first tick comes too soon to change keys.
   * @param {number} player
   * @param {number} direction
   * @param {number} at When the key was pressed.
   */
  steer(player, direction, at) {
    if (player >= this.ownSnakes.length) return;
    if (this.state.paused) this.send({ type: "pause", paused: false });
    const turn = this.predictor?.press(at, this.ownSnakes[player], direction);
    if (turn) this.send({ type: "turn", player, ...turn });
  }

  /** Ask for a snapshot, if the board no longer agrees with the server's. */
  resync() {
    if (this.board && !this.#inSync) this.send({ type: "resync" });
  }

  /** @param {m.FromServer} message */
  follow(message) {
    switch (message.type) {
      case "ticks":
        return this.#advance(message);
      case "room":
        return this.#setState(message);
      case "board":
        return this.#setBoard(message.snapshot);
      case "reasoning":
        this.#explanations.set(message.explanation.seat, message.explanation);
        break;
      case "pong":
        // The first request for a snapshot may have been refused.
        return this.resync();
      case "result":
        this.#result = message;
        break;
      case "configured":
        this.options = message.options;
        break;
      case "offer":
        this.offer = message.open ? message : null;
        break;
      case "emoted":
        this.#emotes = [...this.emotes, { ...message, at: this.#link.now() }].slice(-EMOTES_SHOWN);
    }
  }

  /** @param {m.RoomState} state */
  #setState(state) {
    if (state.match !== this.state.match || state.round !== this.state.round) {
      // The seats may have moved, and the board that goes with them comes next.
      this.board = this.predictor = null;
      this.deaths = [];
      this.#explanations.clear();
    }
    this.state = state;
    this.#stateAt = this.#link.now();
    this.#shareState();
  }

  #shareState() {
    const wait = Math.round(1000 * (this.secondsLeft ?? 0));
    this.predictor?.setState(this.#link.now(), this.state, this.ownSnakes, wait);
  }

  /** @param {m.Snapshot} snapshot */
  #setBoard(snapshot) {
    this.board = new Board(snapshot);
    this.#inSync = true;
    // An AI-only room keeps no steady pace that a clock could follow.
    const enabled = this.#link.stamps && this.options.people > 0;
    if (this.predictor) this.predictor.skipTo(this.board);
    else this.predictor = new Predictor(this.board, this.#link.latency, enabled);
    this.#shareState();
  }

  /** @param {m.Ticks} ticks */
  #advance({ tick, diffs, checksum }) {
    const { board } = this;
    if (!board || !this.#inSync) return;
    try {
      if (board.tick + diffs.length !== tick) throw new RangeError("Ticks were missed.");
      for (const diff of diffs) {
        board.apply(diff);
        this.predictor?.confirm(this.#link.now(), diff);
        if (diff.deaths.length) this.deaths = diff.deaths;
      }
      if (checksum !== null && checksum !== board.checksum()) throw new RangeError("Bad checksum.");
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.#inSync = false;
      this.resync();
    }
  }
}

// A session with one server or site: its lobby, and the room that the client is in.

/** @import * as m from "messages" */
/** @import { Place, Profile } from "../storage/profile.js" */
import { ClientRoom } from "../model/room.js";
import { Connection, now } from "./connection.js";
import { Failure, unreachable } from "./handshake.js";

/** @typedef {Extract<m.FromClient, {type: "create" | "quick" | "join"}>} EntryRequest */
/**
 * @typedef {object} Awaited
 * @property {string} request The type of the message that was sent.
 * @property {string} answer The type of the message that ends the wait.
 * @property {(answer: any) => boolean} fits Whether such a message is the one.
 * @property {(answer: m.FromServer | Failure) => void} settle
 */

const ANSWER_MS = 10_000;

/** Ends a wait that the player has no more interest in, so it has nothing to say. */
const superseded = () => new Failure("superseded", "");

/**
 * Matches answers to requests, follows redirects, and keeps `room` and `rooms` up to date across
 * reconnections and reloads. It waits for one answer at a time.
 */
export class Session {
  /** @type {ClientRoom | null} */
  room = null;
  /** @type {m.Rooms | null} */
  rooms = null;
  /** @type {m.Standings | null} The ladder's present season, as last heard. */
  standings = null;
  /** Whether this connection is sent their changes. */
  hasLiveStandings = false;
  /** Why the client is not in the room that it was in, or asked for. */
  problem = "";
  /** Whether the problem is that the owner removed the player, so that trying again is no use. */
  wasRemoved = false;
  /** @type {{url: string, code: string} | null} The last room, or ladder, sought elsewhere. */
  sought = null;
  /** @type {Awaited | null} */
  #awaited = null;
  /** Until the server confirms a leave, what it sends is about the room that was left. */
  #leaving = 0;
  #browsing = false;
  #profile;
  #listener;

  /**
   * @param {string} url
   * @param {Profile} profile
   * @param {{changed: () => void, connected: () => void, news: (text: string) => void}} listener
   */
  constructor(url, profile, listener) {
    this.#profile = profile;
    this.#listener = listener;
    this.connection = new Connection(url, () => profile.login(), {
      message: (message) => this.#receive(message),
      status: () => this.#statusChanged(),
      isSpectator: () => this.room?.ownSeats.length === 0,
    });
    this.connection.url = profile.place?.url ?? url;
  }

  /** @param {string} feature */
  has(feature) {
    return this.connection.welcome?.features.includes(feature) ?? false;
  }

  browse() {
    if (!this.#browsing) this.connection.send({ type: "browse" });
    this.#browsing = true;
  }

  /** Wait for a connection that is being made. Throws a Failure. */
  async connected() {
    if (this.connection.isDown) throw unreachable();
    if (this.connection.status === "connecting") await this.#wait("hello", "welcome");
    if (this.connection.failure) throw this.connection.failure;
  }

  /**
   * Ask whichever node has the answer, and go on browsing there. Throws a Failure.
   * @param {m.FromClient} request
   * @param {string} type The answer's.
   * @param {Awaited["fits"]} fits
   */
  async request(request, type, fits) {
    let answer = await this.#ask(request, type, fits);
    if (answer.type === "redirect") {
      await this.#move(answer.url, "");
      this.browse();
      answer = await this.#ask(request, type, fits);
    }
    if (answer.type !== type) throw unreachable();
    return answer;
  }

  /** Throws a Failure. */
  async scores() {
    const scores = /** @type {m.Scores} */ (await this.#ask({ type: "ask_scores" }, "scores"));
    if (scores.problem !== null) throw new Failure("failed", scores.problem);
    return scores;
  }

  /**
   * Throws a Failure.
   * @param {m.RoomOptions} options
   */
  async configure(options) {
    await this.#ask({ type: "configure", options }, "configured");
  }

  /**
   * Enter a room on whichever node has it, and wait for its state. Throws a Failure.
   * @param {EntryRequest} request
   */
  async enter(request) {
    let answer = await this.#ask(request, "joined");
    if (answer.type === "redirect") {
      answer = await this.#ask(await this.#follow(answer.url, request), "joined");
    }
    if (answer.type === "joined") await this.#wait(request.type, "room");
    if (answer.type !== "joined" || !this.room)
      throw new Failure("no_room", "The room has closed.");
    return this.room;
  }

  leave() {
    if (!this.#profile.place) return;
    if (this.#awaited?.answer !== "welcome") this.#awaited?.settle(superseded());
    this.#giveUpPlace();
  }

  /** Greet the server again, with a new name, password or identity. It frees any seat. */
  logInAgain() {
    this.#endRoom("");
    return this.connection.open(true);
  }

  /**
   * Move to another node, and return what to ask there. If that fails, a new room opens here.
   * @param {string} url
   * @param {EntryRequest} request
   * @returns {Promise<EntryRequest>}
   */
  async #follow(url, request) {
    try {
      await this.#move(url, request.type === "join" ? request.code : null);
    } catch (error) {
      if (request.type === "join") throw error;
    }
    return request.type === "join" ? request : { ...request, stay: true };
  }

  /**
   * @param {string} url
   * @param {string | null} code That of the room that is sought there, or "" for the ladder.
   */
  async #move(url, code) {
    this.sought = code === null ? null : { url, code };
    await this.connection.move(url);
    this.#leaving = 0;
    this.#browsing = this.hasLiveStandings = false;
  }

  /**
   * @param {m.FromClient} request
   * @param {string} answer
   * @param {Awaited["fits"]} [fits]
   */
  async #ask(request, answer, fits) {
    if (this.connection.status !== "connected") await this.connected();
    this.connection.send(request);
    return this.#wait(request.type, answer, fits);
  }

  /**
   * @param {string} request
   * @param {string} answer
   * @param {Awaited["fits"]} fits
   * @returns {Promise<m.FromServer>}
   */
  #wait(request, answer, fits = () => true) {
    this.#awaited?.settle(superseded());
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => this.#awaited?.settle(unreachable()), ANSWER_MS);
      /** @type {Awaited["settle"]} */
      const settle = (result) => {
        clearTimeout(timer);
        this.#awaited = null;
        if (result instanceof Failure) reject(result);
        else resolve(result);
      };
      this.#awaited = { request, answer, fits, settle };
    });
  }

  /** @param {m.FromServer} message */
  #receive(message) {
    if (message.type === "left") this.#left(message);
    else if (message.type === "error") this.#refused(message);
    else if (message.type === "notice") this.#listener.news(message.message);
    else if (message.type === "rooms") this.rooms = message;
    else if (message.type === "joined") this.#joined(message);
    else if (message.type === "standings") this.#noteStandings(message);
    // Unasked, it says that the ladder has moved.
    else if (message.type === "redirect") this.hasLiveStandings = false;
    else this.room?.follow(message);
    if (message.type === "room") this.#notePlace();
    // What comes before a leave is confirmed cannot answer a request that was sent after it.
    const fits = message.type === this.#awaited?.answer && this.#awaited.fits(message);
    if ((fits || message.type === "redirect") && !this.#leaving) this.#awaited?.settle(message);
    this.#listener.changed();
  }

  /** @param {m.Standings} standings */
  #noteStandings(standings) {
    if (standings.ended_at === null && standings.problem === null) this.standings = standings;
  }

  /** @param {m.Joined} joined */
  #joined(joined) {
    const { connection } = this;
    if (this.#leaving) return;
    // The player may have left this room since, or have stopped waiting for it.
    if (!this.#profile.place && this.#awaited?.answer !== "joined") return this.#giveUpPlace();
    if (this.room?.code === joined.code) {
      this.room.rejoin(joined);
    } else {
      this.room = new ClientRoom(joined, {
        send: (message) => connection.send(message),
        now,
        latency: connection.latency,
        stamps: this.has("stamps"),
      });
    }
    this.#profile.place = { code: joined.code, token: joined.token, url: connection.url, seats: 0 };
    this.#browsing = false;
    this.problem = "";
  }

  #notePlace() {
    const { place } = this.#profile;
    if (place && this.room) this.#profile.place = { ...place, seats: this.room.ownSeats.length };
  }

  /** @param {m.Left} left */
  #left({ code, message }) {
    const { place } = this.#profile;
    this.wasRemoved = code === "kicked";
    if (code === null) this.#leaving = Math.max(0, this.#leaving - 1);
    else if (code !== "seat_gone") this.#endRoom(message);
    else if (place) this.#rejoin(place);
  }

  /**
   * A spectator's place is never held, and a player who comes too late may find a seat free.
   * @param {Place} place
   */
  async #rejoin({ code, seats }) {
    try {
      const room = await this.enter({ type: "join", code, seats: 0 });
      if (seats && room.freeSeats >= seats) await this.enter({ type: "join", code, seats });
      else if (seats) this.#listener.news("You were away too long, and your seat has gone.");
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.code === "superseded") return;
      const gone = error.code === "no_room";
      this.#giveUpPlace(gone ? "The room closed while you were away." : error.message);
      this.#listener.changed();
    }
  }

  /** @param {m.Error} error */
  #refused({ code, message, request }) {
    this.wasRemoved = code === "kicked";
    if (request === this.#awaited?.request) this.#awaited.settle(new Failure(code, message));
    else if (this.room) this.#listener.news(message);
  }

  #statusChanged() {
    const { status, failure, welcome, isDown } = this.connection;
    this.#leaving = 0;
    this.#browsing = this.hasLiveStandings = false;
    this.rooms = null;
    if (status === "connected" && welcome) {
      this.#listener.connected();
      if (this.#awaited?.answer === "welcome")
        this.#awaited.settle({ type: "welcome", ...welcome });
    } else if (failure || isDown || this.#awaited?.answer !== "welcome") {
      this.#awaited?.settle(failure ?? unreachable());
    }
    this.#listener.changed();
  }

  #giveUpPlace(problem = "") {
    this.#endRoom(problem);
    this.#leaving += 1;
    this.connection.send({ type: "leave" });
  }

  /** @param {string} problem */
  #endRoom(problem) {
    this.room = this.#profile.place = null;
    this.problem = problem;
  }
}

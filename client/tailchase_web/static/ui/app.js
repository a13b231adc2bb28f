// What the screens can do, and keeping the session in step with the address bar.

/** @import * as m from "messages" */
/** @import { EntryRequest } from "../net/session.js" */
/** @import { Preferences, Profile } from "../storage/profile.js" */
import { parseRoute } from "../model/route.js";
import { Failure, unreachable } from "../net/handshake.js";
import { Session } from "../net/session.js";

const NEWS_MS = 5000;
const LIGHT = matchMedia("(prefers-color-scheme: light)");
const STILL = matchMedia("(prefers-reduced-motion: reduce)");

/** The route in the address bar. An identity is taken out, so that Back does not show it. */
function takeRoute() {
  const route = parseRoute(location.hash);
  if (route.page === "settings" && route.argument) history.replaceState(null, "", "#/settings");
  return route;
}

/**
 * Holds the state that screens share, and redraws them when it changes. The address says which
 * room the player is in, so links, reloads, back and forward all take the same path.
 */
export class App {
  route = takeRoute();
  previous = this.route;
  /** A line for the player, which fades by itself. */
  news = "";
  /** @type {{request: EntryRequest, answered: boolean} | null} What waits for the player's name. */
  naming = null;
  /** Why the name that was typed in Settings was not taken. */
  nameProblem = "";
  /** The name to go back to, if the server refuses a new one. */
  #formerName = "";
  #entering = false;
  #newsTimer = 0;
  #frame = 0;
  #render;

  /**
   * @param {string} url The server's.
   * @param {Profile} profile
   * @param {(app: App) => void} render
   */
  constructor(url, profile, render) {
    this.profile = profile;
    this.#render = render;
    this.session = new Session(url, profile, {
      changed: () => this.redraw(),
      connected: () => this.#connected(),
      news: (text) => this.tell(text),
    });
  }

  start() {
    const { connection } = this.session;
    addEventListener("hashchange", () => this.#navigated());
    addEventListener("online", () => connection.wake());
    document.addEventListener("visibilitychange", () => document.hidden || connection.wake());
    addEventListener("securitypolicyviolation", (event) => this.#blocked(event.blockedURI));
    for (const query of [LIGHT, STILL]) query.addEventListener("change", () => this.prefer({}));
    this.prefer({});
    connection.open();
  }

  get hasMotion() {
    const { motion } = this.profile.preferences;
    return motion === "auto" ? !STILL.matches : motion === "full";
  }

  redraw() {
    this.#frame ||= requestAnimationFrame(() => {
      this.#frame = 0;
      this.#render(this);
    });
  }

  /** @param {string} news */
  tell(news) {
    this.news = news;
    clearTimeout(this.#newsTimer);
    if (news) this.#newsTimer = setTimeout(() => this.tell(""), NEWS_MS);
    this.redraw();
  }

  /** @param {Partial<Preferences>} changes */
  prefer(changes) {
    this.profile.prefer(changes);
    const { theme } = this.profile.preferences;
    const { dataset } = document.documentElement;
    dataset.theme = theme === "auto" ? (LIGHT.matches ? "light" : "dark") : theme;
    dataset.motion = this.hasMotion ? "full" : "reduced";
    this.redraw();
  }

  /**
   * Do something that may fail, and report why if it does.
   * @param {() => Promise<unknown>} work
   * @param {(problem: string) => void} report
   */
  async attempt(work, report = (problem) => this.tell(problem)) {
    try {
      await work();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      if (error.message) report(error.message);
    }
    this.redraw();
  }

  /**
   * Open a room of one's own, which needs no name.
   * @param {m.RoomOptions} options
   */
  play(options) {
    return this.enter({ type: "create", options, seats: options.people });
  }

  /** @param {EntryRequest} request */
  async enter(request) {
    // A double tap must not open two rooms.
    if (this.#entering) return;
    this.#entering = true;
    await this.attempt(async () => {
      const { code } = await this.session.enter(request);
      if (this.route.page === "room") location.replace(`#${code}`);
      else location.hash = code;
      this.route = parseRoute(location.hash);
    });
    this.#entering = false;
    if (!this.session.room) this.followRoute();
  }

  /**
   * Enter a room where other people will see the player's name, asking for one if need be.
   * @param {EntryRequest} request
   */
  meet(request) {
    if (this.profile.preferences.name || this.session.connection.isDown) this.enter(request);
    else this.naming = { request, answered: false };
    this.redraw();
  }

  /** @param {string} name */
  rename(name) {
    if (this.session.connection.status === "connected")
      this.#formerName = this.profile.preferences.name;
    this.prefer({ name: name.trim() });
    if (this.naming) this.naming.answered = true;
    return this.session.logInAgain();
  }

  /**
   * Take a new name if the server accepts it, and otherwise keep the old one.
   * @param {string} name
   */
  async changeName(name) {
    const { connection } = this.session;
    const former = this.profile.preferences.name;
    this.nameProblem = "";
    if (!name.trim()) this.nameProblem = "A name cannot be blank.";
    else if (connection.isDown) this.nameProblem = unreachable().message;
    else await this.rename(name);
    if (connection.failure?.code === "name") {
      this.nameProblem = connection.failure.message;
      this.rename(former);
    }
    this.redraw();
  }

  cancelNaming() {
    this.naming = null;
    if (this.session.connection.failure?.code === "name") this.rename(this.#formerName);
    this.redraw();
  }

  /** Enter the room that the address names, or else leave the one that the player is in. */
  async followRoute() {
    const { session, route } = this;
    const code = route.page === "room" ? route.argument : null;
    if (this.profile.place?.code === code) return;
    session.leave();
    session.problem = "";
    this.redraw();
    if (session.connection.status !== "connected") return;
    if (code === null) return session.browse();
    await this.attempt(
      async () => {
        const room = await session.enter({ type: "join", code, seats: 0 });
        if (this.route !== route) await this.followRoute();
        else if (room.freeSeats > 0) this.meet({ type: "join", code, seats: 1 });
      },
      (problem) => {
        session.problem = problem;
      },
    );
  }

  #navigated() {
    this.previous = this.route;
    this.route = takeRoute();
    this.naming = null;
    this.nameProblem = "";
    this.followRoute();
    this.#render(this);
    scrollTo(0, 0);
    // A screen reader goes on from the new title, unless the screen has chosen another place.
    if (document.activeElement === document.body) document.querySelector("h1")?.focus();
  }

  /**
   * The page's policy names only the nodes that the site had when it loaded, so a room or ladder on
   * a newer one needs a reload. That is tried once, since it may not help.
   * @param {string} blocked A URL.
   */
  #blocked(blocked) {
    const { sought, connection } = this.session;
    if (!sought || connection.status !== "connected") return;
    if (!blocked.startsWith(new URL(sought.url).origin)) return;
    if (this.profile.reloadedFor === sought.url) return;
    this.profile.reloadedFor = sought.url;
    if (sought.code) history.replaceState(null, "", `#${sought.code}`);
    location.reload();
  }

  #connected() {
    if (this.naming?.answered) {
      this.enter(this.naming.request);
      this.naming = null;
    } else {
      this.followRoute();
    }
  }
}

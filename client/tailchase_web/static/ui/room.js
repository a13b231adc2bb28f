// The screen for playing and watching.

/** @import { ClientRoom } from "../model/room.js" */
/** @import { App } from "./app.js" */
/** @import { Controls } from "./controls.js" */
import { dotted, gameTitle, status } from "../drawing/captions.js";
import { EMOTES, WATCHING_SPEEDS } from "../model/protocol.js";
import { Component, createRef, h } from "../vendor/preact.js";
import { BoardView } from "./board-view.js";
import { listen } from "./controls.js";
import { bdi, button, canvas, div, footer, h1, header, main, p, span } from "./dom.js";
import { reasoningPanel, scoreboard } from "./panels.js";
import { offerBar, overBoard, seatButton, waitingRoom } from "./room-cards.js";
import { RoomMenu } from "./room-menu.js";
import { action, backLink, icon, iconButton } from "./widgets.js";

/** How often the words are redrawn, for the timers among them. */
const TIMER_MS = 200;

/** @typedef {{open: "menu" | "setup" | "emotes" | null, explained: number | null}} State */

/**
 * Shows one room for as long as the player is in it, and takes their keys and swipes.
 * @extends {Component<{app: App, room: ClientRoom}, State>}
 */
export class RoomScreen extends Component {
  /**
   * @override
   * @type {State}
   */
  state = { open: null, explained: null };
  #view = new BoardView(this.props.app, this.props.room);
  /** @type {import("../vendor/preact.js").RefObject<HTMLCanvasElement>} */
  #canvas = createRef();
  #shown = new AbortController();

  /** @override */
  componentDidMount() {
    const { app, room } = this.props;
    const { signal } = this.#shown;
    /** @type {Controls["steer"]} */
    const steer = (player, way, at) =>
      room.steer(player, this.#view.viewport?.toBoard(way) ?? way, Math.round(at));
    listen(room, { steer, shortcuts: () => this.#shortcuts() }, signal);
    document.addEventListener("visibilitychange", () => document.hidden && this.#hold(), {
      signal,
    });
    addEventListener("resize", () => this.#view.invalidate(), { signal });
    const timer = setInterval(() => app.redraw(), TIMER_MS);
    signal.addEventListener("abort", () => clearInterval(timer));
    /** @param {number} now */
    const frame = (now) => {
      if (signal.aborted) return;
      requestAnimationFrame(frame);
      if (this.#canvas.current) this.#view.frame(this.#canvas.current, now);
    };
    requestAnimationFrame(frame);
  }

  /** @override */
  componentDidUpdate() {
    this.#view.invalidate();
  }

  /** @override */
  componentWillUnmount() {
    this.#shown.abort();
  }

  /** @override */
  render() {
    const { app, room } = this.props;
    const { open, explained } = this.state;
    const { board, state } = room;
    const { viewport } = this.#view;
    const pauseText = state.paused ? "Go on" : "Pause";
    const about = `The board: ${gameTitle(room.options.settings)}`;
    const wraps = (board ?? room.options).settings.wrap;
    return main(
      "room",
      header(
        "",
        backLink("#", "Leave the room"),
        h1({ class: "unseen", tabIndex: -1 }, `Room ${room.code}`),
        scoreboard(room),
        iconButton("menu", "Room menu", () => this.#open("menu")),
      ),
      div(
        "stage",
        state.phase === "waiting"
          ? waitingRoom(app, room, () => this.#open("setup"))
          : div(
              "frame",
              canvas({
                ref: this.#canvas,
                class: wraps ? "wraps" : "",
                role: "img",
                "aria-label": about,
              }),
              overBoard(app, room, viewport, () => this.#open("setup")),
            ),
        explained !== null &&
          reasoningPanel(room, explained, viewport, (seat) => this.#explain(seat)),
      ),
      div({ class: "bubbles", role: "log" }, this.#emotes(), offerBar(app, room)),
      footer(
        "",
        p("status", dotted(status(room), this.#lag())),
        !room.isBetweenMatches && seatButton(app, room),
        !room.options.people && this.#watchingTools(),
        room.canPause &&
          iconButton(state.paused ? "play" : "pause", pauseText, () => this.#togglePause()),
        this.#emotePicker(),
      ),
      (open === "menu" || open === "setup") &&
        h(RoomMenu, { app, room, page: open, onOpen: (page) => this.#open(page) }),
    );
  }

  #lag() {
    const { roundTrip } = this.props.app.session.connection.latency;
    return this.props.room.isSteering && `${roundTrip} ms`;
  }

  #watchingTools() {
    const { isOwner, state } = this.props.room;
    const explaining = this.state.explained !== null;
    return [
      button(
        {
          class: "why",
          "aria-pressed": explaining,
          onClick: () => this.#explain(explaining ? null : 0),
        },
        icon("eye"),
        span("", "Reasoning"),
      ),
      isOwner && [
        iconButton("minus", "Slower", () => this.#changeSpeed(-1)),
        span("speed", `${state.speed}/s`),
        iconButton("plus", "Faster", () => this.#changeSpeed(1)),
        iconButton("step", "Step", () => this.props.room.send({ type: "step" })),
      ],
    ];
  }

  get #hasEmotes() {
    const { app, room } = this.props;
    const company =
      new Set(room.people.map((seat) => seat.member)).size + room.state.spectators > 1;
    return company && app.session.has("emotes") && app.profile.preferences.emotes;
  }

  #emotes() {
    return (this.#hasEmotes ? this.props.room.emotes : [])
      .filter(({ emote }) => Object.hasOwn(EMOTES, emote))
      .map(({ name, emote, at }) =>
        p({ class: "bubble", key: at }, bdi("", name), " ", EMOTES[emote]),
      );
  }

  #emotePicker() {
    const picking = this.state.open === "emotes";
    const onClick = () => this.setState({ open: picking ? null : "emotes" });
    const choices = Object.entries(EMOTES).map(([name, text]) =>
      action(text, () => this.#emote(name)),
    );
    return (
      this.#hasEmotes && [
        button(
          { class: "round", "aria-label": "Emotes", "aria-expanded": picking, onClick },
          icon("chat"),
        ),
        picking && div("card picker", choices),
      ]
    );
  }

  #shortcuts() {
    const { app, room } = this.props;
    const { explained } = this.state;
    const menu = () => this.#open("menu");
    const pause = () => this.#togglePause();
    /** @type {Record<string, () => void>} */
    const keys = { escape: menu, "?": menu };
    keys.m = () => app.prefer({ sound: !app.profile.preferences.sound });
    if (room.offer) keys.o = () => app.enter({ type: "quick" });
    if (room.canPause) keys[" "] = keys.p = pause;
    if (!room.options.people) keys.e = () => this.#explain(explained === null ? 0 : null);
    if (!room.options.people && room.isOwner) {
      keys["+"] = keys["="] = () => this.#changeSpeed(1);
      keys["-"] = () => this.#changeSpeed(-1);
      keys["."] = () => room.send({ type: "step" });
    }
    for (const [index, name] of this.#hasEmotes ? Object.keys(EMOTES).entries() : []) {
      keys[index + 1] = () => this.#emote(name);
    }
    return keys;
  }

  /** @param {State["open"]} open */
  #open(open) {
    if (open) this.#hold();
    this.setState({ open });
  }

  /** Pause for a player who is looking away, unless other people are playing. */
  #hold() {
    const { room } = this.props;
    if (room.isSteering && room.canPause) room.send({ type: "pause", paused: true });
  }

  #togglePause() {
    const { room } = this.props;
    room.send({ type: "pause", paused: !room.state.paused });
  }

  /** @param {number} step */
  #changeSpeed(step) {
    const { room } = this.props;
    const speeds = step > 0 ? WATCHING_SPEEDS : [...WATCHING_SPEEDS].reverse();
    const speed = speeds.find((one) => (one - room.state.speed) * step > 0);
    if (speed) room.send({ type: "speed", speed });
  }

  /** @param {number | null} seat */
  #explain(seat) {
    this.props.room.askReasoning(seat === null ? [] : [seat]);
    this.#view.explained = seat;
    this.setState({ explained: seat });
  }

  /** @param {string} emote */
  #emote(emote) {
    this.props.room.send({ type: "emote", emote });
    this.setState({ open: null });
  }
}

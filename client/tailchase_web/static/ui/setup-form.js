// Choosing what a room plays, for a new room or for its next match.

/** @import * as m from "messages" */
/** @import { Setup } from "../model/setup.js" */
/** @import { App } from "./app.js" */
import { title } from "../drawing/captions.js";
import { isBattlesnake } from "../model/board.js";
import { range } from "../model/maps.js";
import { CHOICES, MAP_SUMMARIES, MAX_SNAKES, RULES } from "../model/protocol.js";
import { fittingSize, mapProblem, OPEN, optionsOf, roomOptions, setupOf } from "../model/setup.js";
import { Component, h } from "../vendor/preact.js";
import { button, div, fieldset, form, legend, p, path, svg } from "./dom.js";
import { choice, page, toggle } from "./widgets.js";

const ROUNDS = [1, 2, 3, 5];
const COUNTS = range(MAX_SNAKES + 1);
const PARTS = ["Watch", "Play", "Two at a keyboard"];
/** About how much of the window's height the bars above and below a board take. */
const BAR_PIXELS = 130;
const CONNECTED = "It thinks on its author's machine, so the match is not rated.";

/** @param {App} app */
export function createPage(app) {
  const base = roomOptions({ people: 2, substitute: app.profile.preferences.difficulty });
  /** @type {Props["onSubmit"]} */
  const onSubmit = (options, seats) => app.meet({ type: "create", options, seats });
  return page("Create a room", h(SetupForm, { app, base, isNew: true, onSubmit }));
}

/**
 * @typedef {object} Props
 * @property {App} app
 * @property {m.RoomOptions} base The options to start from.
 * @property {boolean} isNew
 * @property {string} [verb] What its button says, if not the usual.
 * @property {string} [problem] Why the last choices were refused.
 * @property {(options: m.RoomOptions, seats: number) => void} onSubmit
 */

/**
 * Offers the same choices as the terminal does, and keeps them if the server refuses.
 * @extends {Component<Props, Setup>}
 */
export class SetupForm extends Component {
  /** @override */
  state = setupOf(this.props.base);

  /** @override */
  render() {
    const { app, base, isNew, verb, onSubmit } = this.props;
    const misfit = mapProblem(this.state, base);
    const problem = misfit ?? this.props.problem;
    const options = optionsOf(this.state, base);
    // A bot that has dialled in may have gone by the time that a seat is left empty.
    if (app.session.rooms?.bots.some(({ name }) => name === options.substitute))
      options.substitute = app.profile.preferences.difficulty;
    return form(
      {
        class: "setup",
        onSubmit: (event) => {
          event.preventDefault();
          if (!misfit) onSubmit(options, Math.min(this.state.seats, options.people));
        },
      },
      fieldset("card", legend("", "The game"), preview(options.settings), this.#game()),
      fieldset("card", legend("", "The players"), this.#players()),
      div(
        "submit",
        problem && p({ class: "bad", role: "alert" }, problem),
        button("primary", verb ?? (isNew ? "Create the room" : "Use these from the next match")),
      ),
    );
  }

  #game() {
    const { rules, size, map, wrap, food, speed, rounds } = this.state;
    const fit = fittingSize([innerWidth, innerHeight - BAR_PIXELS]);
    const sizes = isBattlesnake(rules)
      ? CHOICES.battlesnakeSizes
      : [...new Set([...CHOICES.sizes, fit])];
    const showSize = (/** @type {string} */ one) =>
      (one === fit ? "Fit: " : "") + one.replace("x", "×");
    const maps = [OPEN, ...Object.keys(MAP_SUMMARIES)];
    const { summary, wraps, ignores } = RULES[rules];
    return [
      choice(
        "Rules",
        { value: rules, among: Object.keys(RULES), show: title, note: summary },
        (next) => this.#setRules(next),
      ),
      choice("Size", { value: size, among: sizes, show: showSize }, this.#set("size")),
      choice(
        "Map",
        { value: map, among: maps, show: title, note: MAP_SUMMARIES[map] },
        this.#set("map"),
      ),
      !ignores.includes("food") &&
        choice(
          "Food",
          {
            value: food,
            among: CHOICES.foods,
            show: (n) => `${n ?? "Auto"}`,
            note: food ? "" : "One for every two snakes.",
          },
          this.#set("food"),
        ),
      choice(
        "Speed",
        { value: speed, among: CHOICES.speeds, note: "Moves a second." },
        this.#set("speed"),
      ),
      choice(
        "Rounds",
        { value: rounds, among: ROUNDS, show: (n) => `First to ${n}` },
        this.#set("rounds"),
      ),
      !wraps &&
        toggle(
          "Wrap",
          { value: wrap, note: "Leave by one edge, enter by the other." },
          this.#set("wrap"),
        ),
    ];
  }

  #players() {
    const { app, isNew } = this.props;
    const { people, bots, bot, fill, seats, winnerStays, private: hidden } = this.state;
    const { connection, rooms } = app.session;
    const connected = rooms?.bots.map(({ name }) => ({ name, summary: CONNECTED })) ?? [];
    const known = [...(connection.welcome?.bots ?? []), ...connected];
    const names = known.map(({ name }) => name);
    const summary = known.find(({ name }) => name === bot)?.summary;
    const canQueue = app.session.has("queue") && people > 0 && people + bots > 1;
    const parts = range(Math.min(people + 1, PARTS.length));
    const part = Math.min(seats, people);
    return [
      choice(
        "People",
        { value: people, among: COUNTS, note: "With 0, only bots play." },
        this.#set("people"),
      ),
      choice("Bots", { value: bots, among: COUNTS }, this.#set("bots")),
      choice("Which bot", { value: bot, among: names, note: summary }, this.#set("bot")),
      isNew &&
        choice("You", { value: part, among: parts, show: (n) => PARTS[n] }, this.#set("seats")),
      people > 1 &&
        toggle(
          "Fill seats",
          { value: fill, note: "Bots take the seats left empty." },
          this.#set("fill"),
        ),
      canQueue &&
        toggle(
          "Winner stays on",
          { value: winnerStays, note: "Losers give way to a queue." },
          this.#set("winnerStays"),
        ),
      isNew &&
        toggle(
          "Private",
          { value: hidden, note: "Found only by its code or link." },
          this.#set("private"),
        ),
    ];
  }

  /**
   * Battlesnake's rules are played on boards of other sizes.
   * @param {string} rules
   */
  #setRules(rules) {
    const keepsSize = isBattlesnake(rules) === isBattlesnake(this.state.rules);
    this.setState({ rules, size: keepsSize ? this.state.size : RULES[rules].size.join("x") });
  }

  /**
   * @template {keyof Setup} Key
   * @param {Key} key
   * @returns {(value: Setup[Key]) => void}
   */
  #set(key) {
    return (value) => this.setState({ [key]: value });
  }
}

/** @param {m.GameSettings} settings */
function preview({ width, height, walls, wrap }) {
  const squares = walls.map((cell) => `M${cell % width} ${Math.floor(cell / width)}h1v1h-1z`);
  return svg(
    { class: "preview", viewBox: `-1 -1 ${width + 2} ${height + 2}`, "aria-hidden": true },
    path({ class: wrap ? "ground wraps" : "ground", d: `M0 0H${width}V${height}H0z` }),
    path({ d: squares.join("") }),
  );
}

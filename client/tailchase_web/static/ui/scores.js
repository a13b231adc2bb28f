// High scores, records against the AI, ratings and recent matches.

/** @import * as m from "messages" */
/** @import { App } from "./app.js" */
import { dotted, gameTitle, signed } from "../drawing/captions.js";
import { grouped } from "../drawing/outcomes.js";
import { Component } from "../vendor/preact.js";
import {
  bdi,
  div,
  h2,
  li,
  p,
  section,
  small,
  span,
  table,
  tbody,
  td,
  th,
  thead,
  tr,
  ul,
} from "./dom.js";
import { action, page } from "./widgets.js";

/**
 * Asks for the scores when it opens, and if that fails, again on request or on a new connection.
 * @extends {Component<{app: App}, {scores?: m.Scores, problem?: string}>}
 */
export class ScoresPage extends Component {
  /** @type {m.Welcome | null} That of the connection that was last asked. */
  #asked = null;

  /** @override */
  componentDidMount() {
    this.#load();
  }

  /** @override */
  componentDidUpdate() {
    const { problem, scores } = this.state;
    if (problem && !scores && this.#asked !== this.props.app.session.connection.welcome)
      this.#load();
  }

  /** @override */
  render() {
    const { scores, problem } = this.state;
    if (scores) return page("Scores", div("boards", sections(scores)));
    const retry = problem && action("Try again", () => this.#load());
    return page(
      "Scores",
      section("card", p({ role: "alert" }, problem ?? "Reading the scores…"), retry),
    );
  }

  #load() {
    const { app } = this.props;
    this.#asked = app.session.connection.welcome;
    app.attempt(
      async () => this.setState({ scores: await app.session.scores() }),
      (problem) => this.setState({ problem }),
    );
  }
}

/** @param {m.Scores} scores */
function sections({ tables, records, ratings, recent }) {
  const highScores = tables.map(({ game, scores }) => [
    p("muted", category(game)),
    grid(
      ["Player", "Food"],
      scores.map((one) => [ranked(one), grouped(one.score)]),
    ),
  ]);
  const duels = records.map(({ bot, wins, losses, draws }) => [bot, wins, losses, draws]);
  const rated = ratings.map((one) => [ranked(one), one.rating, grouped(one.matches)]);
  return [
    card(
      "Ratings",
      rated.length
        ? grid(["Player", "Rating", "Matches"], rated)
        : empty("No ratings yet. Any match with a rival is rated."),
    ),
    card(
      "High scores",
      tables.length
        ? highScores
        : empty("No high scores yet. Play alone or against the AI to set one."),
    ),
    card("Against the AI", grid(["Your duels with", "Won", "Lost", "Drawn"], duels)),
    card(
      "Recent matches",
      recent.length ? ul("list", recent.map(pastMatch)) : empty("No matches yet."),
    ),
  ];
}

/** @typedef {import("../vendor/preact.js").ComponentChildren} Children */

/** @type {(title: string, content: Children) => Children} */
const card = (title, content) => section("card", h2("", title), content);

/** @param {string} text */
const empty = (text) => p("empty", text);

/** @param {m.Category} game */
const category = (game) => dotted(gameTitle(game), `speed ${game.speed}`, game.variant);

/** @type {(headings: string[], rows: Children[][]) => Children} */
const grid = (headings, rows) =>
  table(
    "",
    thead(
      "",
      tr(
        "",
        headings.map((heading) => th({ scope: "col" }, heading)),
      ),
    ),
    tbody(
      "",
      rows.map((cells) =>
        tr(
          "",
          cells.map((cell) => td("", cell)),
        ),
      ),
    ),
  );

/** @param {{rank: number | null, name: string, you: boolean, bot?: boolean}} player */
const ranked = ({ rank, name, you, bot }) => [
  span("rank", rank ?? "-"),
  bdi("", name),
  (you || bot) && [" ", span(you ? "tag you" : "tag", you ? "you" : "bot")],
];

/** @param {m.PastMatch} match */
function pastMatch({ at, game, players, counted }) {
  const when = new Date(at * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  const about = dotted(when, category(game), !counted && "did not count");
  return li("", span("grow", summary(players), small("", about)));
}

/**
 * How a match ended, in words.
 * @param {m.Finisher[]} players In order of place.
 */
function summary(players) {
  const [first, second] = players;
  if (!second) return [finisher(first), ` ate ${grouped(first.score)} food`];
  if (players.length > 2) {
    return players.map((one) => [`${one.place}. `, finisher(one), one.left ? " left " : " "]);
  }
  const verb = first.place === second.place ? " drew with " : " beat ";
  const how = second.left ? ", who left" : `, ${first.wins}-${second.wins} in rounds`;
  return [finisher(first), verb, finisher(second), how];
}

/** @param {m.Finisher} player */
const finisher = ({ name, bot, rating_change }) => [
  bdi("", name ?? "a guest"),
  bot && " (bot)",
  rating_change !== null && ` [${signed(rating_change)}]`,
];

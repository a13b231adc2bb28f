// A recorded game on screen: its players, its board and its result.

/** @import * as m from "messages" */
/** @import { Playback } from "../../model/playback.js" */
/** @import { App } from "../app.js" */
import { foodTarget } from "../../drawing/captions.js";
import { paint } from "../../drawing/painter.js";
import { Component, createRef } from "../../vendor/preact.js";
import { fittedPen } from "../board-view.js";
import { bdi, canvas, div, h2, li, p, small, span, strong, ul } from "../dom.js";
import { emblem } from "../widgets.js";
import { aboutEnding } from "./words.js";

/** A board at rest is painted only this often, to spare a phone's battery. */
const RESTING_MS = 200;

/**
 * Advances its playback and paints it at the display's rate. `footer` is drawn again on each tick.
 * @extends {Component<{
 *   app: App,
 *   record: m.GameRecord,
 *   playback: Playback,
 *   footer?: () => import("../../vendor/preact.js").ComponentChildren,
 * }>}
 */
export class GameView extends Component {
  /** @type {import("../../vendor/preact.js").RefObject<HTMLCanvasElement>} */
  #canvas = createRef();
  #request = 0;
  #paintedAt = 0;

  /** @override */
  componentDidMount() {
    const frame = (/** @type {number} */ now) => {
      this.#request = requestAnimationFrame(frame);
      const { playback } = this.props;
      const [{ position }, wasPlaying] = [playback.replay, playback.playing];
      playback.advance(now);
      if (wasPlaying || now - this.#paintedAt > RESTING_MS) this.#paint(now);
      if (position !== playback.replay.position || wasPlaying !== playback.playing)
        this.forceUpdate();
    };
    this.#request = requestAnimationFrame(frame);
  }

  /** @override */
  componentWillUnmount() {
    cancelAnimationFrame(this.#request);
  }

  /** @override */
  render() {
    const { record, playback, footer } = this.props;
    const { board, colours, position, last } = playback.replay;
    const byFood = foodTarget(board) !== null;
    const chips = record.players.map(({ name, rating }, seat) => {
      const { body, score, health, death } = board.snakes[seat];
      return li(
        `chip snake-${colours[seat]}${death ? " out" : ""}`,
        emblem(colours[seat]),
        span("who", bdi("", name), small("", `rated ${rating}`, health !== null && ` ♥${health}`)),
        span("unseen", byFood ? "food" : "length"),
        strong("", byFood ? score : body.length),
      );
    });
    const look = board.settings.wrap ? "wraps" : "";
    this.#paintedAt = 0;
    return div(
      "recorded",
      ul({ class: "scoreboard", "aria-label": "Players" }, chips),
      div(
        "frame",
        canvas({ ref: this.#canvas, class: look, role: "img", "aria-label": "The board" }),
      ),
      div({ class: "verdict", role: "status" }, position === last && this.#verdict()),
      footer?.(),
    );
  }

  #verdict() {
    const { record } = this.props;
    const headline = record.winner === null ? "Draw" : `${record.players[record.winner].name} wins`;
    return [h2("", headline), p("muted", `${aboutEnding(record)}.`)];
  }

  /** @param {number} now */
  #paint(now) {
    const { app, playback } = this.props;
    const { board, colours, deaths } = playback.replay;
    const pen = this.#canvas.current && fittedPen(app, this.#canvas.current, board);
    if (!pen) return;
    this.#paintedAt = now;
    const figures = board.snakes.map((snake, seat) => ({
      ...snake,
      facing: snake.heading,
      progress: app.hasMotion && !snake.death ? playback.progress : 1,
      fed: false,
      colour: colours[seat],
      own: false,
    }));
    const [food, dying] = [[...board.food.keys()], deaths.map((death) => death.seat)];
    const bare = { labels: [], labelHeight: 0, layers: [], bursts: [], pulse: 0 };
    paint(pen, { board, figures, food, dying, ...bare });
  }
}

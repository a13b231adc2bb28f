// Watching one of a ladder's games.

/** @import * as m from "messages" */
import { REPLAY_SPEED } from "../../model/ladder-protocol.js";
import { Playback } from "../../model/playback.js";
import { WATCHING_SPEEDS } from "../../model/protocol.js";
import { h } from "../../vendor/preact.js";
import { div, h1, header, input, main, span } from "../dom.js";
import { backLink, iconButton, subpage } from "../widgets.js";
import { GameView } from "./game-view.js";
import { LadderPage } from "./ladder-page.js";
import { when } from "./words.js";

/**
 * Plays a stored game, with keys and a bar for seeking.
 * @extends {LadderPage<{id: number}>}
 */
export class ReplayPage extends LadderPage {
  /** @type {{record: m.GameRecord, playback: Playback} | null} */
  #game = null;
  #shown = new AbortController();

  /** @override */
  async read() {
    const { record, replay } = await this.ladder.game(this.props.id);
    const playback = new Playback(replay, REPLAY_SPEED);
    this.#game = { record, playback };
    addEventListener("keydown", (event) => this.#press(event, playback), this.#shown);
  }

  /** @override */
  componentWillUnmount() {
    super.componentWillUnmount();
    this.#shown.abort();
  }

  /** @override */
  render() {
    const { app, id } = this.props;
    const { previous } = app;
    const back = previous.page === "bot" ? `#/bot/${previous.argument}` : "#/ladder";
    if (!this.#game) return subpage(back, `Game ${id}`, this.pending("Reading the replay…"));
    const { record, playback } = this.#game;
    return main(
      "replay",
      header(
        "",
        backLink(back),
        h1({ tabIndex: -1 }, `Game ${id}`),
        span("muted", when(record.ended_at)),
      ),
      h(GameView, { app, record, playback, footer: () => this.#controls(playback) }),
    );
  }

  /** @param {Playback} playback */
  #controls(playback) {
    const { position, last } = playback.replay;
    const { playing, speed } = playback;
    /** @type {(change: () => void) => () => void} */
    const doing = (change) => () => {
      change();
      this.props.app.redraw();
    };
    return div(
      "controls",
      input({
        type: "range",
        max: last,
        value: position,
        "aria-label": "Tick",
        onInput: (event) => doing(() => playback.seek(event.currentTarget.valueAsNumber))(),
      }),
      iconButton(
        "back",
        "Step back",
        doing(() => playback.step(-1)),
      ),
      iconButton(
        playing ? "pause" : "play",
        playing ? "Pause" : "Play",
        doing(() => playback.toggle()),
      ),
      iconButton(
        "step",
        "Step on",
        doing(() => playback.step(1)),
      ),
      span("status", `tick ${position}`),
      iconButton(
        "minus",
        "Slower",
        doing(() => changeSpeed(playback, -1)),
      ),
      span("speed", `${speed}/s`),
      iconButton(
        "plus",
        "Faster",
        doing(() => changeSpeed(playback, 1)),
      ),
    );
  }

  /**
   * @param {KeyboardEvent} event
   * @param {Playback} playback
   */
  #press(event, playback) {
    const { key, target } = event;
    const isTaken = target instanceof Element && target.closest(key === " " ? "button" : "dialog");
    if (event.ctrlKey || event.metaKey || event.altKey || isTaken) return;
    if (key === " " || key.toLowerCase() === "p") playback.toggle();
    else if (key === "ArrowLeft" || key === ",") playback.step(-1);
    else if (key === "ArrowRight" || key === ".") playback.step(1);
    else if (key === "Home") playback.seek(0);
    else if (key === "End") playback.seek(playback.replay.last);
    else if (key === "-") changeSpeed(playback, -1);
    else if (key === "+" || key === "=") changeSpeed(playback, 1);
    else return;
    event.preventDefault();
    this.props.app.redraw();
  }
}

/**
 * @param {Playback} playback
 * @param {number} step
 */
function changeSpeed(playback, step) {
  const place = WATCHING_SPEEDS.indexOf(playback.speed);
  playback.speed = WATCHING_SPEEDS[place + step] ?? playback.speed;
}

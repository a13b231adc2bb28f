// The ladder for a whole room to watch.

/** @import * as m from "messages" */
import { PROJECTOR, REPLAY_SPEED } from "../../model/ladder-protocol.js";
import { Playback } from "../../model/playback.js";
import { now, sleep } from "../../net/connection.js";
import { Failure } from "../../net/handshake.js";
import { RETRY_MS } from "../../net/ladder.js";
import { h } from "../../vendor/preact.js";
import { div, h1, header, main, p, section, span } from "../dom.js";
import { action, backLink } from "../widgets.js";
import { GameView } from "./game-view.js";
import { LadderPage } from "./ladder-page.js";
import { grid, legend, standingColumns } from "./tables.js";
import { aboutSeason } from "./words.js";

/** More would be too small to read from the back of a room. ladder.css makes this many fit. */
const ROWS_PER_PAGE = 18;

/**
 * Plays one featured game after another beside the standings, which turn their own pages. It needs
 * no input, and waits for a server that has gone for as long as that takes.
 * @extends {LadderPage<{}>}
 */
export class ProjectorPage extends LadderPage {
  /** @type {{record: m.GameRecord, playback: Playback} | null} */
  #game = null;
  /** Why no game is shown. */
  #noGame = "";
  #openedAt = now();
  #pager = setInterval(() => this.props.app.redraw(), 1000);
  /** @type {WakeLockSentinel | undefined} */
  #awake;

  /** @override */
  async read() {
    const { app } = this.props;
    app.session.connection.neverGivesUp = true;
    await Promise.all([this.ladder.follow(() => app.redraw()), this.#showGames()]);
  }

  /** @override */
  componentWillUnmount() {
    super.componentWillUnmount();
    this.props.app.session.connection.neverGivesUp = false;
    clearInterval(this.#pager);
    this.#awake?.release();
  }

  /** @override */
  render() {
    const { app } = this.props;
    const { standings, connection } = app.session;
    const problem = connection.isDown ? "Connection lost. Reconnecting…" : this.ladder.problem;
    const canFill = document.fullscreenEnabled && !document.fullscreenElement;
    return main(
      "projector",
      header(
        "",
        backLink("#/ladder"),
        h1({ tabIndex: -1 }, "Bot ladder"),
        problem
          ? p({ class: "bad grow", role: "alert" }, problem)
          : p("muted grow", standings && aboutSeason(standings)),
        canFill &&
          action("Full screen", () => document.documentElement.requestFullscreen(), "quiet"),
      ),
      this.#game ? h(GameView, { app, ...this.#game }) : div("recorded", p("empty", this.#noGame)),
      standings && this.#table(standings),
    );
  }

  async #showGames() {
    while (!this.ladder.isClosed) {
      let ms = 2 * RETRY_MS;
      try {
        const { record, replay } = await this.ladder.game(null);
        const speed = Math.max(REPLAY_SPEED, Math.ceil(replay.last / PROJECTOR.gameSeconds));
        this.#game = { record, playback: new Playback(replay, speed) };
        ms = 1000 * (replay.last / speed + PROJECTOR.resultSeconds);
        this.#stayAwake();
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        this.#noGame = error.message;
        // The host may have removed one of its bots, for its name.
        if (error.code === "failed") this.#game = null;
      }
      this.props.app.redraw();
      await sleep(ms);
    }
  }

  /** A browser grants this only to a secure page in view, and takes it back from a hidden one. */
  async #stayAwake() {
    if (this.#awake && !this.#awake.released) return;
    this.#awake = await navigator.wakeLock?.request().catch(() => undefined);
    if (this.ladder.isClosed) this.#awake?.release();
  }

  /** @param {m.Standings} standings */
  #table(standings) {
    const { rows } = standings;
    const pages = Math.max(1, Math.ceil(rows.length / ROWS_PER_PAGE));
    const page = Math.floor((now() - this.#openedAt) / 1000 / PROJECTOR.pageSeconds) % pages;
    // Pages of one length read better than a full one and a nearly empty one.
    const length = Math.ceil(rows.length / pages);
    const playing = this.#game?.record.players.map((player) => player.name) ?? [];
    const look = (/** @type {m.Standing} */ { name, mark }) => {
      const colour = this.#game?.playback.replay.colours[playing.indexOf(name)];
      return colour === undefined ? (mark ? "muted" : "") : `playing snake-${colour}`;
    };
    const shown = rows.slice(page * length, (page + 1) * length);
    return section(
      { class: "card", "aria-label": "Standings" },
      grid(standingColumns(standings, null), shown, (row) => ({ key: row.name, class: look(row) })),
      p(
        "row key muted",
        legend(standings),
        pages > 1 && span("pager", `Page ${page + 1} of ${pages}`),
      ),
    );
  }
}

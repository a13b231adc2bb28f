// One bot's versions and games.

/** @import * as m from "messages" */
/** @import { Column } from "./tables.js" */
import { dotted } from "../../drawing/captions.js";
import { a, bdi, div, h2, li, p, section, small, span, strong, ul } from "../dom.js";
import { action, icon, subpage } from "../widgets.js";
import { LadderPage } from "./ladder-page.js";
import { challengeLink, standingsLink } from "./links.js";
import { FAILED, grid, RECORD, ratingColumns } from "./tables.js";
import { aboutEnding, counted, when } from "./words.js";

/** An author who saves often has hundreds, many unplayed, which would push the games out of sight. */
const VERSIONS_AT_FIRST = 5;

/**
 * Shows a bot's season as it was when last read, so that rows hold still to be chosen.
 * @extends {LadderPage<{name: string, season: number | null}>}
 */
export class HistoryPage extends LadderPage {
  /** @type {m.History | null} */
  #history = null;
  #showsEveryVersion = false;

  /** @override */
  async read() {
    this.#history = await this.ladder.history(this.props.name, this.props.season);
  }

  /** @override */
  render() {
    const { app, name, season } = this.props;
    const history = this.#history;
    const back = standingsLink(season);
    if (!history) return subpage(back, name, this.pending("Reading its history…"));
    const isConnected = app.session.rooms?.bots.some((bot) => bot.name === history.name);
    return subpage(
      back,
      history.name,
      div(
        "ladder",
        div(
          "row",
          p("about muted", `Season ${history.season}`),
          action("Refresh", () => app.attempt(() => this.read())),
          isConnected &&
            a(
              { class: "button primary", href: challengeLink(history.name) },
              icon("bolt"),
              "Challenge",
            ),
        ),
        history.versions.length > 0 && this.#versions(history.versions),
        this.#games(history),
      ),
    );
  }

  /** @param {m.VersionRecord[]} versions */
  #versions(versions) {
    const telling = versions.filter((one, place) => place === 0 || one.rating !== null);
    const shown = this.#showsEveryVersion ? versions : telling.slice(0, VERSIONS_AT_FIRST);
    const about = (/** @type {m.VersionRecord} */ one) => [
      strong("", one.number),
      " ",
      bdi("muted", one.label),
      small("", when(one.entered_at)),
      small("instead", dotted(RECORD[2](one), counted(one.failed_moves, "failed move"))),
    ];
    /** @type {Column<m.VersionRecord>[]} */
    const columns = [
      ["Version", "version", about],
      ...ratingColumns(shown, ({ rating, margin }) =>
        rating === null ? null : { rating, margin },
      ),
      RECORD,
      FAILED,
    ];
    const showAll = () => {
      this.#showsEveryVersion = true;
      this.props.app.redraw();
    };
    return section(
      "card",
      h2("", "Versions"),
      grid(columns, shown, (one) => ({ key: one.number })),
      shown.length < versions.length && action(`Show all ${versions.length}`, showAll),
    );
  }

  /** @param {m.History} history */
  #games(history) {
    const { name, season, games, more } = history;
    const readOlder = async () => {
      const older = await this.ladder.history(name, season, games[games.length - 1].id);
      this.#history = { ...history, games: [...games, ...older.games], more: older.more };
    };
    return section(
      "card",
      h2("", "Games"),
      ul(
        "list",
        games.map((game) => gameRow(name, game)),
      ),
      more && games.length
        ? action("Older games", () => this.props.app.attempt(readOlder))
        : p("empty", "A game is listed for as long as the server stores its replay."),
    );
  }
}

/**
 * A game as the bot with that name played it.
 * @param {string} name
 * @param {m.GameRecord} game
 */
function gameRow(name, game) {
  const { id, players, winner, ticks, ended_at } = game;
  const seat = Math.max(0, players.map((player) => player.name).indexOf(name));
  const { version, rating, failed_moves } = players[seat];
  const rivals = players.filter((_, other) => other !== seat).map((player) => player.name);
  const result = winner === null ? "Drew" : winner === seat ? "Won" : "Lost";
  const about = dotted(
    aboutEnding(game),
    counted(ticks, "tick"),
    failed_moves && counted(failed_moves, "failed move"),
    `version ${version}, rated ${rating}`,
    when(ended_at),
  );
  return li(
    { key: id },
    span(`tag result ${result.toLowerCase()}`, result),
    span("grow", strong("", "against ", bdi("", rivals.join(", "))), small("", about)),
    a(
      { class: "button round", href: `#/game/${id}`, "aria-label": `Watch game ${id}` },
      icon("play"),
    ),
  );
}

// A ladder's standings.

/** @import * as m from "messages" */
import { a, div, p, section, span } from "../dom.js";
import { NOT_CONNECTED } from "../home.js";
import { icon, page } from "../widgets.js";
import { LadderPage } from "./ladder-page.js";
import { botLink, standingsLink } from "./links.js";
import { grid, legend, standingColumns } from "./tables.js";
import { aboutSeason } from "./words.js";

/**
 * Shows the present season as it changes, or an earlier one.
 * @extends {LadderPage<{season: number | null}>}
 */
export class StandingsPage extends LadderPage {
  /** @type {m.Standings | null} */
  #past = null;

  /** @override */
  async read() {
    const { app, season } = this.props;
    if (season === null) return this.ladder.follow(() => app.redraw());
    this.#past = await this.ladder.standings(season);
    if (this.#past.ended_at === null && !this.ladder.isClosed) location.replace("#/ladder");
  }

  /** @override */
  render() {
    const { app, season } = this.props;
    const standings = season === null ? app.session.standings : this.#past;
    if (!standings) return page("Bot ladder", this.pending("Reading the standings…"));
    const { rows } = standings;
    const problem = app.session.connection.isDown ? NOT_CONNECTED : this.ladder.problem;
    const columns = standingColumns(standings, (name) => botLink(name, season));
    return page(
      "Bot ladder",
      div(
        "ladder",
        div("row", p("about muted", aboutSeason(standings)), links(standings)),
        problem && p({ class: "bad", role: "alert" }, problem),
        section(
          "card",
          grid(columns, rows, (row) => ({ key: row.name, class: row.mark ? "muted" : "" })),
          rows.every((row) => row.mark) && p("empty", "No bot has entered this season."),
          p("row key muted", legend(standings), span("", "± With 95% confidence")),
        ),
      ),
    );
  }
}

/** @param {m.Standings} standings */
function links({ season, ended_at }) {
  const other = (/** @type {number} */ number) =>
    a({ class: "button", href: standingsLink(number) }, `Season ${number}`);
  return [
    season > 1 && other(season - 1),
    ended_at !== null && other(season + 1),
    ended_at === null && [
      a({ class: "button", href: "#/challenge" }, icon("bolt"), "Challenge"),
      a({ class: "button primary", href: "#/projector" }, icon("eye"), "Projector"),
    ],
  ];
}

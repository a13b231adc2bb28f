// The tables of standings and versions, and the parts that they share.

/** @import * as m from "messages" */
/** @import { ComponentChildren } from "../../vendor/preact.js" */
import { dotted } from "../../drawing/captions.js";
import { grouped } from "../../drawing/outcomes.js";
import { a, bdi, path, small, span, svg, table, tbody, td, th, thead, tr } from "../dom.js";
import { counted } from "./words.js";

/**
 * @template Row
 * @typedef {[heading: string, look: string, cell: (row: Row) => ComponentChildren]} Column
 *   `look` is its class. A narrow table leaves out those that are "extra", and then "more".
 */
/** @typedef {{rating: number, margin: number} | null} Interval Null if it has not played. */

/**
 * @template Row
 * @param {Column<Row>[]} columns
 * @param {Row[]} rows
 * @param {(row: Row) => {key: unknown, class?: string}} attributes
 */
export const grid = (columns, rows, attributes) =>
  table(
    "",
    thead(
      "",
      tr(
        "",
        columns.map(([heading, look]) => th({ scope: "col", class: look }, heading)),
      ),
    ),
    tbody(
      "",
      rows.map((row) =>
        tr(
          attributes(row),
          columns.map(([, look, cell]) => td(look, cell(row))),
        ),
      ),
    ),
  );

/**
 * The columns for a rating and its interval. Their scale spans the ratings and the narrowest
 * margin, so that a newcomer's wide interval does not squeeze the rest.
 * @template Row
 * @param {Row[]} rows
 * @param {(row: Row) => Interval} intervalOf
 * @returns {Column<Row>[]}
 */
export function ratingColumns(rows, intervalOf) {
  const known = rows.flatMap((row) => intervalOf(row) ?? []);
  const ratings = known.map(({ rating }) => rating);
  const margins = known.map(({ margin }) => margin).filter(Boolean);
  const spare = margins.length ? Math.min(...margins) : 1;
  const [low, high] = [Math.min(...ratings) - spare, Math.max(...ratings) + spare];
  const x = (/** @type {number} */ rating) =>
    Math.max(0, Math.min(100, (100 * (rating - low)) / (high - low)));
  const figure = (/** @type {Interval} */ one) =>
    one ? [one.rating, " ", span("margin", one.margin ? `±${one.margin}` : "")] : "-";
  const bar = (/** @type {Interval} */ one) =>
    one &&
    svg(
      { viewBox: "-4 -5 108 10", "aria-hidden": true },
      path({ d: `M${x(one.rating - one.margin)} 0H${x(one.rating + one.margin)}` }),
      path({ class: "point", d: `M${x(one.rating)} 0h0` }),
    );
  return [
    ["Rating", "rating", (row) => figure(intervalOf(row))],
    ["95% interval", "interval extra", (row) => bar(intervalOf(row))],
  ];
}

/** @type {Column<{wins: number, draws: number, losses: number}>} */
export const RECORD = ["Won-drew-lost", "more", (row) => `${row.wins}-${row.draws}-${row.losses}`];

/** @type {Column<{failed_moves: number}>} */
export const FAILED = [
  "Failed moves",
  "more",
  (row) => span(row.failed_moves ? "failed" : "", grouped(row.failed_moves)),
];

/**
 * @param {m.Standings} standings
 * @param {((name: string) => string) | null} link The address of a bot's history, if it is wanted.
 * @returns {Column<m.Standing>[]}
 */
export function standingColumns({ rows, ended_at }, link) {
  const name = (/** @type {m.Standing} */ row) => {
    const state = row.mark ? "built-in" : row.connected ? "connected" : "away";
    const counts = dotted(
      counted(row.games, "game"),
      row.failed_moves && counted(row.failed_moves, "failed move"),
    );
    return [
      (row.mark || ended_at === null) &&
        span({ class: `lamp ${state}`, role: "img", "aria-label": state, title: state }),
      link ? a({ href: link(row.name) }, bdi("", row.name)) : bdi("", row.name),
      link && !row.mark && small("instead", counts),
    ];
  };
  return [
    ["Rank", "place", (row) => (row.mark ? "" : (row.rank ?? "?"))],
    ["Bot", "name", name],
    ...ratingColumns(rows, (row) => (row.games || row.mark ? row : null)),
    ["Games", "more", (row) => grouped(row.games)],
    [RECORD[0], "extra", RECORD[2]],
    FAILED,
    ["Version", "extra", (row) => (row.mark ? "" : row.version)],
  ];
}

/** @param {m.Standings} standings */
export const legend = ({ ended_at }) => [
  ended_at === null && [
    span("", span("lamp connected"), "Connected"),
    span("", span("lamp away"), "Away"),
  ],
  span("", span("lamp built-in"), "Built in"),
  span("", "? Too few games"),
];

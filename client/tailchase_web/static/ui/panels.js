// The figures beside a board: each player's score, and a bot's reasoning.

/** @import * as m from "messages" */
/** @import { Viewport } from "../drawing/viewport.js" */
/** @import { ClientRoom } from "../model/room.js" */
import { foodTarget } from "../drawing/captions.js";
import { grouped } from "../drawing/outcomes.js";
import { layersOf } from "../drawing/overlay.js";
import { range } from "../model/maps.js";
import { aside, bdi, button, div, li, p, small, span, strong, ul } from "./dom.js";
import { emblem } from "./widgets.js";

const ARROWS = "↑→↓←";
const SAMPLES = { field: "#", cycle: "↻", ghost: "◯", trail: "•─•" };
/** With more rounds to win than this, wins are a number and not a row of dots. */
const MOST_DOTS = 5;

/** @param {ClientRoom} room */
export function scoreboard({ board, players, state, you }) {
  if (!board) return null;
  const target = foodTarget(board);
  const chips = players.map((seat, index) => {
    const { body, score, health, death } = board.snakes[index];
    const byFood = target !== null || players.length === 1;
    const note = seat.left
      ? "left"
      : seat.stand_in
        ? "away"
        : death && players.length > 1
          ? "out"
          : "";
    return li(
      `chip snake-${seat.colour}${index === you ? " own" : ""}${note ? " out" : ""}`,
      emblem(seat.colour),
      span(
        "who",
        bdi("", index === you ? "You" : seat.name),
        small(
          "",
          wins(seat, state),
          note ||
            (health !== null &&
              span({ role: "img", "aria-label": `health ${health}` }, `♥${health}`)),
        ),
      ),
      span("unseen", byFood ? "food" : "length"),
      strong("", grouped(byFood ? score : body.length), target !== null && small("", `/${target}`)),
    );
  });
  return ul(
    { class: chips.length > 3 ? "scoreboard crowded" : "scoreboard", "aria-label": "Players" },
    chips,
  );
}

/**
 * Rounds won in this match or, where a match is one round, matches won in this room.
 * @param {m.SeatView} seat
 * @param {m.RoomState} state
 */
function wins({ wins, tally }, { wins_needed }) {
  if (wins_needed === 1) return tally > 0 && span("", `${tally} won`);
  const dots = range(wins_needed).map((round) => span(round < wins ? "dot won" : "dot"));
  return span(
    { role: "img", "aria-label": `${wins} of ${wins_needed} rounds won` },
    wins_needed > MOST_DOTS ? `${wins}/${wins_needed}` : dots,
  );
}

/**
 * @param {ClientRoom} room
 * @param {number} explained A seat.
 * @param {Viewport | null} viewport
 * @param {(seat: number) => void} onChoose
 */
export function reasoningPanel(room, explained, viewport, onChoose) {
  const explanation = room.reasoning(explained);
  const bots = room.players.map(({ name, colour }, seat) =>
    button(
      { "aria-pressed": seat === explained, onClick: () => onChoose(seat) },
      emblem(colour),
      name,
    ),
  );
  return aside(
    { class: "card reasoning", "aria-label": "The bot's reasoning", tabIndex: 0 },
    bots.length > 1 && div("row", bots),
    explanation
      ? reasons(explanation, room.players, viewport)
      : p("muted", "Waiting for its next move…"),
  );
}

/**
 * @param {m.Explanation} explanation
 * @param {m.SeatView[]} players
 * @param {Viewport | null} viewport
 */
function reasons(explanation, players, viewport) {
  const { reason, move, micros, insight } = explanation;
  const took = micros < 1000 ? `${micros} µs` : `${(micros / 1000).toFixed(1)} ms`;
  const layers = layersOf(explanation, players);
  const labels = new Set(layers.map(({ label }) => label));
  return [
    p("reason", reason),
    ul(
      "moves",
      insight.scores.map(([way, score]) =>
        li(way === move ? "tag you" : "tag", `${ARROWS[viewport?.toScreen(way) ?? way]} ${score}`),
      ),
    ),
    insight.scores.some(([, score]) => score.endsWith("at best")) &&
      small("", "At best: it stopped looking once that move proved no better."),
    ul(
      "facts",
      [...insight.facts, ["took", took]].map(([name, value]) =>
        li("", span("muted", name), " ", value),
      ),
    ),
    ul(
      "legend",
      [...labels].map((label) =>
        li("", layers.filter((layer) => layer.label === label).map(sample), " ", label),
      ),
    ),
    viewport?.turned && small("", "The board is turned: the bot's right is down."),
  ];
}

/** @param {import("../drawing/overlay.js").InkedLayer} layer */
function sample({ kind, ink, emblem: shape }) {
  if (kind === "area") return emblem(shape);
  return span({ class: `sample ${ink}`, "aria-hidden": true }, SAMPLES[kind]);
}

// What a room shows in place of its board, or over it: the waiting room, countdowns and results.

/** @import * as m from "messages" */
/** @import { Viewport } from "../drawing/viewport.js" */
/** @import { ClientRoom } from "../model/room.js" */
/** @import { App } from "./app.js" */
import {
  banner,
  describeOptions,
  dotted,
  rematchNote,
  resultParts,
  startTimer,
} from "../drawing/captions.js";
import {
  a,
  bdi,
  button,
  div,
  h2,
  li,
  p,
  progress,
  section,
  small,
  span,
  strong,
  ul,
} from "./dom.js";
import { action, emblem, linkTo, shareBox } from "./widgets.js";

const TOUCH = matchMedia("(pointer: coarse)");
const READY_NOTE =
  "Saying that you are ready starts a short timer, and then the match, even with empty seats.";

/** @param {HTMLElement | null} element */
function takeFocus(element) {
  // Preact hands an element over before it is in the document.
  queueMicrotask(() => element?.focus({ preventScroll: true }));
}

/**
 * @param {App} app
 * @param {ClientRoom} room
 */
export const invitation = (app, { code }) =>
  shareBox("The room's link", linkTo(`#${code}`), (news) => app.tell(news));

/**
 * @param {App} app
 * @param {ClientRoom} room
 * @param {() => void} onSetup
 */
export function waitingRoom(app, room, onSetup) {
  const { state, options } = room;
  const vacant = options.substitute ? `${options.substitute} plays if nobody comes` : "";
  const empty = room.freeSeats > 1 ? `${room.freeSeats} empty seats` : "Empty seat";
  const watching = state.watching.map(({ name }, index) => [index ? ", " : "", bdi("", name)]);
  return section(
    "card waiting",
    state.warm_up
      ? h2("", "Looking for a rival…")
      : h2("", small("", "Room code"), span("code", room.code)),
    p("muted", describeOptions(options)),
    invitation(app, room),
    ul(
      "list",
      state.seats.map((seat) => seatRow(room, seat)),
      room.freeSeats > 0 &&
        li("muted", span("emblem vacant"), span("grow", empty), small("", vacant)),
    ),
    watching.length > 0 && p("muted", `Watching (${state.spectators}): `, watching),
    p("timer", state.hold ?? startTimer(room) ?? "The match starts when every seat is taken."),
    room.ownSeats.length > 0 && !state.warm_up && small("", READY_NOTE),
    div("row next", nextMatchButtons(app, room, onSetup)),
  );
}

/**
 * @param {ClientRoom} room
 * @param {m.SeatView} seat
 */
function seatRow({ member, state }, seat) {
  const marks = {
    bot: seat.member === null,
    you: seat.member === member,
    owner: seat.member === state.owner,
    ready: seat.ready,
    reconnecting: seat.stand_in,
  };
  const tags = Object.entries(marks).map(([mark, holds]) => holds && span(`tag ${mark}`, mark));
  return li("", emblem(seat.colour), strong("grow", bdi("", seat.name)), tags);
}

/**
 * For a spectator: a free seat, or else the queue for one.
 * @param {App} app
 * @param {ClientRoom} room
 */
export function seatButton(app, room) {
  const join = () => app.meet({ type: "join", code: room.code, seats: 1 });
  if (room.ownSeats.length) return null;
  if (room.placeInQueue)
    return action("Leave the queue", () => room.send({ type: "queue", queued: false }));
  if (room.freeSeats > 0) return action("Take a seat", join, "primary");
  return (
    room.options.winner_stays &&
    app.session.has("queue") &&
    action("Join the queue", join, "primary")
  );
}

/**
 * @param {App} app
 * @param {ClientRoom} room
 * @param {() => void} onSetup
 */
function nextMatchButtons(app, room, onSetup) {
  const { state, isOwner, isReady, ownSeats, people, send } = room;
  const first = state.phase === "waiting";
  const start = () => send({ type: "start" });
  if (first && state.warm_up) return isOwner && action("Play a bot meanwhile", start, "primary");
  const text = first ? "I am ready" : people.length > ownSeats.length ? "Rematch" : "Play again";
  const onClick = () => send({ type: "ready", ready: !isReady });
  return [
    ownSeats.length
      ? button(
          { class: isReady ? "" : "primary", ref: takeFocus, onClick },
          isReady ? "Not ready" : text,
        )
      : seatButton(app, room),
    isOwner && (first || isReady || !ownSeats.length) && action("Start now", start),
    isOwner && app.session.has("configure") && action("Change the match", onSetup),
  ];
}

/**
 * The countdown or result, on the side of the board where it hides least.
 * @param {App} app
 * @param {ClientRoom} room
 * @param {Viewport | null} viewport
 * @param {() => void} onSetup
 */
export function overBoard(app, room, viewport, onSetup) {
  const words = banner(room);
  const { board, state, you, deaths, result, countdown } = room;
  const counting = countdown > 0 && !state.paused;
  const finished = state.phase === "finished";
  const watched = board?.snakes[(board.outcome && deaths[0]?.seat) ?? you ?? 0]?.body[0] ?? 0;
  const low = viewport && viewport.centre(watched)[1] > viewport.rows / 2;

  // On a turned board the snakes start above and below the middle.
  const side = counting && viewport?.turned ? "middle" : low ? "high" : "low";
  const hint = TOUCH.matches ? "Swipe anywhere to steer." : "Steer with the arrows or WASD.";
  return div(
    `over ${side}`,
    counting && div({ class: "count", key: countdown, "aria-hidden": true }, countdown),
    div(
      {
        class: words ? `banner ${words.tone ?? ""} ${finished ? "final" : ""}` : "",
        key: "banner",
      },
      div(
        { role: "status" },
        words && [h2("", words.headline), p("", words.detail)],
        counting && room.isSteering && state.round === 1 && p("muted", hint),
        result &&
          ul(
            "moves",
            resultParts(result).map((part) => li("tag", part)),
          ),
      ),
      // Outside the status, or a screen reader would speak every step.
      words?.percent !== undefined &&
        div(
          "compiled",
          progress({ max: 100, value: words.percent, "aria-label": "Compiled" }),
          span({ "aria-hidden": true }, `${words.percent}%`),
        ),
      words &&
        finished && [
          p("timer", dotted(rematchNote(room), startTimer(room))),
          room.options.people > 0 &&
            div(
              "row",
              nextMatchButtons(app, room, onSetup),
              a({ class: "button quiet", href: "#" }, "Leave"),
            ),
        ],
    ),
  );
}

/**
 * Someone else wants a quick match too.
 * @param {App} app
 * @param {ClientRoom} room
 */
export function offerBar(app, { offer }) {
  if (!offer || !app.session.has("offers")) return null;
  return div(
    { class: "bubble offer", key: "offer" },
    span(
      "",
      bdi("", offer.name ?? "Someone"),
      offer.waiting ? " is waiting to play." : " wants a rival too.",
    ),
    button(
      { class: "primary", onClick: () => app.enter({ type: "quick" }) },
      "Play them",
      span("keys", "(O)"),
    ),
  );
}

// The first screen: ways to play, and the lobby.

/** @import * as m from "messages" */
/** @import { App } from "./app.js" */
/** @import { Icon } from "./widgets.js" */
import { dotted, gameTitle, title } from "../drawing/captions.js";
import { DIFFICULTIES } from "../model/protocol.js";
import { codeIn } from "../model/route.js";
import { botMatch, roomOptions } from "../model/setup.js";
import { identityIn } from "../storage/profile.js";
import {
  a,
  bdi,
  button,
  div,
  fieldset,
  h1,
  h2,
  header,
  input,
  label,
  legend,
  li,
  main,
  nav,
  p,
  rect,
  section,
  small,
  span,
  strong,
  svg,
  ul,
} from "./dom.js";
import { action, icon, page, textForm } from "./widgets.js";

export const NOT_CONNECTED = "Not connected to the server. Trying again…";

/** Each show's title, its bots, and its board. */
const SHOWS = /** @type {const} */ ([
  ["A duel", ["hunter", "classic"], { width: 24, height: 16 }],
  ["A mirror match", ["hunter", "hunter"], { width: 20, height: 12 }],
  ["Four at once", ["hunter", "classic", "greedy", "easy"], {}],
  ["Care against haste", ["classic", "greedy"], {}],
  ["Fill the board", ["filler"], { width: 24, height: 16 }],
  ["Find a safe path", ["classic"], { width: 20, height: 12 }],
]);

/** @param {App} app */
export function home(app) {
  const { rooms, connection } = app.session;
  const online = rooms?.online ? `${rooms.online} online` : "Connected";
  const connected = connection.status === "connected";
  const bots = rooms?.bots.length ?? 0;
  const alone = roomOptions({ private: true, speed_up: true });
  return main(
    { class: "home", key: "home" },
    header(
      "",
      connection.isDown
        ? p({ class: "bad", role: "alert" }, NOT_CONNECTED)
        : span(connected ? "online" : "muted", connected ? online : "Connecting…"),
      nav(
        "row",
        a({ class: "button quiet", href: "#/scores" }, icon("trophy"), "Scores"),
        a({ class: "button quiet", href: "#/settings" }, icon("settings"), "Settings"),
      ),
    ),
    section("hero", logo(), versus(app)),
    div(
      "ways",
      tile("bolt", "Quick match", "Play whoever is here", () => app.meet({ type: "quick" })),
      tile("plus", "Create a room", "Invite friends by link", "#/create"),
      tile("snake", "Play alone", "Grow, and speed up", () => app.play(alone)),
      tile("eye", "Watch the AI", "See how it thinks", "#/watch"),
      app.session.has("ladder") && tile("trophy", "Bot ladder", "Live standings", "#/ladder"),
      bots > 0 && tile("bolt", "Challenge a bot", `${bots} connected`, "#/challenge"),
    ),
    lobby(app),
  );
}

/** @param {App} app */
export function watchPage(app) {
  const known = app.session.connection.welcome?.bots.map((bot) => bot.name) ?? [];
  const shows = SHOWS.filter(([, bots]) => bots.every((bot) => known.includes(bot)));
  return page(
    "Watch the AI",
    p("muted", "Change the speed, pause, step, and see why each move is made."),
    div(
      "ways",
      shows.map(([name, bots, size]) =>
        tile(bots.length > 1 ? "bolt" : "snake", name, bots.join(" v "), () =>
          app.play(botMatch([...bots], size)),
        ),
      ),
    ),
    a({ class: "button quiet", href: "#/create" }, "Or choose the bots and the board"),
  );
}

/** Two snakes that chase each other around the name. style.css moves them. */
function logo() {
  const track = { x: 10, y: 10, width: 380, height: 120, rx: 44, pathLength: 100 };
  const snake = (/** @type {string} */ look) =>
    ["body", "spots", "head", "eye", "pupil"].map((part) =>
      rect({ ...track, class: `${look} ${part}` }),
    );
  return div(
    "logo",
    svg({ viewBox: "-6 -6 412 152", "aria-hidden": true }, snake("snake-0"), snake("snake-1")),
    h1({ tabIndex: -1 }, "Tailchase"),
  );
}

/** @param {App} app */
function versus(app) {
  const { difficulty } = app.profile.preferences;
  const options = roomOptions({ bots: [difficulty], private: true });
  const bot = app.session.connection.welcome?.bots.find(({ name }) => name === difficulty);
  const level = (/** @type {string} */ name) =>
    label(
      "",
      input({
        type: "radio",
        name: "difficulty",
        checked: name === difficulty,
        onChange: () => app.prefer({ difficulty: name }),
      }),
      span("", title(name)),
    );
  return div(
    "versus",
    button(
      { class: "primary huge", onClick: () => app.play(options) },
      icon("play"),
      "Play the AI",
    ),
    fieldset("segments", legend("unseen", "Opponent"), DIFFICULTIES.map(level)),
    p("muted", bot?.summary),
  );
}

/**
 * @param {Icon} picture
 * @param {string} name
 * @param {string} note
 * @param {string | (() => void)} target An address, or what to do.
 */
function tile(picture, name, note, target) {
  const content = [icon(picture), span("", strong("", name), small("", note))];
  return typeof target === "string"
    ? a({ class: "button tile", href: target }, content)
    : button({ class: "tile", onClick: target }, content);
}

/** @param {App} app */
function lobby(app) {
  const { rooms = [], total = 0 } = app.session.rooms ?? {};
  return section(
    "card lobby",
    header(
      "",
      h2("", "Rooms"),
      textForm("Room code", { autocapitalize: "characters" }, "Join", (text) => {
        if (identityIn(text)) app.tell("That is an identity link. Use it in Settings.");
        else location.hash = codeIn(text);
      }),
    ),
    rooms.length
      ? ul(
          "list",
          rooms.map((room) => roomRow(app, room)),
        )
      : p(
          "empty",
          app.session.connection.isDown
            ? "Rooms are listed once the server answers."
            : "No open rooms yet. Create one, and send its link to a friend.",
        ),
    total > rooms.length && p("muted", `And ${total - rooms.length} more.`),
  );
}

/**
 * @param {App} app
 * @param {m.RoomSummary} room
 */
function roomRow(app, room) {
  const { code, free_seats, locked, spectators } = room;
  const names = room.players.map((name, index) => [index ? " v " : "", bdi("", name)]);
  const idle = room.phase === "waiting" || room.phase === "finished";
  return li(
    { key: code },
    span("code", code),
    span(
      "grow",
      strong("", names.length ? names : "Nobody yet"),
      small(
        "",
        dotted(
          locked ? "Locked" : free_seats ? `${free_seats} free` : idle ? "Full" : "Playing",
          gameTitle(room),
          `speed ${room.speed}`,
          room.queue !== null && `winner stays on, ${room.queue} in the queue`,
          spectators && `${spectators} watching`,
        ),
      ),
    ),
    !locked && action("Watch", () => app.enter({ type: "join", code, seats: 0 })),
    !locked &&
      (free_seats > 0 || room.queue !== null) &&
      action(free_seats ? "Play" : "Queue", () => app.meet({ type: "join", code }), "primary"),
  );
}

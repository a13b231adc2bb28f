// The screen for the present address, and the dialogs and news that can appear over any screen.

/** @import { App } from "./app.js" */
import { MAX_NAME_WIDTH } from "../model/protocol.js";
import { h } from "../vendor/preact.js";
import { a, div, p, section } from "./dom.js";
import { home, NOT_CONNECTED, watchPage } from "./home.js";
import { LADDER_PAGES, ladderScreen } from "./later.js";
import { RoomScreen } from "./room.js";
import { ScoresPage } from "./scores.js";
import { settingsPage } from "./settings.js";
import { createPage } from "./setup-form.js";
import { action, modal, page, textForm } from "./widgets.js";

/** @param {App} app */
export function shell(app) {
  const { status, welcome } = app.session.connection;
  const news = status === "connecting" && welcome && app.profile.place ? "Reconnecting…" : app.news;
  return [
    screen(app),
    question(app),
    div({ class: "news", key: "news", role: "status" }, news && p("", news)),
  ];
}

/** @param {App} app */
function screen(app) {
  const { room, connection, wasRemoved } = app.session;
  const problem = app.session.problem || (connection.isDown ? NOT_CONNECTED : "");
  const { page: name, argument: code } = app.route;
  if (name === "create") return createPage(app);
  if (name === "watch") return watchPage(app);
  if (name === "scores") return h(ScoresPage, { app });
  if (name === "settings") return settingsPage(app);
  if (LADDER_PAGES.includes(name)) return ladderScreen(app);
  if (name !== "room") return home(app);
  if (room?.hasState) return h(RoomScreen, { app, room, key: room });
  return page(
    `Room ${code}`,
    section(
      "card",
      p({ role: "alert" }, problem || "Entering the room…"),
      problem &&
        div(
          "row",
          a({ class: "button primary", href: "#" }, "Find another game"),
          !wasRemoved && !connection.isDown && action("Try again", () => app.followRoute()),
        ),
    ),
  );
}

/**
 * Whatever the player must answer before they can go on.
 * @param {App} app
 */
function question(app) {
  const { connection } = app.session;
  const { failure } = connection;
  const alert = failure && p({ class: "bad", role: "alert" }, failure.message);
  if (failure?.code === "password") {
    const logIn = (/** @type {string} */ password) => {
      app.profile.password = password;
      connection.open();
    };
    return modal(
      "This server has a password",
      null,
      app.profile.password === null ? p("muted", "Ask whoever sent you the link.") : alert,
      textForm("Password", { type: "password", autofocus: true }, "Enter", logIn),
    );
  }
  if (failure && failure.code !== "name") {
    const moved = failure.code === "replaced";
    return modal(
      moved ? "You are playing in another tab" : "Not connected",
      null,
      alert,
      div(
        "row",
        action(moved ? "Play here" : "Try again", () => connection.open(), "primary"),
        action("Reload the page", () => location.reload()),
      ),
    );
  }
  if (!app.naming && !failure) return null;
  // A name is limited in columns, and one column can take several characters.
  const attributes = { autofocus: true, maxLength: 3 * MAX_NAME_WIDTH };
  return modal(
    "What is your name?",
    () => app.cancelNaming(),
    alert ?? p("muted", "Other players will see it."),
    textForm("Your name", attributes, "Play", (name) => app.rename(name)),
    app.session.room && action("Just watch", () => app.cancelNaming(), "quiet"),
  );
}

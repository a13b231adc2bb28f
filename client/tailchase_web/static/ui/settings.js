// The player's name, preferences and identity.

/** @import { App } from "./app.js" */
import { title } from "../drawing/captions.js";
import { identityIn } from "../storage/profile.js";
import { details, h2, p, section, summary } from "./dom.js";
import { choice, linkTo, page, shareBox, textForm, toggle } from "./widgets.js";

const THEMES = ["auto", "dark", "light"];
const MOTIONS = ["auto", "full", "reduced"];

/** @param {App} app */
export function settingsPage(app) {
  const { name } = app.profile.preferences;
  const shown = app.session.connection.welcome?.name;
  const offered = identityIn(app.route.argument);
  return page(
    "Settings",
    offered && section("card", h2("", "Use this identity here?"), identityForm(app, offered)),
    section(
      "card",
      h2("", "Name"),
      textForm("Your name", { defaultValue: name }, "Save", (text) => app.changeName(text)),
      app.nameProblem && p({ class: "bad", role: "alert" }, app.nameProblem),
      p({ class: "muted", role: "status" }, shown && `You play as ${shown}.`),
    ),
    section("card", h2("", "Look and sound"), preferenceFields(app)),
    !offered &&
      section(
        "card",
        h2("", "Identity"),
        p(
          "muted",
          "Open this link in another browser to keep your scores there. Whoever has it can play as you.",
        ),
        details(
          "",
          summary("", "Show my identity link"),
          shareBox("Your identity link", linkTo(`#/settings/${app.profile.identity}`), (news) =>
            app.tell(news),
          ),
        ),
        identityForm(app, ""),
      ),
  );
}

/** @param {App} app */
export function preferenceFields(app) {
  const { theme, motion, sound, emotes, turnBoard } = app.profile.preferences;
  return [
    toggle("Sound", { value: sound }, (sound) => app.prefer({ sound })),
    app.session.has("emotes") &&
      toggle("Show emotes", { value: emotes }, (emotes) => app.prefer({ emotes })),
    toggle(
      "Turn the board",
      { value: turnBoard, note: "So that it fills an upright screen." },
      (turnBoard) => app.prefer({ turnBoard }),
    ),
    choice("Theme", { value: theme, among: THEMES, show: title }, (theme) => app.prefer({ theme })),
    choice("Motion", { value: motion, among: MOTIONS, show: title }, (motion) =>
      app.prefer({ motion }),
    ),
  ];
}

/**
 * A link only fills this in, since taking an identity gives up the present one.
 * @param {App} app
 * @param {string} offered
 */
function identityForm(app, offered) {
  /** @param {string} text */
  function adopt(text) {
    const identity = identityIn(text);
    if (!identity) return app.tell("That is not an identity link. Copy the whole of it.");
    const link = text.trim().toLowerCase();
    if (link !== identity && link !== linkTo(`#/settings/${identity}`).toLowerCase())
      return app.tell("That link is from another address. Its secret was not sent to this server.");
    app.profile.identity = identity;
    app.session.logInAgain();
    location.replace("#/scores");
    app.tell("This browser now has that identity.");
  }
  return [
    p("muted", "Taking another identity leaves this browser's own scores behind."),
    textForm("An identity link", { defaultValue: offered }, "Use it", adopt),
  ];
}

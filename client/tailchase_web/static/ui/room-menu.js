// A room's menu: its link, the owner's controls, preferences and keys.

/** @import * as m from "messages" */
/** @import { ClientRoom } from "../model/room.js" */
/** @import { App } from "./app.js" */
import { describeOptions } from "../drawing/captions.js";
import { Component, h } from "../vendor/preact.js";
import { a, bdi, div, li, p, span, ul } from "./dom.js";
import { invitation } from "./room-cards.js";
import { preferenceFields } from "./settings.js";
import { SetupForm } from "./setup-form.js";
import { action, modal, toggle } from "./widgets.js";

/**
 * The keys that work for this player now.
 * @param {ClientRoom} room
 */
function keys({ options, ownSeats, canPause, isOwner }) {
  const sentences = [
    ownSeats.length > 0 && "The arrows, WASD or HJKL steer.",
    canPause && "P pauses.",
    !options.people && isOwner && "The full stop steps, and + and - change the speed.",
    options.people ? "M switches the sound, and 1 to 6 send emotes." : "E shows the reasoning.",
  ];
  return sentences.filter(Boolean).join(" ");
}

/**
 * @typedef {object} Props
 * @property {App} app
 * @property {ClientRoom} room
 * @property {"menu" | "setup"} page
 * @property {(page: "setup" | null) => void} onOpen
 */

/**
 * Shows the menu, or the form that changes the match, which stays open if the server refuses it.
 * @extends {Component<Props, {problem?: string}>}
 */
export class RoomMenu extends Component {
  /** @override */
  render() {
    const { app, room, page, onOpen } = this.props;
    const close = () => onOpen(null);
    if (page === "setup") {
      const form = { app, base: room.options, isNew: false, problem: this.state.problem };
      return modal(
        "Change the match",
        close,
        h(SetupForm, { ...form, onSubmit: (options) => this.#configure(options) }),
      );
    }
    return modal(
      `Room ${room.code}`,
      close,
      p("muted", describeOptions(room.options)),
      invitation(app, room),
      app.news && p({ role: "status" }, app.news),
      div("", room.isOwner && this.#ownerControls(), this.#members(), preferenceFields(app)),
      p("muted keys", keys(room)),
      a({ class: "button", href: "#" }, "Leave the room"),
    );
  }

  #ownerControls() {
    const { app, room, onOpen } = this.props;
    const { state, send } = room;
    const lock = { value: state.locked, note: "Nobody else can come in." };
    return [
      room.isBetweenMatches &&
        room.options.people > 0 &&
        div(
          "row",
          action("Start now", () => {
            send({ type: "start" });
            onOpen(null);
          }),
          state.wait_ms !== null &&
            action("Stop the timer", () => send({ type: "ready", ready: false })),
          app.session.has("configure") && action("Change the match", () => onOpen("setup")),
        ),
      toggle("Lock the room", lock, (locked) => send({ type: "lock", locked })),
    ];
  }

  /** Everyone else in the room. The queue comes in its order. */
  #members() {
    const { people, state, member: self, isOwner, send } = this.props.room;
    /** @type {Map<number, {name: string, role: string}>} */
    const members = new Map();
    /** @type {(role: string, one: {member: number | null, name: string}) => void} */
    const add = (role, { member, name }) => {
      if (member !== null && member !== self && !members.has(member))
        members.set(member, { name, role });
    };
    for (const one of people) add("playing", one);
    for (const [index, one] of state.queue.entries()) add(`queue ${index + 1}`, one);
    for (const one of state.watching) add("watching", one);
    const rows = [...members].map(([member, { name, role }]) =>
      li(
        { key: member },
        span("grow", bdi("", name), span("tag", role)),
        isOwner && action("Remove", () => send({ type: "kick", member })),
      ),
    );
    return rows.length > 0 && ul("list", rows);
  }

  /** @param {m.RoomOptions} options */
  #configure(options) {
    const { app, onOpen } = this.props;
    app.attempt(
      async () => {
        await app.session.configure(options);
        onOpen(null);
      },
      (problem) => this.setState({ problem }),
    );
  }
}

// Playing against a bot that has dialled in.

/** @import * as m from "messages" */
/** @import { App } from "../app.js" */
import { roomOptions } from "../../model/setup.js";
import { Failure } from "../../net/handshake.js";
import { h } from "../../vendor/preact.js";
import { a, bdi, li, p, section, small, span, strong, ul } from "../dom.js";
import { NOT_CONNECTED } from "../home.js";
import { SetupForm } from "../setup-form.js";
import { linkTo, page, subpage } from "../widgets.js";
import { LadderPage } from "./ladder-page.js";
import { challengeLink } from "./links.js";

/** @param {App} app */
export function connectedBotsPage({ session }) {
  const bots = [...(session.rooms?.bots ?? [])].sort((x, y) => x.name.localeCompare(y.name));
  const command = `tailchase-arena connect BOT --server ${linkTo(".")} --name NAME`;
  const none = session.rooms ? `No bot is connected. To enter one: ${command}` : "Connecting…";
  const row = (/** @type {m.ConnectedBotInfo} */ { name, version }) =>
    li(
      { key: name },
      span("grow", strong("", bdi("", name)), small("", "version ", bdi("", version))),
      a(
        { class: "button primary", href: challengeLink(name), "aria-label": `Play ${name}` },
        "Play",
      ),
    );
  return page(
    "Challenge a bot",
    section(
      "card",
      p("muted", "Each bot thinks on its author's machine. A challenge changes nobody's rating."),
      bots.length
        ? ul("list", bots.map(row))
        : p("empty grow", session.connection.isDown ? NOT_CONNECTED : none),
    ),
  );
}

/**
 * The form for a new room. It starts out as the ladder's game, which the bot was written for.
 * @extends {LadderPage<{name: string}>}
 */
export class ChallengePage extends LadderPage {
  /** @type {m.RoomOptions | null} */
  #base = null;

  /** @override */
  async read() {
    const standings = await this.ladder.standings(null).catch((error) => {
      if (!(error instanceof Failure) || error.code === "unreachable") throw error;
    });
    this.#base = roomOptions({ settings: standings?.settings ?? {}, bots: [this.props.name] });
  }

  /** @override */
  render() {
    const { app, name } = this.props;
    const base = this.#base;
    const isAway = app.session.rooms?.bots.every((bot) => bot.name !== name);
    const problem = isAway ? `${name} is not connected just now.` : "";
    /** @type {(options: m.RoomOptions, seats: number) => void} */
    const onSubmit = (options, seats) => app.meet({ type: "create", options, seats });
    return subpage(
      "#/challenge",
      `Challenge ${name}`,
      base
        ? h(SetupForm, { app, base, isNew: true, verb: "Play", problem, onSubmit })
        : this.pending("Reading the rules…"),
    );
  }
}

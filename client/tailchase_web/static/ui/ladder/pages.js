// The ladder's screens, and challenges. The page fetches these only when one of them is opened.

/** @import { App } from "../app.js" */
import { h } from "../../vendor/preact.js";
import { ChallengePage, connectedBotsPage } from "./challenge.js";
import { HistoryPage } from "./history.js";
import { parseBot } from "./links.js";
import { ProjectorPage } from "./projector.js";
import { ReplayPage } from "./replay.js";
import { StandingsPage } from "./standings.js";

/** @param {App} app */
export function ladderPage(app) {
  const { page, argument } = app.route;
  const key = `${page}/${argument}`;
  const number = /^\d{1,15}$/.test(argument) ? Number(argument) : null;
  const { name, season } = parseBot(argument);
  if (page === "projector") return h(ProjectorPage, { app, key });
  if (page === "game" && number !== null) return h(ReplayPage, { app, key, id: number });
  if (page === "bot" && name) return h(HistoryPage, { app, key, name, season });
  if (page !== "challenge") return h(StandingsPage, { app, key, season: number });
  return name ? h(ChallengePage, { app, key, name }) : connectedBotsPage(app);
}

// The screens that are fetched only when one of them is opened, to keep the first load small.

/** @import { App } from "./app.js" */
import { p, section } from "./dom.js";
import { action, page } from "./widgets.js";

export const LADDER_PAGES = ["ladder", "bot", "game", "projector", "challenge"];

/** @type {typeof import("./ladder/pages.js") | "loading" | "failed" | null} */
let pages = null;

/** @param {App} app */
export function ladderScreen(app) {
  if (!pages) load(app);
  if (pages && typeof pages === "object") return pages.ladderPage(app);
  if (pages !== "failed") return p("loading", "Loading…");
  // A browser never asks twice for a module.
  const reload = action("Reload the page", () => location.reload());
  return page("Not loaded", section("card", p({ role: "alert" }, "A file was lost."), reload));
}

/** @param {App} app */
async function load(app) {
  pages = "loading";
  const sheet = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  const styled = new Promise((onload, onerror) => Object.assign(sheet, { onload, onerror }));
  sheet.href = "ladder.css";
  document.head.append(sheet);
  [pages] = await Promise.all([import("./ladder/pages.js"), styled]).catch(
    () => /** @type {const} */ (["failed"]),
  );
  app.redraw();
}

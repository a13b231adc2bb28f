// Puts the browser client's parts together.

import { Profile } from "./storage/profile.js";
import { App } from "./ui/app.js";
import { shell } from "./ui/shell.js";
import { allowSound } from "./ui/sound.js";
import { render } from "./vendor/preact.js";

// The socket opens on the page's own path, so a proxy can serve both from a sub-path.
const server = new URL(".", location.href).href.replace(/^http/, "ws");
const root = /** @type {HTMLElement} */ (document.getElementById("app"));
const profile = new Profile(server);

for (const type of ["keyup", "pointerup", "change"]) {
  addEventListener(type, () => profile.preferences.sound && allowSound());
}
root.replaceChildren();
new App(server, profile, (app) => render(shell(app), root)).start();

// Loads the page again if one of its files was lost, since a browser never asks twice for a module.
// This is a classic script, so that it runs before any of them can fail.

const MAX_RELOADS = 3;
let reloading = false;

addEventListener(
  "error",
  ({ target }) => {
    const needed = target instanceof Element && target.matches("script, [rel=stylesheet]");
    const reloads = history.state?.reloads ?? 0;
    if (!needed || reloading || reloads >= MAX_RELOADS) return;
    reloading = true;
    history.replaceState({ reloads: reloads + 1 }, "");
    // The jitter keeps a whole class from coming back at the same moment.
    setTimeout(() => location.reload(), 3000 * Math.random());
  },
  { capture: true },
);

addEventListener("load", () => reloading || history.replaceState(null, ""));

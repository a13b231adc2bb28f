// What the part of an address after `#` means. `#CODE` is a room, and `#/name` is another page.

/** @typedef {{page: string, argument: string}} Route */

/**
 * @param {string} hash
 * @returns {Route}
 */
export function parseRoute(hash) {
  const [code, page, argument = ""] = hash.replace(/^#/, "").split("/");
  return code ? { page: "room", argument: code.toUpperCase() } : { page: page || "home", argument };
}

/**
 * The room's code in what someone typed or pasted, which may be a whole link.
 * @param {string} text
 */
export const codeIn = (text) => text.replace(/^.*#|[^a-z\d]/gi, "").toUpperCase();

// The addresses of a bot's screens. A name is escaped, so it can hold any character.

/**
 * @param {string} name
 * @param {number | null} season Null is the present one.
 */
export const botLink = (name, season) =>
  `#/bot/${encodeURIComponent(name)}${season === null ? "" : `@${season}`}`;

/** @param {string} name */
export const challengeLink = (name) => `#/challenge/${encodeURIComponent(name)}`;

/** @param {number | null} season */
export const standingsLink = (season) => (season === null ? "#/ladder" : `#/ladder/${season}`);

/** @param {string} argument The end of one of those addresses. */
export function parseBot(argument) {
  const [escaped, season = ""] = argument.split("@");
  try {
    return { name: decodeURIComponent(escaped), season: /^\d{1,9}$/.test(season) ? +season : null };
  } catch {
    return { name: "", season: null };
  }
}

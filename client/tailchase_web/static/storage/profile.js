// What the browser keeps: who the player is, their preferences, and the seat that a tab holds.

/** @typedef {{code: string, token: string, url: string, seats: number}} Place */
/** @typedef {typeof DEFAULTS} Preferences */

const DEFAULTS = {
  /** Empty until the player has chosen one. */
  name: "",
  difficulty: "easy",
  theme: "auto",
  motion: "auto",
  sound: false,
  emotes: true,
  turnBoard: true,
};
const SECRET_BYTES = 32;

/** Values in one of the browser's storages. Where that is blocked, they last until a reload. */
class Store {
  /** @type {Map<string, unknown>} Nothing else is kept here, since other tabs write too. */
  #unsaved = new Map();
  #storage;
  #prefix;

  /**
   * @param {() => Storage} storage Even naming a blocked storage throws.
   * @param {string} prefix Of every key.
   */
  constructor(storage, prefix) {
    this.#storage = storage;
    this.#prefix = prefix;
  }

  /**
   * @param {string} key
   * @returns {any} Null if there is none.
   */
  get(key) {
    if (this.#unsaved.has(key)) return this.#unsaved.get(key);
    try {
      return JSON.parse(this.#storage().getItem(this.#prefix + key) ?? "null");
    } catch {
      // What cannot be read counts as never saved.
      return null;
    }
  }

  /**
   * @param {string} key
   * @param {unknown} value
   */
  set(key, value) {
    try {
      this.#storage().setItem(this.#prefix + key, JSON.stringify(value));
      this.#unsaved.delete(key);
    } catch {
      // The game can be played without saving anything.
      this.#unsaved.set(key, value);
    }
  }
}

/**
 * The identity in what someone typed or pasted, which may be a whole link.
 * @param {string} text
 */
export function identityIn(text) {
  const found = text.trim().match(new RegExp(`(?:^|/)([\\da-f]{${2 * SECRET_BYTES}})$`, "i"));
  return found?.[1].toLowerCase() ?? null;
}

/** The identity and preferences last, and the password and place belong to one tab and server. */
export class Profile {
  #browser = new Store(() => localStorage, "tailchase.");
  #tab;

  /** @param {string} server Its URL, since a proxy may serve several from one origin. */
  constructor(server) {
    this.#tab = new Store(() => sessionStorage, server);
    if (!identityIn(`${this.identity}`)) {
      const bytes = crypto.getRandomValues(new Uint8Array(SECRET_BYTES));
      this.identity = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
    }
  }

  /** @returns {string} The player's secret, in hexadecimal. */
  get identity() {
    return this.#browser.get("identity");
  }

  set identity(identity) {
    this.#browser.set("identity", identity);
  }

  /** @returns {Place | null} */
  get place() {
    return this.#tab.get("place");
  }

  set place(place) {
    this.#tab.set("place", place);
  }

  /** @returns {string | null} */
  get password() {
    return this.#tab.get("password");
  }

  set password(password) {
    this.#tab.set("password", password);
  }

  /** @returns {string | null} The node that this tab last reloaded to reach. */
  get reloadedFor() {
    return this.#tab.get("reloadedFor");
  }

  set reloadedFor(url) {
    this.#tab.set("reloadedFor", url);
  }

  /** @returns {Preferences} */
  get preferences() {
    return { ...DEFAULTS, ...this.#browser.get("preferences") };
  }

  /** @param {Partial<Preferences>} changes */
  prefer(changes) {
    this.#browser.set("preferences", { ...this.#browser.get("preferences"), ...changes });
  }

  /** What to greet the server with. */
  login() {
    const secret = Uint8Array.from(this.identity.match(/../g) ?? [], (hex) => parseInt(hex, 16));
    // A room bars a removed player by name too, so guests do not share one.
    const name = this.preferences.name || `Guest ${100 + ((secret[0] * 256 + secret[1]) % 900)}`;
    return { name, secret, password: this.password, resume: this.place?.token };
  }
}

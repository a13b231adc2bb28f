// The small parts that every screen is made of.

/** @import { ComponentChildren } from "../vendor/preact.js" */
import { EMBLEMS } from "../drawing/pen.js";
import {
  a,
  button,
  dialog,
  div,
  form,
  h1,
  h2,
  header,
  input,
  label,
  main,
  option,
  path,
  select,
  small,
  span,
  svg,
} from "./dom.js";

/** Strokes on a grid of 24. */
const ICONS = {
  back: "M15 5l-7 7 7 7",
  bolt: "M13 3L5 14h6l-1 7 8-11h-6z",
  chat: "M4 5h16v11h-9l-5 4v-4H4z",
  close: "M6 6l12 12M18 6L6 18",
  eye: "M2 12q10-14 20 0q-10 14-20 0zM12 9.5a2.5 2.5 0 1 0 .01 0",
  menu: "M4 7h16M4 12h16M4 17h16",
  minus: "M5 12h14",
  pause: "M8 5v14M16 5v14",
  play: "M7 4l13 8-13 8z",
  plus: "M5 12h14M12 5v14",
  settings: "M4 7h8m5 0h3M4 17h3m5 0h8M14.5 4.5v5M9.5 14.5v5",
  snake: "M4 19h11a3.5 3.5 0 0 0 0-7H9a3.5 3.5 0 0 1 0-7h7m4 0h.01",
  step: "M5 5l10 7-10 7zM19 5v14",
  trophy: "M7 4h10v6a5 5 0 0 1-10 0zM7 6H3q0 5 4 5M17 6h4q0 5-4 5M12 15v5M8 20h8",
};

/** @typedef {keyof typeof ICONS} Icon */

/** @param {Icon} name */
export const icon = (name) =>
  svg({ class: "icon", viewBox: "0 0 24 24", "aria-hidden": true }, path({ d: ICONS[name] }));

/** @param {number} colour */
export const emblem = (colour) =>
  svg(
    { class: `emblem snake-${colour}`, viewBox: "-6 -6 12 12", "aria-hidden": true },
    path({ d: EMBLEMS[colour] }),
  );

/**
 * @param {string} text
 * @param {() => void} onClick
 * @param {string} [look] Its class.
 */
export const action = (text, onClick, look) =>
  button({ type: "button", class: look, onClick }, text);

/**
 * @param {Icon} name
 * @param {string} text What it does, for screen readers and as a tooltip.
 * @param {() => void} onClick
 */
export const iconButton = (name, text, onClick) =>
  button({ type: "button", class: "round", "aria-label": text, title: text, onClick }, icon(name));

/** @param {string} href */
export const backLink = (href, text = "Back") =>
  a({ class: "button round", href, "aria-label": text, title: text }, icon("back"));

/** @typedef {[title: string, ...children: ComponentChildren[]]} Content */

/**
 * A screen with a title and a way back to the first screen.
 * @param {Content} content
 */
export const page = (...content) => subpage("#", ...content);

/** @type {(back: string, ...content: Content) => import("../vendor/preact.js").JSX.Element} */
export const subpage = (back, title, ...children) =>
  main(
    { class: "page", key: title },
    header("", backLink(back), h1({ tabIndex: -1 }, title)),
    ...children,
  );

/** @param {HTMLDialogElement | null} element */
function showModal(element) {
  // Preact hands an element over before it is in the document.
  queueMicrotask(() => element?.isConnected && element.showModal());
}

/**
 * A dialog that is open for as long as it is rendered. Without `onClose` it cannot be dismissed.
 * @param {string} title
 * @param {(() => void) | null} onClose
 * @param {ComponentChildren[]} children
 */
export const modal = (title, onClose, ...children) =>
  dialog(
    {
      key: title,
      ref: showModal,
      "aria-label": title,
      onClose: onClose ?? ((event) => showModal(event.currentTarget)),
    },
    header("", h2("", title), onClose && iconButton("close", "Close", onClose)),
    ...children,
  );

/**
 * @template T
 * @param {string} name
 * @param {{value: T, among: T[], show?: (value: T) => string, note?: string}} choices
 * @param {(value: T) => void} onChange
 */
export function choice(name, { value, among, show = String, note }, onChange) {
  const values = among.includes(value) ? among : [value, ...among];
  return label(
    "field",
    span("", name, note && small("", note)),
    select(
      {
        value: values.indexOf(value),
        onChange: (event) => onChange(values[event.currentTarget.selectedIndex]),
      },
      values.map((one, index) => option({ value: index }, show(one))),
    ),
  );
}

/**
 * @param {string} name
 * @param {{value: boolean, note?: string}} state
 * @param {(value: boolean) => void} onChange
 */
export const toggle = (name, { value, note }, onChange) =>
  label(
    "field",
    span("", name, note && small("", note)),
    input({
      type: "checkbox",
      role: "switch",
      checked: value,
      onChange: (event) => onChange(event.currentTarget.checked),
    }),
  );

/**
 * One line of text, and the button that submits it.
 * @param {string} name
 * @param {Exclude<Parameters<typeof input>[0], string>} attributes
 * @param {string} verb
 * @param {(text: string) => void} onSubmit
 */
export function textForm(name, attributes, verb, onSubmit) {
  const plain = { autocomplete: "off", spellcheck: false, required: true, "aria-label": name };
  return form(
    {
      class: "row",
      onSubmit(event) {
        event.preventDefault();
        onSubmit(`${new FormData(event.currentTarget).get("text")}`);
      },
    },
    input({ ...plain, placeholder: name, name: "text", ...attributes }),
    button("primary", verb),
  );
}

/**
 * A link, with the means to pass it on.
 * @param {string} name
 * @param {string} url
 * @param {(news: string) => void} tell
 */
export function shareBox(name, url, tell) {
  /** @param {{currentTarget: HTMLElement}} event */
  function copy({ currentTarget }) {
    currentTarget.parentElement?.querySelector("input")?.select();
    // Unlike the clipboard API, this also works on a page that came over plain http.
    tell(document.execCommand("copy") ? "Link copied." : "Copy the link that is selected.");
  }
  // Closing the share sheet rejects its promise, and is no fault.
  const share = () => navigator.share({ url }).catch(() => {});
  return div(
    "row",
    input({ value: url, readOnly: true, "aria-label": name }),
    button({ type: "button", onClick: copy }, "Copy"),
    "share" in navigator && action("Share", share),
  );
}

/**
 * This page's address with another ending.
 * @param {string} hash
 */
export const linkTo = (hash) => new URL(hash, location.href).href;

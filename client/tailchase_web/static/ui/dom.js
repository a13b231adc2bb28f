// Preact's elements as plain functions, which tsc can check and no build step has to translate.
// Strings become text nodes, so a name is always shown as it was typed.

/** @import { ComponentChildren, JSX } from "../vendor/preact.js" */
import { h } from "../vendor/preact.js";

/**
 * @template {keyof JSX.IntrinsicElements} Name
 * @param {Name} name
 * @returns {(props: string | JSX.IntrinsicElements[Name], ...children: ComponentChildren[]) => JSX.Element}
 *   A string for `props` is the element's class.
 */
const tag =
  (name) =>
  (props, ...children) =>
    h(
      name,
      /** @type {{}} */ (typeof props === "string" ? { class: props || null } : props),
      ...children,
    );

export const a = tag("a");
export const aside = tag("aside");
export const bdi = tag("bdi");
export const button = tag("button");
export const canvas = tag("canvas");
export const details = tag("details");
export const dialog = tag("dialog");
export const div = tag("div");
export const fieldset = tag("fieldset");
export const footer = tag("footer");
export const form = tag("form");
export const h1 = tag("h1");
export const h2 = tag("h2");
export const header = tag("header");
export const input = tag("input");
export const label = tag("label");
export const legend = tag("legend");
export const li = tag("li");
export const main = tag("main");
export const nav = tag("nav");
export const option = tag("option");
export const p = tag("p");
export const path = tag("path");
export const progress = tag("progress");
export const rect = tag("rect");
export const section = tag("section");
export const select = tag("select");
export const small = tag("small");
export const span = tag("span");
export const strong = tag("strong");
export const summary = tag("summary");
export const svg = tag("svg");
export const table = tag("table");
export const tbody = tag("tbody");
export const td = tag("td");
export const th = tag("th");
export const thead = tag("thead");
export const tr = tag("tr");
export const ul = tag("ul");

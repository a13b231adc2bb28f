// The wire leaves out fields that hold their defaults, and sends some structs as arrays.

import { STRUCTS } from "./protocol.js";

/**
 * A struct as an object that has every one of its fields, at any depth.
 * @param {string} struct Its name in the protocol.
 * @param {any} given An object, or an array of the fields in order.
 * @returns {any}
 */
export function complete(struct, given) {
  const fields = Object.entries(STRUCTS[struct]).map(([name, field], index) => {
    const value = given[Array.isArray(given) ? index : name] ?? field.default ?? null;
    const { one, many } = field;
    if (value !== null && one) return [name, complete(one, value)];
    if (many) return [name, value.map((/** @type {unknown} */ item) => complete(many, item))];
    return [name, value];
  });
  return Object.fromEntries(fields);
}

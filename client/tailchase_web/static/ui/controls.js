// Keys and swipes in a room.

/** @import { ClientRoom } from "../model/room.js" */
import { Swipe, steeringKey } from "../model/input.js";

/**
 * @typedef {object} Controls
 * @property {(player: number, direction: number, at: number) => void} steer The direction is
 *   the screen's, and `at` is when it was asked for.
 * @property {() => Record<string, (() => void) | undefined>} shortcuts By the character typed.
 */

/**
 * Listen until the signal is aborted. Dialogs and text fields keep their own keys.
 * @param {ClientRoom} room
 * @param {Controls} controls
 * @param {AbortSignal} signal
 */
export function listen(room, controls, signal) {
  /** @param {Event} event */
  const within = ({ target }, selector = "dialog, input") =>
    target instanceof Element && target.closest(selector) !== null;

  /** @param {KeyboardEvent} event */
  function onKey(event) {
    // The focus falls out of a dialog when the button that had it goes.
    if (within(event) || document.querySelector("dialog[open]")) return;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = room.isSteering ? steeringKey(event.code, room.ownSnakes.length) : null;
    const shortcut = controls.shortcuts()[event.key.toLowerCase()];
    const playing = room.isSteering && room.isRunning;
    // Space presses the button that has the focus, except in play, where Tab cannot move it.
    if (event.key === " " && within(event, "button") && !playing) return;
    if (key || shortcut || (event.key === "Tab" && playing)) event.preventDefault();
    if (key && !event.repeat) controls.steer(key.player, key.direction, event.timeStamp);
    else if (!key && (!event.repeat || event.key === ".")) shortcut?.();
  }

  /** @type {Map<number, Swipe>} One for each finger that is down. */
  const swipes = new Map();

  /** @param {PointerEvent} event */
  function onDown(event) {
    if (!within(event)) swipes.set(event.pointerId, new Swipe(event.clientX, event.clientY));
  }

  /** @param {PointerEvent} event */
  function onMove(event) {
    // A quick flick can bend twice between frames, which only the events in between show.
    const between = event.getCoalescedEvents?.() ?? [];
    for (const { clientX, clientY, timeStamp } of between.length ? between : [event]) {
      const direction = swipes.get(event.pointerId)?.moveTo(clientX, clientY) ?? null;
      if (direction !== null) controls.steer(0, direction, timeStamp);
    }
  }

  /** @param {PointerEvent} event */
  const onUp = (event) => swipes.delete(event.pointerId);

  addEventListener("keydown", onKey, { signal });
  addEventListener("pointerdown", onDown, { signal });
  addEventListener("pointermove", onMove, { signal });
  addEventListener("pointerup", onUp, { signal });
  addEventListener("pointercancel", onUp, { signal });
}

// Playing a replay against the clock.

/** @import { Replay } from "./replay.js" */

/** Moves through a replay at a chosen speed, and stops at its end. Times are in milliseconds. */
export class Playback {
  playing = true;
  /** The position, with the part of the next tick that has passed. */
  #place = 0;
  /** @type {number | null} */
  #countedAt = null;

  /**
   * @param {Replay} replay
   * @param {number} speed In ticks a second.
   */
  constructor(replay, speed) {
    this.replay = replay;
    this.speed = speed;
  }

  /** From 0 to 1, how far the snakes have slid into the tick that is shown. */
  get progress() {
    return this.playing ? 1 - (this.replay.position - this.#place) : 1;
  }

  /** @param {number} now */
  advance(now) {
    const passed = ((now - (this.#countedAt ?? now)) * this.speed) / 1000;
    this.#countedAt = now;
    if (!this.playing) return;
    this.#place = Math.min(this.#place + passed, this.replay.last);
    this.playing = this.#place < this.replay.last;
    this.replay.seek(Math.ceil(this.#place));
  }

  /** @param {number} position */
  seek(position) {
    this.replay.seek(position);
    this.#place = this.replay.position;
  }

  /** @param {number} ticks */
  step(ticks) {
    this.playing = false;
    this.seek(this.replay.position + ticks);
  }

  /** At the end, it starts again. */
  toggle() {
    const { position, last } = this.replay;
    this.playing = !this.playing;
    this.seek(this.playing && position === last ? 0 : position);
  }
}

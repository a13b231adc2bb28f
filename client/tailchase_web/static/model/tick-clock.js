// How far away the server is, and which tick to show at which time.
// docs/internals/prediction.md is the specification. Times are whole milliseconds.

const { ceil, floor, max, min } = Math;

const ROUND_TRIPS = 20;
/** The gap between these keeps a link near the boundary from changing sides with every ping. */
const FAR_MS = 12;
const NEAR_MS = 6;

const OFFSETS = 32;
/** The time that a frame takes to reach the screen, and a key to reach the socket. */
const KEY_MARGIN_MS = 20;
const ARRIVAL_MARGIN_MS = 10;
const MAX_LEAD_MS = 750;
/** When ticks stop coming, a snake is drawn on for this long. */
const COAST_MS = 300;
/** The most that one frame is shortened or lengthened, in thousandths of a tick. */
const SLEW_EARLIER = 100;
const SLEW_LATER = 50;
/** A larger error is put right at once. */
const JUMP_MS = 100;
const STEADY_TICKS = 4;
// A longer delay than this is a stall, which will pass, and not jitter, which must be allowed for.
const MAX_JITTER_MS = 150;

/** @type {(values: number[], percent: number) => number} */
const percentile = (values, percent) =>
  [...values].sort((a, b) => a - b)[floor(((values.length - 1) * percent) / 100)];

/** @type {(ms: number, speed: number) => number} */
export const ticksIn = (ms, speed) => ceil((ms * speed) / 1000);

/** Sums up a connection's latest round trips. */
export class Latency {
  /** Nine in ten round trips take no longer than this. */
  roundTrip = 0;
  /** Whether drawing ahead gains more than it costs. */
  isFar = false;
  /** @type {number[]} */
  #samples = [];

  /** @param {number} roundTrip */
  add(roundTrip) {
    this.#samples = [...this.#samples, roundTrip].slice(-ROUND_TRIPS);
    const median = percentile(this.#samples, 50);
    this.roundTrip = min(percentile(this.#samples, 90), median + MAX_JITTER_MS);
    this.isFar = median >= (this.isFar ? NEAR_MS : FAR_MS);
  }
}

/**
 * Paces one stretch of play at one speed, steadily however ticks arrive. A player's clock runs a
 * round trip ahead of the arrivals, and a spectator's, which has no round trip, just behind them.
 */
export class TickClock {
  /** How many ticks the confirmed board is drawn behind the frame's tick. */
  behind = 0;
  /** For each recent tick, when tick 0 would have arrived had it been delayed as much. */
  #offsets;
  #origin;

  /**
   * @param {number} speed
   * @param {number} tick
   * @param {number} due When that tick arrives.
   * @param {number | null} roundTrip
   */
  constructor(speed, tick, due, roundTrip) {
    this.speed = speed;
    this.#offsets = [due - this.#duration(tick)];
    this.#origin = this.#measure(roundTrip);
  }

  /** The most ticks that a frame may be ahead of the last one confirmed. */
  get reach() {
    return this.behind + ticksIn(COAST_MS, this.speed);
  }

  /**
   * Note that a tick has arrived.
   * @param {number} tick
   * @param {number} now
   * @param {number | null} roundTrip
   */
  observe(tick, now, roundTrip) {
    this.#offsets = [...this.#offsets, now - this.#duration(tick)].slice(-OFFSETS);
    // Ticks that come much later than before, but evenly, mean that the server lost time.
    const recent = this.#offsets.slice(-STEADY_TICKS);
    const steady = (max(...recent) - min(...recent)) * this.speed < 1000;
    if (steady && min(...recent) > min(...this.#offsets) + JUMP_MS) this.#offsets = recent;
    let error = this.#measure(roundTrip) - this.#origin;
    // The first tick is obeyed, since the clock's start only roughly marked one.
    if (this.#offsets.length > 2 && Math.abs(error) <= JUMP_MS) {
      error = max(-floor(SLEW_EARLIER / this.speed), error);
      error = min(max(1, floor(SLEW_LATER / this.speed)), error);
    }
    this.#origin += error;
  }

  /** @param {number} now */
  tickAt(now) {
    return floor(((now - this.#origin) * this.speed) / 1000);
  }

  /** @param {number} tick */
  timeOf(tick) {
    return this.#origin + this.#duration(tick);
  }

  /**
   * Update `behind`, and return the time at which tick 0 should have been shown.
   * @param {number | null} roundTrip
   */
  #measure(roundTrip) {
    const earliest = min(...this.#offsets);
    const usual = min(percentile(this.#offsets, 90), earliest + MAX_JITTER_MS);
    const arrived = usual + ARRIVAL_MARGIN_MS;
    if (roundTrip === null) return arrived;
    const origin = earliest - min(roundTrip + KEY_MARGIN_MS, MAX_LEAD_MS);
    // Each change makes the rivals skip or wait, so it shrinks only with time to spare.
    const least = ticksIn(arrived - origin, this.speed);
    const most = ticksIn(arrived - origin + KEY_MARGIN_MS, this.speed);
    this.behind = max(least, min(this.behind, most));
    return origin;
  }

  /** @param {number} ticks */
  #duration(ticks) {
    return ceil((ticks * 1000) / this.speed);
  }
}

// A replay file with one game, as docs/internals/replay-format.md describes it.

/** @import * as m from "messages" */
import { Board } from "./board.js";
import { complete } from "./structs.js";

const OPENING = "TAILCHASE\x1a\x01\x00";
const HEADER_BYTES = 17;
const STORED_SIZE_AT = 9;
const CHECKSUM_BYTES = 4;
const Kind = { GAME: 1, SNAPSHOT: 2, TICKS: 3, FATAL_TICKS: 4 };
/** A seek applies fewer diffs than this. */
const TICKS_PER_KEPT_BOARD = 64;

/** Holds a whole game, and gives its board at any position from 0 to `last`. */
export class Replay {
  position = 0;
  #diffs;
  /** @type {Board[]} */
  #kept = [];

  /**
   * Throws a RangeError if the diffs do not follow from the snapshot.
   * @param {number[]} colours Each snake's.
   * @param {m.Snapshot} snapshot
   * @param {m.Diff[]} diffs
   */
  constructor(colours, snapshot, diffs) {
    this.colours = colours;
    this.#diffs = diffs;
    this.last = diffs.length;
    const board = new Board(snapshot);
    for (let position = 0; position <= this.last; position++) {
      if (position) board.apply(diffs[position - 1]);
      if (position % TICKS_PER_KEPT_BOARD === 0) this.#kept.push(board.copy());
    }
    this.board = this.#kept[0].copy();
  }

  /** The deaths on the tick that `board` shows. */
  get deaths() {
    return this.#diffs[this.position - 1]?.deaths ?? [];
  }

  /** @param {number} wanted One beyond either end gives that end. */
  seek(wanted) {
    const position = Math.max(0, Math.min(wanted, this.last));
    const kept = Math.floor(position / TICKS_PER_KEPT_BOARD);
    if (position < this.position || kept * TICKS_PER_KEPT_BOARD > this.position) {
      this.board = this.#kept[kept].copy();
      this.position = kept * TICKS_PER_KEPT_BOARD;
    }
    while (this.position < position) this.board.apply(this.#diffs[this.position++]);
  }
}

/**
 * Rejects if the file is damaged, or of a later version. zlib's own checksum guards each payload.
 * @param {Uint8Array} file
 */
export async function readReplay(file) {
  if (String.fromCharCode(...file.subarray(0, OPENING.length)) !== OPENING) {
    throw new RangeError("It is not a replay of version 1.");
  }
  const blocks = [...blocksIn(file)];
  const ofKind = (/** @type {number[]} */ ...kinds) =>
    blocks.filter(({ kind }) => kinds.includes(kind)).map(({ stored }) => stored);
  // Later snapshots only repeat what the diffs give.
  const [[game], [start]] = [ofKind(Kind.GAME), ofKind(Kind.SNAPSHOT)];
  const payloads = [game, start, ...ofKind(Kind.TICKS, Kind.FATAL_TICKS)];
  const [{ players }, snapshot, ...ticks] = await Promise.all(payloads.map(inflate));
  return new Replay(
    players.map((/** @type {{colour: number}} */ player) => player.colour),
    complete("Snapshot", snapshot),
    ticks.flat().map((diff) => complete("Diff", diff)),
  );
}

/** @param {Uint8Array} file */
function* blocksIn(file) {
  const view = new DataView(file.buffer, file.byteOffset, file.byteLength);
  for (let start = OPENING.length; start < file.length; ) {
    const end = start + HEADER_BYTES + view.getUint32(start + STORED_SIZE_AT, true);
    yield { kind: file[start], stored: file.slice(start + HEADER_BYTES, end) };
    start = end + CHECKSUM_BYTES;
  }
}

/**
 * @param {Uint8Array<ArrayBuffer>} stored
 * @returns {Promise<any>}
 */
async function inflate(stored) {
  const stream = new Blob([stored]).stream().pipeThrough(new DecompressionStream("deflate"));
  return MessagePack.decode(await new Response(stream).arrayBuffer());
}

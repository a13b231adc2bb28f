// Short tunes for what happens in a game. They are synthesised, so nothing is downloaded.

/** Each tune's wave, the seconds a note lasts, and its notes in hertz. */
const TUNES = /** @type {const} */ ({
  count: ["sine", 0.12, [440]],
  go: ["sine", 0.25, [880]],
  eat: ["triangle", 0.06, [660, 990]],
  crash: ["sawtooth", 0.08, [160, 110, 70]],
  win: ["triangle", 0.11, [523, 659, 784, 1047]],
});
const VOLUME = 0.12;

/** @type {AudioContext | undefined} */
let audio;

/** Browsers let sound start only from a key or a tap, so those call this. */
export function allowSound() {
  audio ??= new AudioContext();
  audio.resume();
}

/** @param {keyof typeof TUNES} tune */
export function playSound(tune) {
  if (audio?.state !== "running") return;
  const [type, seconds, notes] = TUNES[tune];
  for (const [index, frequency] of notes.entries()) {
    const start = audio.currentTime + index * seconds;
    const oscillator = new OscillatorNode(audio, { type, frequency });
    const volume = new GainNode(audio);
    volume.gain
      .setValueAtTime(VOLUME, start)
      .exponentialRampToValueAtTime(0.001, start + 2 * seconds);
    oscillator.connect(volume).connect(audio.destination);
    oscillator.start(start);
    oscillator.stop(start + 2 * seconds);
  }
}

// Reading a recording's segments.

import { BACKGROUND } from "./state.js";

/** @typedef {import("./state.js").Recording} Recording */
/** @typedef {import("./state.js").Segment} Segment */

const MILLISECOND = 0.001;

/** @type {WeakMap<Recording, Segment[]>} */
const filled = new WeakMap();

/**
 * Its segments from start to end, with guessed background in the gaps. Where two overlap, the
 * earlier has the time.
 * @param {Recording} recording
 */
export function segmentsOf(recording) {
  const known = filled.get(recording);
  if (known) return known;
  /** @type {Segment[]} */
  const all = [];
  let reached = recording.start;
  const reach = (
    /** @type {number} */ time,
    /** @type {Omit<Segment, "start" | "end">} */ what,
  ) => {
    const end = Math.min(time, recording.end);
    if (end - reached < 1.5 * MILLISECOND) return;
    all.push({ ...what, start: reached, end });
    reached = end;
  };
  const gap = { step: BACKGROUND, confidence: NaN };
  for (const segment of recording.segments) {
    reach(segment.start, gap);
    reach(segment.end, segment);
  }
  reach(recording.end, gap);
  filled.set(recording, all);
  return all;
}

/** @param {Segment} segment */
export function isWord(segment) {
  return segment.confidence === null;
}

/**
 * The index of the segment that holds a time.
 * @param {Segment[]} segments
 * @param {number} time
 */
export function indexAt(segments, time) {
  const index = segments.findIndex((segment) => time < segment.end - MILLISECOND / 2);
  return index < 0 ? segments.length - 1 : index;
}

/**
 * The confidence of its segments, by their length; NaN without any.
 * @param {Recording} recording
 */
export function sureness(recording) {
  let [right, all] = [0, 0];
  for (const { start, end, confidence } of recording.segments) {
    right += (end - start) * (confidence ?? 1);
    all += end - start;
  }
  return right / all;
}

/**
 * Where the guesses of a recording name another step than before.
 * @param {Segment[]} before
 * @param {Segment[]} after
 * @param {(earlier: number, later: number) => boolean} isSameStep
 */
export function differences(before, after, isSameStep) {
  /** @type {import("./state.js").Stretch[]} */
  const found = [];
  for (let i = 0, j = 0; i < before.length && j < after.length; ) {
    const [a, b] = [before[i], after[j]];
    const [start, end] = [Math.max(a.start, b.start), Math.min(a.end, b.end)];
    if (end > start && !isWord(b) && !isSameStep(a.step, b.step)) found.push({ start, end });
    if (a.end <= b.end) i++;
    else j++;
  }
  return found;
}

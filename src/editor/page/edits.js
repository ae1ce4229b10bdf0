// What the user can say of a recording. Each is one change, which the server saves at once.

import { currentSegment } from "./navigation.js";
import { clamp, clock, rounded } from "./numbers.js";
import { frameStart } from "./player.js";
import { indexAt, isWord, segmentsOf } from "./segments.js";
import { notify, send } from "./server.js";
import { BACKGROUND, currentRecording, state, stepName, update } from "./state.js";

/** @typedef {import("./state.js").Segment} Segment */

/** A mark this near the playhead, as a share of the timeline's width, counts as under it. */
const NEAR_MARK = 0.01;

/**
 * @param {string} what
 * @param {object} members
 */
function change(what, members) {
  const { name, word } = currentRecording();
  return send({
    kind: "say",
    label: `${what} in ${name}`,
    recording: name,
    base: word,
    ...members,
  });
}

/**
 * @param {string} what
 * @param {Segment[]} segments
 * @param {import("./state.js").Stretch} [withdraw] what to take back first
 */
function say(what, segments, withdraw) {
  const rows = segments
    .map(({ start, end, step }) => ({
      start: rounded(start),
      end: rounded(end),
      step: stepName(step),
    }))
    .filter((row) => row.end > row.start);
  return change(what, { segments: rows, withdraw });
}

/**
 * The two segments that meet at a boundary, once it has moved. Of background that was only guessed,
 * the user has said no more than what the move uncovers.
 * @param {number} from
 * @param {number} to
 */
export function aroundBoundary(from, to) {
  const segments = segmentsOf(currentRecording());
  const before = segments.find((segment) => segment.end === from);
  const after = segments.find((segment) => segment.start === from);
  const time = clamp(to, before?.start ?? from, after?.end ?? from);
  const isSaid = (/** @type {Segment} */ segment) => segment.step !== BACKGROUND || isWord(segment);
  const background = { step: BACKGROUND, confidence: null };
  return [
    before && isSaid(before) ? { ...before, end: time } : { ...background, start: from, end: time },
    after && isSaid(after) ? { ...after, start: time } : { ...background, start: time, end: from },
  ].map((segment) => ({ ...segment, confidence: null }));
}

/**
 * @param {number} from
 * @param {number} to
 */
export async function moveBoundary(from, to) {
  const drag = { from, to };
  update({ drag });
  if (rounded(from) !== rounded(to)) {
    await say(`move a boundary to ${clock(to)}`, aroundBoundary(from, to));
  }
  if (state.drag === drag) update({ drag: null });
}

/**
 * Moves the boundary before or after the playhead to it.
 * @param {"start" | "end"} side
 */
export function pullBoundary(side) {
  const segment = currentSegment();
  const time = frameStart(state.time);
  const isEdge = segment[side] === currentRecording()[side];
  if (!isEdge) return moveBoundary(segment[side], time);
  const other = side === "start" ? "end" : "start";
  const parts = [
    { ...segment, [side]: time },
    { ...segment, [other]: time, step: BACKGROUND },
  ];
  return say(`move a boundary to ${clock(time)}`, parts);
}

/** @param {number} step */
export function relabel(step) {
  const segment = currentSegment();
  say(`give ${clock(segment.start)}–${clock(segment.end)} to ${stepName(step)}`, [
    { ...segment, step },
  ]);
}

export function acceptSegment() {
  say(`accept ${stepName(currentSegment().step)}`, [currentSegment()]);
}

export function acceptRecording() {
  say("accept every segment", segmentsOf(currentRecording()));
}

export function splitSegment() {
  const segment = currentSegment();
  const time = frameStart(state.time);
  if (time <= segment.start) return notify("Move the playhead into a segment, to where it splits.");
  // Parts of what the user has already said would otherwise be nothing new.
  say(
    `split at ${clock(time)}`,
    [
      { ...segment, end: time },
      { ...segment, start: time },
    ],
    segment,
  );
}

export function joinNextSegment() {
  const segments = segmentsOf(currentRecording());
  const index = indexAt(segments, state.time);
  const [segment, next] = [segments[index], segments[index + 1]];
  if (next)
    say(`merge ${stepName(segment.step)} with what follows`, [{ ...segment, end: next.end }]);
}

/**
 * Marks conflict with nothing, so they need no base.
 * @param {number} step
 * @param {number} time
 */
export function mark(step, time) {
  const marks = [{ time: rounded(time), step: stepName(step) }];
  return change(`mark ${stepName(step)} at ${clock(time)}`, { marks, base: undefined });
}

export function markAtPlayhead() {
  const reach = NEAR_MARK * (state.view.end - state.view.start);
  const distance = (/** @type {{time: number}} */ { time }) => Math.abs(time - state.time);
  const near = currentRecording().marks.filter((each) => distance(each) <= reach);
  return near.sort((a, b) => distance(a) - distance(b))[0];
}

/** Takes back the mark at the playhead, or else the segment there. */
export function withdraw() {
  const [found, { start, end }] = [markAtPlayhead(), currentSegment()];
  if (found) change(`withdraw the mark at ${clock(found.time)}`, { withdraw_mark: found.time });
  else change(`withdraw ${clock(start)}–${clock(end)}`, { withdraw: { start, end } });
}

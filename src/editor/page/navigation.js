// Moving between recordings, segments and scales.

import { clamp } from "./numbers.js";
import { seek } from "./player.js";
import { indexAt, segmentsOf, sureness } from "./segments.js";
import { currentRecording, findRecording, state, update } from "./state.js";

const LEAST_FRAMES_IN_VIEW = 12;
/** A long recording opens on about this many segments. */
const SEGMENTS_IN_VIEW = 40;

/**
 * @param {number} start
 * @param {number} length
 */
export function setView(start, length) {
  const recording = currentRecording();
  const whole = recording.end - recording.start;
  const shown = Math.min(Math.max(length, LEAST_FRAMES_IN_VIEW / recording.frame_rate), whole);
  const from = clamp(start, recording.start, recording.end - shown);
  update({ view: { start: from, end: from + shown } });
}

/**
 * @param {number} factor above 1 to look closer
 * @param {number} [time] the one that stays put
 */
export function zoom(factor, time = state.time) {
  const { start, end } = state.view;
  setView(time - (time - start) / factor, (end - start) / factor);
}

/**
 * @param {string} name
 * @param {number} [time]
 */
export function openRecording(name, time) {
  const recording = findRecording(name);
  if (!recording) return;
  const share = Math.min(1, SEGMENTS_IN_VIEW / segmentsOf(recording).length);
  const length = share * (recording.end - recording.start);
  Object.assign(state, { recording: name, time: time ?? recording.start, drag: null });
  history.replaceState(null, "", `#${new URLSearchParams({ recording: name })}`); // for a reload
  if (state.question?.recording !== name) state.question = null;
  setView(state.time - length / 2, length);
  seek(state.time);
}

/** The recordings as the list shows them. */
export function listedRecordings() {
  const filter = state.filter.toLowerCase();
  const listed = state.procedure.recordings.filter(({ name }) =>
    name.toLowerCase().includes(filter),
  );
  if (state.order === "given") return listed;
  const sure = new Map(listed.map((recording) => [recording, sureness(recording) || 0]));
  return listed.sort((a, b) => Number(sure.get(a)) - Number(sure.get(b)));
}

/** @param {number} by */
export function changeRecording(by) {
  const listed = listedRecordings();
  const next = listed[listed.indexOf(currentRecording()) + by];
  if (next) openRecording(next.name);
}

export function currentSegment() {
  const segments = segmentsOf(currentRecording());
  return segments[indexAt(segments, state.time)];
}

/** Shows the details of the step at the playhead. */
export function chooseCurrentStep() {
  const step = state.procedure.steps[currentSegment().step];
  if (step && step.id !== state.step) update({ step: step.id });
}

/**
 * To the next boundary, or back to the last one.
 * @param {1 | -1} by
 */
export function changeSegment(by) {
  const segments = segmentsOf(currentRecording());
  const index = indexAt(segments, state.time);
  const inside = state.time - segments[index].start > 0.5 / currentRecording().frame_rate;
  const next = segments[by < 0 && inside ? index : index + by];
  if (next) seek(next.start);
  chooseCurrentStep();
}

// The open recording's timeline: drawing it, and dragging on it.

import { find, html, redraw, refill } from "./dom.js";
import { aroundBoundary, moveBoundary } from "./edits.js";
import { chooseCurrentStep, currentSegment, setView, zoom } from "./navigation.js";
import { clamp, clock, duration, percent, portion } from "./numbers.js";
import { badge, coloursOf, paintTimeline } from "./paint.js";
import { frameStart, seek, setPlaying } from "./player.js";
import { isWord, segmentsOf } from "./segments.js";
import { addressOf } from "./sources.js";
import {
  BACKGROUND,
  currentRecording,
  onTime,
  onUpdate,
  state,
  stepName,
  update,
} from "./state.js";

/** @typedef {import("./state.js").Segment} Segment */

/** In pixels. Narrower segments are only painted, so that hours of them stay quick. */
const NARROWEST_BLOCK = 3;
const NARROWEST_LABEL = 30;
const TICK_GAP = 80;
const FRAME_WIDTH = 64;
const TICKS = [0.1, 0.2, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600];

const timeline = find("#timeline");
const overview = find("#overview");

/** @param {number} time */
function shareOf(time) {
  return (time - state.view.start) / (state.view.end - state.view.start);
}

/** @param {MouseEvent} event */
function timeAt(event, element = timeline, { start, end } = state.view) {
  const { left, width } = element.getBoundingClientRect();
  return start + clamp((event.clientX - left) / width, 0, 1) * (end - start);
}

/** The segments as they will be once the dragged boundary is saved. */
function shownSegments() {
  const segments = segmentsOf(currentRecording());
  if (!state.drag) return segments;
  const moved = aroundBoundary(state.drag.from, state.drag.to).filter(
    ({ start, end }) => end > start,
  );
  const untouched = segments.filter((segment) =>
    moved.every(({ start, end }) => segment.end <= start || segment.start >= end),
  );
  return [...untouched, ...moved].sort((a, b) => a.start - b.start);
}

/**
 * @param {Segment} segment
 * @param {number} width the timeline's
 */
function block(segment, width) {
  const [left, right] = [Math.max(shareOf(segment.start), 0), Math.min(shareOf(segment.end), 1)];
  const length = duration(segment.end - segment.start);
  const sure = isWord(segment) ? "✓" : segment.confidence ? percent(segment.confidence) : "";
  const source = isWord(segment) ? "your word" : `a guess ${sure}`;
  const labelled = (right - left) * width >= NARROWEST_LABEL && segment.step !== BACKGROUND;
  return html(
    isWord(segment) ? "div.block.word" : "div.block",
    {
      title: `${stepName(segment.step)}, ${length}, ${source}`,
      "data-start": segment.start,
      style: { ...coloursOf(segment.step), left: portion(left), width: portion(right - left) },
    },
    labelled && html("span.name", {}, stepName(segment.step)),
    labelled && html("small", {}, (right - left) * width > 80 ? `${sure} · ${length}` : sure),
  );
}

/** @param {number} time */
function handle(time) {
  const style = { left: portion(shareOf(time)) };
  return html("div.handle", { title: clock(time), "data-time": time, style });
}

/** @param {number} width */
function drawTrack(width) {
  const segments = shownSegments();
  paintTimeline(find("#track canvas", HTMLCanvasElement), currentRecording(), segments, state.view);
  const wide = segments.filter(
    ({ start, end }) =>
      (Math.min(shareOf(end), 1) - Math.max(shareOf(start), 0)) * width >= NARROWEST_BLOCK,
  );
  const { start, end } = state.view;
  const times = new Set(wide.flatMap((segment) => [segment.start, segment.end]));
  const handles = [...times].filter((time) => time > start && time < end).map(handle);
  refill(find("#blocks"), [...wide.map((segment) => block(segment, width)), ...handles]);
}

/** @param {number} width */
function drawRuler(width) {
  const { start, end } = state.view;
  const least = ((end - start) * TICK_GAP) / width;
  const gap = TICKS.find((each) => each >= least) ?? least;
  const ticks = [];
  for (let i = Math.ceil(start / gap); shareOf(i * gap) < 1 - TICK_GAP / 2 / width; i++) {
    const style = { left: portion(shareOf(i * gap)) };
    ticks.push(html("span", { style }, clock(i * gap, gap < 1 ? 1 : 0)));
  }
  refill(find("#ruler"), ticks);
}

/** @param {number} width */
function drawFilm(width) {
  const [recording, film, { start, end }] = [currentRecording(), find("#film"), state.view];
  const count = Math.ceil(width / FRAME_WIDTH);
  film.hidden = !recording.video;
  // The pictures stay, and change as their new frames arrive, so that zooming does not flicker.
  redraw(film, [count, film.hidden], () =>
    Array.from({ length: film.hidden ? 0 : count }, () => html("img", { alt: "" })),
  );
  film.querySelectorAll("img").forEach((picture, i) => {
    const time = (start + ((i + 0.5) / count) * (end - start)).toFixed(1);
    const address = addressOf("thumbnail", recording, { time });
    if (picture.getAttribute("src") !== address) picture.src = address;
  });
}

function drawMarks() {
  const shown = currentRecording().marks.filter(
    ({ time }) => shareOf(time) >= 0 && shareOf(time) <= 1,
  );
  const pins = shown.map(({ time, step }) => {
    const pin = badge(step, { left: portion(shareOf(time)) });
    pin.title = `Your mark: ${stepName(step)} at ${clock(time)}`;
    pin.dataset.mark = String(time);
    return pin;
  });
  const left = state.question && portion(shareOf(state.question.time));
  refill(find("#marks"), [...pins, left && html("span.badge.asked", { style: { left } }, "?")]);
}

function drawOverview() {
  const [recording, { start, end }] = [currentRecording(), state.view];
  const whole = recording.end - recording.start;
  overview.hidden = end - start > 0.999 * whole;
  if (overview.hidden) return;
  const canvas = find("#overview canvas", HTMLCanvasElement);
  paintTimeline(canvas, recording, segmentsOf(recording), recording);
  find("#window").style.left = portion((start - recording.start) / whole);
  find("#window").style.width = portion((end - start) / whole);
}

function draw() {
  const width = timeline.clientWidth;
  drawRuler(width);
  drawFilm(width);
  drawTrack(width);
  drawMarks();
  drawOverview();
}

let followed = 0;

/** The view follows the playhead when that moves, so the user can still look elsewhere. */
function drawPlayhead() {
  const share = shareOf(state.time);
  const [outside, moved] = [share < -1e-6 || share > 1 + 1e-6, state.time !== followed];
  const length = state.view.end - state.view.start;
  followed = state.time;
  if (outside && moved) return setView(state.time - (state.playing ? 0.1 : 0.5) * length, length);
  find("#playhead").hidden = outside;
  find("#playhead").style.left = portion(share);
  const current = state.drag ? null : find(`.block[data-start="${currentSegment().start}"]`);
  if (current?.classList.contains("current")) return;
  find(".block.current")?.classList.remove("current");
  current?.classList.add("current");
}

/**
 * @param {HTMLElement} element
 * @param {PointerEvent} event the press
 * @param {(event: PointerEvent) => void} onMove
 * @param {(released: boolean) => void} onEnd
 */
function follow(element, event, onMove, onEnd) {
  element.setPointerCapture(event.pointerId);
  element.onpointermove = onMove;
  element.onpointerup = element.onpointercancel = ({ type }) => {
    element.onpointermove = element.onpointerup = element.onpointercancel = null;
    onEnd(type === "pointerup");
  };
}

/**
 * The video shows the frame at the boundary.
 * @param {PointerEvent} press
 * @param {number} from
 */
function dragBoundary(press, from) {
  let to = from;
  const grip = timeAt(press) - from;
  const halfFrame = 0.5 / currentRecording().frame_rate;
  setPlaying(false);
  seek(from);
  follow(
    timeline,
    press,
    (event) => {
      if (to === from && Math.abs(event.clientX - press.clientX) < NARROWEST_BLOCK) return;
      to = aroundBoundary(from, frameStart(timeAt(event) - grip + halfFrame))[0].end;
      update({ drag: { from, to } });
      seek(to);
    },
    (released) => moveBoundary(from, released ? to : from),
  );
}

/** @param {PointerEvent} press */
function onPress(press) {
  if (press.button !== 0) return;
  const { time, mark } = /** @type {HTMLElement} */ (press.target).dataset;
  if (time) return dragBoundary(press, Number(time));
  seek(mark ? Number(mark) : timeAt(press));
  follow(timeline, press, (event) => seek(timeAt(event)), chooseCurrentStep);
}

/** @param {WheelEvent} event */
function onWheel(event) {
  event.preventDefault();
  const { start, end } = state.view;
  const sideways = event.shiftKey ? event.deltaX || event.deltaY : event.deltaX;
  if (event.shiftKey || Math.abs(sideways) > Math.abs(event.deltaY)) {
    setView(start + (sideways / timeline.clientWidth) * (end - start), end - start);
  } else {
    zoom(Math.exp(-clamp(event.deltaY, -100, 100) / 300), timeAt(event));
  }
}

export function startTimeline() {
  onUpdate(draw);
  onTime(drawPlayhead);
  timeline.addEventListener("pointerdown", onPress);
  timeline.addEventListener("wheel", onWheel, { passive: false });
  overview.addEventListener("pointerdown", (press) => {
    const go = (/** @type {PointerEvent} */ event) =>
      seek(timeAt(event, overview, currentRecording()));
    go(press);
    follow(overview, press, go, chooseCurrentStep);
  });
}

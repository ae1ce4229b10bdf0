// The video and its clock. Two elements take turns, so that one can load what comes next.

import { find } from "./dom.js";
import { clamp } from "./numbers.js";
import { giveUpFile, sourceAt } from "./sources.js";
import { currentRecording, setTime, state, update } from "./state.js";

/** @typedef {import("./sources.js").Source} Source */

export const SPEEDS = [0.25, 0.5, 1, 1.5, 2, 4, 8];
/** A question's clip runs this long before and after its moment. */
const QUESTION_SECONDS = 1;
/** A frame's own time, rounded, may still show the frame before it. */
const INTO_FRAME = 0.002;
const PATIENCE_MILLISECONDS = 400;

let [shown, spare] = document.querySelectorAll("video");
/**
 * What `shown` plays; null while it loads, and without video.
 * @type {Source | null}
 */
let source = null;
/** Counts the jumps, so that a slow one gives way to a later one. */
let jump = 0;
let lastTick = 0;

/**
 * @param {HTMLVideoElement} video
 * @param {string} url
 */
async function load(video, url) {
  if (video.getAttribute("src") !== url) video.src = url;
  if (video.readyState < video.HAVE_METADATA && !video.error) {
    await new Promise((settle) => {
      video.addEventListener("loadedmetadata", settle, { once: true });
      video.addEventListener("error", settle, { once: true });
    });
  }
}

function playOrPause() {
  shown.playbackRate = state.speed;
  // It is refused when a pause or another source overtakes it, which is what was wanted.
  if (state.playing && source) shown.play().catch(() => {});
  else shown.pause();
}

/** @param {string} screen */
function explain(screen) {
  if (screen !== state.screen) update({ screen });
}

function onUnplayable() {
  source = null;
  if (giveUpFile(currentRecording())) seek(state.time);
  else explain("This browser cannot play H.264 video. The timeline still works.");
}

/** @param {() => boolean} isWanted */
async function showMoment(isWanted) {
  const recording = currentRecording();
  const found = await sourceAt(recording, state.time + INTO_FRAME, isWanted);
  if (!found || !isWanted()) return;
  const video = shown.getAttribute("src") === found.url ? shown : spare;
  await load(video, found.url);
  if (!isWanted()) return;
  if (video.error || !video.videoWidth) return onUnplayable();
  video.currentTime = state.time - found.start + INTO_FRAME;
  if (video !== shown) {
    await new Promise((resolve) => video.addEventListener("seeked", resolve, { once: true }));
    if (!isWanted()) return;
    [shown, spare] = [spare, shown];
  }
  [shown.hidden, spare.hidden, source] = [false, true, found];
  explain("");
  playOrPause();
  if (found.end < recording.end) prepare(found.end);
}

/**
 * Has the next piece ready. If that fails, the user is told on getting there.
 * @param {number} time
 */
async function prepare(time) {
  const mine = jump;
  const isWanted = () => mine === jump;
  const next = await sourceAt(currentRecording(), time + INTO_FRAME, isWanted).catch(() => null);
  if (next && isWanted()) load(spare, next.url);
}

/** @param {number} time */
export function seek(time) {
  const recording = currentRecording();
  const mine = ++jump;
  const isWanted = () => mine === jump;
  source = null;
  shown.pause();
  setTime(clamp(time, recording.start, recording.end - INTO_FRAME));
  if (recording.video === "moved") {
    explain("This video has moved. Say where it is with: stepwise report PROC --recordings DIR");
  } else if (!recording.video) {
    explain("This recording is a table of features, so it has no video.");
  } else {
    const slow = setTimeout(
      () => isWanted() && explain("Loading the video…"),
      PATIENCE_MILLISECONDS,
    );
    showMoment(isWanted)
      .catch((error) => isWanted() && explain(error.message))
      .finally(() => clearTimeout(slow));
  }
}

/** What playing runs through: a question's clip, or the recording. */
function playedStretch() {
  const { start, end } = currentRecording();
  const asked = state.question?.time;
  if (asked === undefined) return { start, end };
  return {
    start: Math.max(start, asked - QUESTION_SECONDS),
    end: Math.min(end, asked + QUESTION_SECONDS),
  };
}

/** @param {boolean} playing */
export function setPlaying(playing) {
  const { start, end } = playedStretch();
  const atEnd = state.time >= end - 2 * INTO_FRAME;
  update({ playing });
  if (playing && (atEnd || state.question)) seek(start);
  else playOrPause();
}

/** @param {number} speed */
export function setSpeed(speed) {
  update({ speed });
  playOrPause();
}

/**
 * The start of the frame that is shown at a time.
 * @param {number} time
 */
export function frameStart(time) {
  const { frame_rate: rate, start } = currentRecording();
  return Math.max(start, Math.floor((time + INTO_FRAME) * rate) / rate);
}

/** @param {number} frames */
export function stepFrames(frames) {
  setPlaying(false);
  seek(frameStart(state.time) + frames / currentRecording().frame_rate);
}

/** @param {number} seconds since the last time */
function advance(seconds) {
  const { video } = currentRecording();
  const { start, end } = playedStretch();
  let time = state.time + seconds * state.speed;
  if (video === "file" || video === "proxy") {
    if (!source) return;
    time = shown.ended ? source.end : source.start + shown.currentTime;
  }
  if (time >= end && !state.question) update({ playing: false });
  if (time >= end) seek(state.question ? start : end);
  else if (source && time >= source.end) seek(time);
  else setTime(time);
}

/** @param {number} now */
function tick(now) {
  if (state.playing) advance((now - lastTick) / 1000);
  lastTick = now;
  requestAnimationFrame(tick);
}

export function startPlayer() {
  for (const video of [shown, spare]) {
    video.addEventListener("error", () => video === shown && source && onUnplayable());
  }
  find("#screen").addEventListener("click", () => setPlaying(!state.playing));
  requestAnimationFrame(tick);
}

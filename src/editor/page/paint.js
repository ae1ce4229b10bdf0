// How steps and timelines look. The colours are the report's, for colour-blind readers; a step also
// has a number, which for the first ten is its key.

import { html } from "./dom.js";
import { isWord } from "./segments.js";
import { BACKGROUND, state } from "./state.js";

/** The even ones are dark. */
const COLOURS = [
  "#0072b2",
  "#e69f00",
  "#117755",
  "#88ccee",
  "#882255",
  "#ddcc77",
  "#4b3f9e",
  "#e0929f",
  "#b84a00",
  "#5fc0ad",
];
const BACKGROUND_COLOUR = "#a9a69e";
const GUESS_OPACITY = 0.32;

/** @param {number} step */
function colourOf(step) {
  return step === BACKGROUND ? BACKGROUND_COLOUR : COLOURS[step % COLOURS.length];
}

/**
 * As CSS properties.
 * @param {number} step
 */
export function coloursOf(step) {
  return { "--colour": colourOf(step), "--on-colour": step % 2 === 0 ? "#fff" : "#111" };
}

/**
 * @param {number} step
 * @param {Record<string, string>} [style]
 */
export function badge(step, style) {
  const key = step === BACKGROUND ? "B" : String(step + 1);
  return html("span.badge", { style: { ...coloursOf(step), ...style } }, key);
}

/**
 * The user's word is solid. A guess is pale, with a solid foot.
 * @param {HTMLCanvasElement} canvas
 * @param {import("./state.js").Recording} recording
 * @param {import("./state.js").Segment[]} segments
 * @param {import("./state.js").Stretch} view
 */
export function paintTimeline(canvas, { name, marks }, segments, view) {
  const width = (canvas.width = Math.round(canvas.clientWidth * devicePixelRatio));
  const height = (canvas.height = Math.round(canvas.clientHeight * devicePixelRatio));
  const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
  const scale = width / (view.end - view.start);
  const edge = 4 * devicePixelRatio;
  /**
   * @param {import("./state.js").Stretch} stretch
   * @param {number} top
   * @param {number} bottom
   */
  const fill = ({ start, end }, top, bottom, least = 0) => {
    const [left, right] = [Math.max(start, view.start), Math.min(end, view.end)];
    if (right <= left) return;
    pen.fillRect(
      (left - view.start) * scale,
      top,
      Math.max((right - left) * scale, least),
      bottom - top,
    );
  };
  for (const segment of segments) {
    if (segment.step === BACKGROUND && !isWord(segment)) continue;
    pen.fillStyle = colourOf(segment.step);
    pen.globalAlpha = isWord(segment) ? 1 : GUESS_OPACITY;
    fill(segment, 0, height - edge);
    pen.globalAlpha = 1;
    fill(segment, height - edge, height);
  }
  for (const { time, step } of marks) {
    pen.fillStyle = colourOf(step);
    pen.fillRect((time - view.start) * scale - edge / 4, 0, edge / 2, height);
  }
  pen.fillStyle = getComputedStyle(canvas).getPropertyValue("--changed");
  for (const stretch of state.changed.get(name) ?? []) fill(stretch, 0, 0.75 * edge, edge / 2);
}

// The list of recordings, each with its timeline. Only the rows in sight are drawn.

import { find, html, redraw } from "./dom.js";
import { listedRecordings, openRecording } from "./navigation.js";
import { percent } from "./numbers.js";
import { paintTimeline } from "./paint.js";
import { isWord, segmentsOf, sureness } from "./segments.js";
import { currentRecording, onUpdate, state, update } from "./state.js";

/** In pixels, as in editor.css. */
const ROW_HEIGHT = 52;

const list = find("#recordings");
const rows = find("#recordings > div");
let scrolledTo = "";

/** @param {import("./state.js").Recording} recording */
function verdict(recording) {
  const sure = sureness(recording);
  if (recording.segments.length && recording.segments.every(isWord)) return "✓";
  return Number.isNaN(sure) ? "" : percent(sure);
}

/**
 * @param {string} name
 * @param {string} sure
 * @param {number} index
 */
function row(name, sure, index) {
  return html(
    "button.recording",
    {
      "data-key": name,
      "aria-current": name === state.recording && "true",
      style: { top: `${index * ROW_HEIGHT}px` },
      onclick: () => openRecording(name),
    },
    html("span.name", { title: name }, name),
    html(sure === "✓" ? "small.done" : "small", {}, sure),
    html("div", {}, html("canvas")),
  );
}

function draw() {
  const listed = listedRecordings();
  rows.style.height = `${listed.length * ROW_HEIGHT}px`;
  find("#recording-count").textContent = String(listed.length);
  if (scrolledTo !== state.recording) {
    const top = listed.indexOf(currentRecording()) * ROW_HEIGHT;
    list.scrollTop = Math.min(Math.max(list.scrollTop, top + ROW_HEIGHT - list.clientHeight), top);
    scrolledTo = state.recording;
  }
  // One more at either end, so that Tab can reach it.
  const first = Math.max(Math.floor(list.scrollTop / ROW_HEIGHT) - 1, 0);
  const seen = listed.slice(first, first + Math.ceil(list.clientHeight / ROW_HEIGHT) + 3);
  const labels = seen.map((recording) => [recording.name, verdict(recording)]);
  redraw(rows, [first, labels, state.recording], () =>
    labels.map(([name, sure], i) => row(name, sure, first + i)),
  );
  rows.querySelectorAll("canvas").forEach((canvas, i) => {
    paintTimeline(canvas, seen[i], segmentsOf(seen[i]), seen[i]);
  });
}

export function startRecordings() {
  const [filter, order] = [find("#filter", HTMLInputElement), find("#order", HTMLSelectElement)];
  filter.addEventListener("input", () => update({ filter: filter.value }));
  order.addEventListener("change", () => update({ order: order.value }));
  list.addEventListener("scroll", draw);
  onUpdate(draw);
}

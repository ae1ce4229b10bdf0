// The live page of `watch`: it asks for the state a few times a second, and draws it.

import { find, html, redraw } from "./dom.js";
import { clock, counted, percent } from "./numbers.js";

/**
 * @typedef {{name: string, description: string | null, optional: boolean, had: boolean,
 *   next: boolean}} Step
 * @typedef {{event: string, time: number, step: number, kind: string | null, message: string,
 *   confidence: number, cycle: number}} Event
 * @typedef {{title: string, reliable: boolean, steps: Step[], time: number, step: number,
 *   progress: number, step_progress: number, cycle: number, cycles: number, deviations: number,
 *   lost: boolean, has_picture: boolean, events: Event[]}} State
 */

const ASK_MILLISECONDS = 300;
const MOST_ALERTS = 2;
const MOST_EARLIER = 6;
/** An alert outlasts its cycle by this long, since the next may start at once. */
const ALERT_SECONDS = 10;

/**
 * @param {string} selector
 * @param {string} text
 */
function write(selector, text) {
  const element = find(selector);
  if (element.textContent !== text) element.textContent = text;
  element.hidden = !text;
}

/**
 * @param {State} state
 * @param {Event[]} faults of the present cycle
 */
function drawSteps(state, faults) {
  const marks = state.steps.map(({ had, next }, index) => {
    if (index === state.step) return "present";
    if (faults.some(({ step }) => step === index)) return "faulty";
    return had ? "had" : next ? "next" : "later";
  });
  redraw(find("#steps"), marks, () => state.steps.map(({ name, optional }, index) => (
    html(`li.${marks[index]}`, {}, name, optional && html("small", {}, " (optional)"))
  )));
  document.querySelector("#steps .present")?.scrollIntoView({ block: "nearest" });
}

/** @param {State} state */
function drawEvents(state) {
  const latest = [...state.events].reverse();
  const alerts = latest.filter(({ kind, cycle, time }) => (
    kind && (cycle === state.cycle || state.time - time < ALERT_SECONDS)
  )).slice(0, MOST_ALERTS);
  const earlier = latest.filter((event) => !alerts.includes(event)).slice(0, MOST_EARLIER);
  redraw(find("#alerts"), alerts, () => alerts.map(({ kind, step, message, confidence }) => (
    html("li", {},
      html("strong", {}, kind?.replace(/-/g, " "), step >= 0 && `: ${state.steps[step].name}`),
      `${message} (${percent(confidence)} likely)`)
  )));
  redraw(find("#events"), earlier, () => earlier.map(({ time, message }) => (
    html("li", {}, `${clock(time, 0)}\u2002${message}`)
  )));
}

/** @param {State} state */
function draw(state) {
  const step = state.steps[state.step];
  const next = state.steps.filter((each) => each.next).map(({ name }) => name);
  const weak = state.reliable ? "" : "The steps are no better than chance, so this means little.";
  write("#title", state.title);
  write("#totals", [clock(state.time, 0), counted(state.cycles, "cycle"),
    counted(state.deviations, "deviation")].join(" · "));
  write("#trouble", state.lost ? "The camera is lost. Trying again…" : weak);
  write("#step", step?.name ?? "Waiting");
  write("#description", step?.description ?? "");
  write("#next", next.length ? `Next: ${next.join(" or ")}` : "");
  write("#share", `${Math.round(100 * state.progress)}% done`);
  find("#step-progress", HTMLProgressElement).value = state.step_progress;
  find("#progress", HTMLProgressElement).value = state.progress;
  drawSteps(state, state.events.filter(({ kind, cycle }) => kind && cycle === state.cycle));
  drawEvents(state);
  const picture = find("#picture", HTMLImageElement);
  picture.hidden = !state.has_picture || state.lost;
  if (!picture.hidden && picture.complete) picture.src = `picture?at=${state.time}`;
}

async function ask() {
  try {
    const reply = await fetch("state");
    draw(await reply.json());
  } catch {
    write("#trouble", "stepwise watch has stopped, so nothing is being checked.");
  }
  setTimeout(ask, ASK_MILLISECONDS);
}

ask();

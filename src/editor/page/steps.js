// The list of steps. While a question is open, a click on one answers it.

import { find, html, redraw } from "./dom.js";
import { duration } from "./numbers.js";
import { badge } from "./paint.js";
import { answer } from "./questions.js";
import { send } from "./server.js";
import { BACKGROUND, chosenStep, onUpdate, state, stepName, update } from "./state.js";

/** For each step, the median of its time in the recordings that have it. */
function usualTimes() {
  const { steps, recordings } = state.procedure;
  /** @type {number[][]} */
  const times = steps.map(() => []);
  for (const { segments } of recordings) {
    const sums = new Map();
    for (const { start, end, step } of segments)
      sums.set(step, (sums.get(step) ?? 0) + end - start);
    for (const [step, sum] of sums) times[step]?.push(sum);
  }
  return times.map((each) => {
    const [sorted, middle] = [Float64Array.from(each).sort(), (each.length - 1) / 2];
    return each.length
      ? duration((sorted[Math.floor(middle)] + sorted[Math.ceil(middle)]) / 2)
      : "";
  });
}

/**
 * @param {number} index
 * @param {string} time
 */
function row(index, time) {
  const step = state.procedure.steps[index];
  const attributes = {
    "data-key": index,
    "aria-current": Boolean(step) && step === chosenStep() && !state.question && "true",
    onclick: () => (state.question ? answer(index) : step && update({ step: step.id })),
  };
  const name = html("span.name", { title: stepName(index) }, stepName(index));
  return html("li", {}, html("button", attributes, badge(index), name, html("small", {}, time)));
}

let times = { revision: 0, usual: [""] };

function draw() {
  const { steps, revision } = state.procedure;
  if (times.revision !== revision) times = { revision, usual: usualTimes() };
  const asking = Boolean(state.question);
  find("#steps-hint").textContent = `press one's key to ${asking ? "answer" : "leave a mark"}`;
  redraw(find("#steps"), [steps, times.usual, chosenStep()?.id, asking], () => [
    ...times.usual.map((time, index) => row(index, time)),
    asking && row(BACKGROUND, ""),
  ]);
}

export function startSteps() {
  const input = find("#add-step input", HTMLInputElement);
  find("#add-step").addEventListener("submit", async (event) => {
    event.preventDefault();
    const name = input.value.trim();
    if (!name || !(await send({ kind: "add", label: `add the step ${name}`, name }))) return;
    input.value = "";
    input.blur();
    update({ step: state.procedure.steps.find((step) => step.name === name)?.id });
  });
  onUpdate(draw);
}

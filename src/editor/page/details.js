// The chosen step: its name, what the guide and the time study say of it, and its rules.

import { find, html, offer, onChoice, redraw } from "./dom.js";
import { rounded } from "./numbers.js";
import { notify, send } from "./server.js";
import { chosenStep, currentRecording, onUpdate, state, stepIndex, update } from "./state.js";

/** @typedef {import("./state.js").Step} Step */

/** What is typed into a description is saved after a pause this long. */
const TYPING_MILLISECONDS = 700;

const name = find("#step-name", HTMLInputElement);
const description = find("#step-description", HTMLTextAreaElement);
const value = find("#step-value", HTMLSelectElement);
const optional = find("#step-optional", HTMLInputElement);
const repeats = find("#step-repeats", HTMLInputElement);
const merge = find("#step-merge", HTMLSelectElement);
const picture = find("#step-picture", HTMLImageElement);

/**
 * The step as the form showed it, which is what the user's typing changes.
 * @type {Step}
 */
let shown;
let typing = 0;

/**
 * @param {string} what
 * @param {object} members
 * @param {object} [was]
 */
function describe(what, members, was) {
  return send({ kind: "describe", label: `${what} ${shown.name}`, step: shown.id, members, was });
}

function saveDescription() {
  clearTimeout(typing);
  const was = { description: shown.description ?? "" };
  if (description.value === was.description) return;
  shown = { ...shown, description: description.value };
  describe("describe", { description: description.value }, was);
}

/**
 * Onto another step's name, it merges the two.
 * @param {string} label
 * @param {string} to
 */
async function rename(label, to) {
  await send({ kind: "rename", label, step: shown.id, name: to, was: { name: shown.name } });
  update({ step: state.procedure.steps[stepIndex(to)]?.id ?? state.step });
}

function saveName() {
  const to = name.value.trim();
  if (!to || to === shown.name) return;
  rename(
    stepIndex(to) < 0 ? `rename ${shown.name} to ${to}` : `merge ${shown.name} into ${to}`,
    to,
  );
}

export function removeStep() {
  rename(`delete the step ${shown.name}`, "background");
}

export async function splitStep() {
  const { name: recording, word: base } = currentRecording();
  const label = `split the step ${shown.name}`;
  await send({ kind: "split", label, step: shown.id, recording, base, time: rounded(state.time) });
}

export function choosePicture() {
  if (!currentRecording().video) return notify("This recording has no pictures.");
  describe("choose the picture of", {
    picture: { recording: state.recording, time: rounded(state.time) },
  });
}

/**
 * @param {string} before
 * @param {boolean} holds
 */
function setRule(before, holds) {
  const label = `${holds ? "add" : "remove"} the rule that ${before} comes before ${shown.name}`;
  const { id } = state.procedure.steps[stepIndex(before)];
  send({ kind: "rule", label, step: shown.id, before: id, holds });
}

/**
 * @param {string[]} befores
 * @param {string[]} others
 */
function rules(befores, others) {
  const add = /** @type {HTMLSelectElement} */ (
    html("select", { "aria-label": "Add a rule", "data-key": "add" })
  );
  const free = others.filter((other) => !befores.includes(other));
  add.append(
    html("option", { value: "" }, "add…"),
    ...free.map((value) => html("option", { value }, value)),
  );
  onChoice(add, (before) => {
    if (before) setRule(before, true);
    add.value = "";
  });
  const chip = (/** @type {string} */ before) =>
    html(
      "button.name",
      {
        "aria-label": `Remove the rule that ${before} comes first`,
        onclick: () => setRule(before, false),
      },
      `${before} ×`,
    );
  return [html("span.muted", {}, "Must come after"), ...befores.map(chip), free.length > 0 && add];
}

/** @param {Step} step */
function drawPicture(step) {
  const { recordings, steps } = state.procedure;
  find("#step-figure").hidden = !recordings.some(({ video }) => video);
  if (find("#step-figure").hidden) return;
  // The server ignores "version", which makes the browser ask again.
  const version = JSON.stringify(step.picture ?? steps.length);
  const address = `picture?${new URLSearchParams({ step: String(step.id), version })}`;
  if (picture.getAttribute("src") !== address) picture.src = address;
}

function draw() {
  const step = chosenStep();
  find("#details").hidden = !step;
  const isTyping = document.activeElement === name || document.activeElement === description;
  if (!step || isTyping || (state.unsaved && step.id === shown.id)) return;
  shown = step;
  [name.value, description.value] = [step.name, step.description ?? ""];
  [value.value, optional.checked, repeats.checked] = [
    step.value ?? "",
    step.optional,
    step.repeats,
  ];
  const others = state.procedure.steps.filter((other) => other !== step).map((other) => other.name);
  const befores = state.procedure.edges
    .filter((edge) => edge[1] === step.name)
    .map((edge) => edge[0]);
  offer(merge, [
    ["", "Merge…"],
    ...others.map((other) => /** @type {[string, string]} */ ([other, other])),
  ]);
  if (document.activeElement !== merge) merge.value = "";
  redraw(find("#rules"), [befores, others], () => rules(befores, others));
  drawPicture(step);
}

export function startDetails() {
  name.addEventListener("change", saveName);
  name.addEventListener("keydown", (event) => {
    if (event.key === "Escape") name.value = shown.name;
    if (event.key === "Enter") name.blur();
  });
  description.addEventListener("change", saveDescription);
  description.addEventListener("input", () => {
    clearTimeout(typing);
    typing = setTimeout(saveDescription, TYPING_MILLISECONDS);
  });
  for (const field of [name, description]) field.addEventListener("blur", () => setTimeout(draw));
  addEventListener("pagehide", () => {
    saveDescription();
    saveName();
  });
  value.addEventListener("change", () =>
    describe("set the value of", { value: value.value || null }),
  );
  optional.addEventListener("change", () =>
    describe("change a rule of", { optional: optional.checked }),
  );
  repeats.addEventListener("change", () =>
    describe("change a rule of", { repeats: repeats.checked }),
  );
  onChoice(merge, (into) => {
    if (into) rename(`merge ${shown.name} into ${into}`, into);
    merge.value = "";
  });
  picture.addEventListener("load", () => picture.style.removeProperty("visibility"));
  picture.addEventListener("error", () => picture.style.setProperty("visibility", "hidden"));
  onUpdate(draw);
}

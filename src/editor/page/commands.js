// Every command with its key. The buttons, the keyboard and the list of keys all come from here.

import { choosePicture, removeStep, splitStep } from "./details.js";
import { find, html, refill } from "./dom.js";
import * as edits from "./edits.js";
import {
  changeRecording,
  changeSegment,
  chooseCurrentStep,
  currentSegment,
  zoom,
} from "./navigation.js";
import { SPEEDS, seek, setPlaying, setSpeed, stepFrames } from "./player.js";
import { answer, confirmGuess, skip, stopAsking, toggleAsking } from "./questions.js";
import { isWord } from "./segments.js";
import { send } from "./server.js";
import { BACKGROUND, onTime, state } from "./state.js";

/**
 * @typedef {object} Command
 * @property {string[]} keys the first is the one that is shown
 * @property {string} does
 * @property {() => unknown} run
 * @property {() => unknown} [can]
 */

/** @param {number} by */
function changeSpeed(by) {
  setSpeed(SPEEDS[SPEEDS.indexOf(state.speed) + by] ?? state.speed);
}

/** @param {string} selector */
function editCurrentStep(selector) {
  chooseCurrentStep();
  find(selector).focus();
  if (selector === "#step-name") find(selector, HTMLInputElement).select();
}

/**
 * It names what it undoes, unless that is a change of its own that is still on its way.
 * @param {"undo" | "redo"} kind
 */
function travel(kind) {
  send({ kind, expected: state.unsaved ? undefined : state.procedure[kind] });
}

/** @param {number} step */
function markOrAnswer(step) {
  if (state.question) answer(step);
  else edits.mark(step, state.time);
}

/** @type {Record<string, Command>} */
const COMMANDS = {
  play: { keys: ["Space"], does: "Play or pause", run: () => setPlaying(!state.playing) },
  back: { keys: ["←"], does: "One frame back", run: () => stepFrames(-1) },
  forward: { keys: ["→"], does: "One frame on", run: () => stepFrames(1) },
  rewind: { keys: ["Shift+←"], does: "One second back", run: () => seek(state.time - 1) },
  wind: { keys: ["Shift+→"], does: "One second on", run: () => seek(state.time + 1) },
  earlier: { keys: ["↑"], does: "To the boundary before", run: () => changeSegment(-1) },
  later: { keys: ["↓"], does: "To the next boundary", run: () => changeSegment(1) },
  previous: { keys: ["P", "PageUp"], does: "The recording before", run: () => changeRecording(-1) },
  next: { keys: ["N", "PageDown"], does: "The next recording", run: () => changeRecording(1) },
  slower: { keys: [","], does: "Slower", run: () => changeSpeed(-1) },
  faster: { keys: ["."], does: "Faster", run: () => changeSpeed(1) },
  zoomIn: { keys: ["+", "="], does: "Zoom in; or turn the wheel", run: () => zoom(2) },
  zoomOut: { keys: ["-"], does: "Zoom out", run: () => zoom(0.5) },
  start: {
    keys: ["[", "I"],
    does: "This segment starts here",
    run: () => edits.pullBoundary("start"),
  },
  end: { keys: ["]", "O"], does: "This segment ends here", run: () => edits.pullBoundary("end") },
  accept: {
    keys: ["A"],
    does: "This segment is right",
    run: edits.acceptSegment,
    can: () => !isWord(currentSegment()),
  },
  acceptAll: {
    keys: ["Shift+A"],
    does: "This whole recording is right",
    run: edits.acceptRecording,
  },
  split: { keys: ["S"], does: "Split this segment here", run: edits.splitSegment },
  join: { keys: ["M"], does: "Merge the next segment into this one", run: edits.joinNextSegment },
  remove: {
    keys: ["Del", "Backspace"],
    does: "This segment is background",
    run: () => edits.relabel(BACKGROUND),
  },
  relabel: {
    keys: ["L"],
    does: "Choose this segment's step from a list",
    run: () => find("#segment-step").focus(),
  },
  background: {
    keys: ["B"],
    does: "Mark background here, or answer with it",
    run: () => markOrAnswer(BACKGROUND),
  },
  withdraw: {
    keys: ["W"],
    does: "Withdraw your mark or segment here",
    run: edits.withdraw,
    can: () => edits.markAtPlayhead() || isWord(currentSegment()),
  },
  ask: { keys: ["Q"], does: "Answer questions", run: toggleAsking },
  confirm: {
    keys: ["Enter"],
    does: "The question's guess is right",
    run: confirmGuess,
    can: () => state.question,
  },
  skip: { keys: ["X"], does: "Skip the question", run: skip },
  stop: { keys: ["Esc"], does: "Leave the questions, or a field", run: stopAsking },
  rename: { keys: ["R"], does: "Rename this step", run: () => editCurrentStep("#step-name") },
  describe: {
    keys: ["D"],
    does: "Describe this step",
    run: () => editCurrentStep("#step-description"),
  },
  picture: {
    keys: ["G"],
    does: "Use this frame in the guide, for the chosen step",
    run: choosePicture,
  },
  splitStep: {
    keys: ["Shift+S"],
    does: "Split the chosen step in two, here and in all recordings",
    run: splitStep,
  },
  removeStep: { keys: ["Shift+Del"], does: "Delete the chosen step", run: removeStep },
  undo: {
    keys: ["Ctrl+Z"],
    does: "Undo",
    run: () => travel("undo"),
    can: () => state.procedure.undo || state.unsaved,
  },
  redo: {
    keys: ["Ctrl+Shift+Z", "Ctrl+Y"],
    does: "Redo",
    run: () => travel("redo"),
    can: () => state.procedure.redo || state.unsaved,
  },
  help: { keys: ["?"], does: "This list", run: () => find("#help", HTMLDialogElement).showModal() },
};

const STEP_KEYS = [
  ["1 … 9, 0", "Mark that step here, or answer with it"],
  ["Alt+1 … 0", "The same for steps 11 to 20"],
  ["Shift+1 … 0", "Give this segment to that step"],
];

/** These may be held down. */
const MOVING = [
  "back",
  "forward",
  "rewind",
  "wind",
  "earlier",
  "later",
  "previous",
  "next",
  "zoomIn",
  "zoomOut",
];

const KEY_NAMES = new Map(
  Object.entries({
    " ": "Space",
    ArrowLeft: "←",
    ArrowRight: "→",
    ArrowUp: "↑",
    ArrowDown: "↓",
    Delete: "Del",
    Escape: "Esc",
  }),
);

/**
 * Punctuation needs Shift or AltGr on some keyboards, so there those do not count.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, ctrlKey, metaKey, shiftKey, altKey }) {
  const control = (ctrlKey && !altKey) || metaKey ? "Ctrl+" : "";
  if (/^[^\p{L} ]$/u.test(key)) return control + key;
  const name = KEY_NAMES.get(key) ?? (key.length === 1 ? key.toUpperCase() : key);
  return `${control}${altKey ? "Alt+" : ""}${shiftKey ? "Shift+" : ""}${name}`;
}

/**
 * By the key's place, since Shift changes its character.
 * @param {KeyboardEvent} event
 */
function stepOf({ code, altKey, ctrlKey, metaKey }) {
  const digit = /^(?:Digit|Numpad)(\d)$/.exec(code)?.[1];
  return digit && !ctrlKey && !metaKey ? ((Number(digit) + 9) % 10) + (altKey ? 10 : 0) : NaN;
}

/**
 * Whether the key belongs to the control that has the focus.
 * @param {KeyboardEvent} event
 */
function isForControl({ target, key }) {
  if (!(target instanceof HTMLElement) || find("#help", HTMLDialogElement).open) return true;
  const isField = target.matches("input:not([type=checkbox]), textarea, select");
  if (isField && (key === "Escape" || (key === "Enter" && target.matches("select")))) target.blur();
  return (
    isField || (target.matches("button, summary, a, input") && (key === " " || key === "Enter"))
  );
}

/** @param {KeyboardEvent} event */
function onKey(event) {
  if (isForControl(event)) return;
  const step = stepOf(event);
  const [name, command] =
    Object.entries(COMMANDS).find(([, { keys }]) => keys.includes(keyOf(event))) ?? [];
  if (step < state.procedure.steps.length) {
    event.preventDefault();
    if (event.repeat) return;
    if (event.shiftKey) edits.relabel(step);
    else markOrAnswer(step);
  } else if (name && command) {
    event.preventDefault();
    if ((!event.repeat || MOVING.includes(name)) && (!command.can || command.can())) command.run();
  }
}

/** After the mouse has used a control, the keys work on the recording again. */
function releaseAfterMouse() {
  let byMouse = false;
  addEventListener("pointerdown", () => (byMouse = true), true);
  addEventListener("keydown", () => (byMouse = false), true);
  /** @param {string} selector */
  const release = (selector) => {
    const focused = document.activeElement;
    if (byMouse && focused instanceof HTMLElement && focused.matches(selector)) focused.blur();
  };
  addEventListener("click", () => release("button, [type=checkbox]"));
  addEventListener("change", () => release("select"));
}

/**
 * @param {HTMLButtonElement} button
 * @param {Command} command
 */
function connect(button, { keys: [key], does, run, can }) {
  button.title = `${does} (${key})`;
  button.addEventListener("click", run);
  if (button.matches("#tools *, #step-figure *, #accept-all"))
    button.append(html("kbd", {}, key.replace("Shift+", "⇧")));
  if (can) onTime(() => (button.disabled = !can()));
}

export function startCommands() {
  for (const button of document.querySelectorAll("button")) {
    if (button.dataset.command) connect(button, COMMANDS[button.dataset.command]);
  }
  onTime(() => {
    find("[data-command=undo]").title = `Undo: ${state.procedure.undo ?? "nothing"} (Ctrl+Z)`;
    find("[data-command=redo]").title = `Redo: ${state.procedure.redo ?? "nothing"} (Ctrl+Y)`;
  });
  const rows = [...STEP_KEYS, ...Object.values(COMMANDS).map(({ keys, does }) => [keys[0], does])];
  refill(
    find("#help dl"),
    rows.map(([key, does]) =>
      html("div", {}, html("dt", {}, html("kbd", {}, key)), html("dd", {}, does)),
    ),
  );
  addEventListener("keydown", onKey);
  releaseAfterMouse();
}

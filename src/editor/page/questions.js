// The queue of moments whose answers would help most. An answer is a mark.

import { find, html, redraw } from "./dom.js";
import { mark } from "./edits.js";
import { openRecording } from "./navigation.js";
import { clock, counted } from "./numbers.js";
import { badge } from "./paint.js";
import { setPlaying } from "./player.js";
import { indexAt, isWord, segmentsOf } from "./segments.js";
import { findRecording, onUpdate, state, stepIndex, stepName, update } from "./state.js";

/** A question this near to one that was settled is the same question. */
const SAME_SECONDS = 0.5;

/** The server's questions are as old as its last learning. */
function openQuestions() {
  return state.procedure.questions.filter(({ recording: name, time }) => {
    const recording = findRecording(name);
    if (!recording) return false;
    const segments = segmentsOf(recording);
    const near = [...state.settled.filter((each) => each.recording === name), ...recording.marks];
    return (
      !isWord(segments[indexAt(segments, time)]) &&
      near.every((each) => Math.abs(each.time - time) > SAME_SECONDS)
    );
  });
}

function askNext() {
  const [question = null] = openQuestions();
  update({ question });
  if (question) openRecording(question.recording, question.time);
  setPlaying(Boolean(question));
}

export function stopAsking() {
  update({ question: null });
  setPlaying(false);
}

export function toggleAsking() {
  if (state.question) stopAsking();
  else askNext();
}

export function skip() {
  if (!state.question) return;
  state.settled.push(state.question);
  askNext();
}

/** @param {number} step */
export function answer(step) {
  if (!state.question) return;
  mark(step, state.question.time);
  skip();
}

/** A guess whose step has lost that name is asked again, and must not pass for background. */
export function confirmGuess() {
  const guess = state.question?.guess ?? "";
  if (stepName(stepIndex(guess)) === guess) answer(stepIndex(guess));
  else askNext();
}

/**
 * @param {string} selector
 * @param {string} text
 * @param {string} key
 * @param {() => void} onclick
 */
function button(selector, text, key, onclick) {
  return html(selector, { onclick, "data-key": key }, text, html("kbd", {}, key));
}

/** @param {import("./state.js").Question} question */
function asking({ recording, time, guess }) {
  return [
    html("h2", {}, "Which step is this? ", html("small", {}, `${recording} at ${clock(time, 1)}`)),
    html("p.guess", {}, badge(stepIndex(guess)), html("span.name", {}, `${guess}?`)),
    html("p.muted", {}, "If not, press the right step's key."),
    html(
      "div.buttons",
      {},
      button("button.main", "Yes", "Enter", confirmGuess),
      button("button", "Skip", "X", skip),
      button("button", "Stop", "Esc", stopAsking),
    ),
  ];
}

/** @param {number} count */
function waiting(count) {
  if (!count) return [html("h2", {}, state.procedure.learning ? "Learning…" : "No open questions")];
  return [
    html("h2", {}, counted(count, "question")),
    html("p.muted", {}, "The moments whose answers would help most."),
    html("div.buttons", {}, button("button.main", "Answer", "Q", askNext)),
  ];
}

function draw() {
  const { question, procedure } = state;
  const count = openQuestions().length;
  const shown = question
    ? [question, stepIndex(question.guess)]
    : [count, !count && procedure.learning];
  redraw(find("#question"), shown, () => (question ? asking(question) : waiting(count)));
}

export function startQuestions() {
  onUpdate(draw);
}

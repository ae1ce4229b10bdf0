// What is around the video: its caption, its clock and its controls.

import { find, html, offer, onChoice, redraw } from "./dom.js";
import { relabel } from "./edits.js";
import { currentSegment } from "./navigation.js";
import { clock, percent } from "./numbers.js";
import { badge } from "./paint.js";
import { SPEEDS, setSpeed } from "./player.js";
import { isWord } from "./segments.js";
import { BACKGROUND, currentRecording, onTime, onUpdate, state, stepName } from "./state.js";

/** How near to a question's moment the border of its clip is lit. */
const MOMENT_SECONDS = 0.2;

const speed = find("#speed", HTMLSelectElement);
const segmentStep = find("#segment-step", HTMLSelectElement);

function draw() {
  const names = state.procedure.steps.map(({ name }) => name);
  offer(segmentStep, [...names.entries(), [BACKGROUND, stepName(BACKGROUND)]]);
  speed.value = String(state.speed);
  find("#play").textContent = state.playing ? "Pause" : "Play";
  find("#no-video").hidden = !state.screen;
  find("#no-video").textContent = state.screen;
}

function drawTime() {
  const segment = currentSegment();
  const { step, confidence } = segment;
  const source = isWord(segment)
    ? "your word"
    : confidence
      ? `a guess, ${percent(confidence)}`
      : "";
  find("#clock").textContent = `${clock(state.time)} / ${clock(currentRecording().end)}`;
  const asked = state.question?.time;
  const atMoment = asked !== undefined && Math.abs(state.time - asked) < MOMENT_SECONDS;
  find("#screen").classList.toggle("moment", atMoment);
  redraw(find("#caption"), asked ?? [step, stepName(step), source], () =>
    asked === undefined
      ? [badge(step), html("span.name", {}, stepName(step)), html("small", {}, source)]
      : ["Which step, when the border lights up?"],
  );
  if (document.activeElement !== segmentStep) segmentStep.value = String(step);
}

export function startStage() {
  offer(
    speed,
    SPEEDS.map((each) => [each, `${each}×`]),
  );
  speed.addEventListener("change", () => setSpeed(Number(speed.value)));
  onChoice(segmentStep, (step) => relabel(Number(step)));
  onUpdate(draw);
  onTime(drawTime);
}

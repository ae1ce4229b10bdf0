// A recording as a bar of segments, for the pointer and the keyboard.

const TIMELINE_HELP = "By keyboard, the arrows move between segments and Enter plays.";
const LETTER_WIDTH = 7; // pixels that a segment's label needs for each character

let chosenStep = null;

/** Gives each segment its name where that fits, else its number, else nothing. */
const labelling = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    for (const block of target.querySelectorAll(".segment")) {
      const { number, name } = block.step;
      const room = (block.share * contentRect.width - 3) / LETTER_WIDTH;
      const rest = room - String(number).length;
      // Paper is narrower than the screen that this was measured on.
      const named = name !== `step-${number}` && name.length < rest;
      refill(block, rest >= 0 && number, named && html("span.screen-only", `\u2002${name}`));
    }
  }
});

/** The CSS that places a stretch of a recording along its bar. */
function placed(recording, start, end) {
  const share = (time) => Math.max(0, Math.min(1, (time - recording.start) / recording.length));
  return `left: ${portion(share(start))}; width: ${portion(share(end) - share(start))}`;
}

function fade(block) {
  block.classList.toggle("faded", chosenStep !== null && block.step !== chosenStep);
}

function segmentBlock(recording, { start, end, step }) {
  const block = paint(html("span.segment", { style: placed(recording, start, end) }), step);
  fade(Object.assign(block, { step, share: (end - start) / recording.length }));
  return block;
}

function playAlong(bar, recording, time) {
  if (!recording.plays) return;
  const playhead = html("span.playhead");
  play(recording, time, recording.end, (now) => {
    playhead.style.cssText = placed(recording, now, now);
    if (now === null) playhead.remove();
    else bar.append(playhead);
  });
}

function followPointer(bar, recording) {
  const timeAt = ({ clientX }) => {
    const { left, width } = bar.getBoundingClientRect();
    return recording.start + recording.length * Math.max(0, Math.min(1, (clientX - left) / width));
  };
  bar.addEventListener("pointermove", (event) => {
    const time = timeAt(event);
    const segment = recording.segments.find(({ start, end }) => start <= time && time < end);
    showHover(recording, time, segment, event.clientX, bar.getBoundingClientRect());
  });
  bar.addEventListener("pointerleave", hideHover);
  bar.addEventListener("click", (event) => playAlong(bar, recording, timeAt(event)));
}

/** A timeline is one stop for the Tab key: a slider over its segments. */
function followKeys(bar, recording, blocks) {
  const { segments } = recording;
  let current = 0;
  const describe = () => {
    const segment = segments[current];
    bar.setAttribute("aria-valuenow", current + 1);
    bar.setAttribute("aria-valuetext", [segment.step.name, ...segmentDetails(segment)].join(", "));
  };
  const moveTo = (index) => {
    blocks[current].classList.remove("current");
    current = Math.max(0, Math.min(index, segments.length - 1));
    blocks[current].classList.add("current");
    describe();
    const segment = segments[current];
    const bounds = blocks[current].getBoundingClientRect();
    const middle = (segment.start + segment.end) / 2;
    showHover(recording, middle, segment, bounds.left + bounds.width / 2, bounds);
  };
  const actions = new Map([
    ["ArrowLeft", () => moveTo(current - 1)],
    ["ArrowRight", () => moveTo(current + 1)],
    ["Home", () => moveTo(0)],
    ["End", () => moveTo(Infinity)],
    ["Enter", () => playAlong(bar, recording, segments[current].start)],
    [" ", () => playAlong(bar, recording, segments[current].start)],
  ]);
  bar.tabIndex = 0;
  bar.setAttribute("role", "slider");
  bar.setAttribute("aria-valuemin", 1);
  bar.setAttribute("aria-valuemax", segments.length);
  describe();
  bar.addEventListener("keydown", (event) => {
    if (!actions.has(event.key) || event.altKey || event.metaKey) return;
    event.preventDefault();
    actions.get(event.key)();
  });
  // The browser scrolls to the bar after this event, so its place is known only a frame later.
  bar.addEventListener("focus", () => requestAnimationFrame(() => {
    if (bar.matches(":focus-visible")) moveTo(current);
  }));
  bar.addEventListener("blur", () => {
    blocks[current].classList.remove("current");
    hideHover();
  });
}

/** `span` is the time that the full width stands for. */
function widthIn(span, recording) {
  return `width: ${portion(Math.max(recording.length / span, 0.004))}`;
}

function timeline(recording, span) {
  const blocks = recording.segments.map((segment) => segmentBlock(recording, segment));
  const attributes = { style: widthIn(span, recording), "aria-label": recording.name };
  const bar = html(recording.plays ? "div.timeline.plays" : "div.timeline", attributes, blocks);
  followPointer(bar, recording);
  if (blocks.length) followKeys(bar, recording, blocks);
  labelling.observe(bar);
  return bar;
}

function row(label, middle, figure) {
  return html("div.row",
    html("span.row-name", label), html("div", middle), html("span.small", figure));
}

function timelineRow(label, recording, span) {
  return row(label, timeline(recording, span), duration(recording.length));
}

function axisRow(span) {
  const tick = ({ time, text }) => html("span", { style: `left: ${portion(time / span)}` }, text);
  const marks = timeTicks(0.92 * span, 7).map(tick);
  return row(null, html("div.axis", { "aria-hidden": "true" }, marks));
}

/** The steps by name. Choosing one fades the others in every timeline. */
function legend(shown) {
  const choose = (step) => {
    chosenStep = chosenStep === step ? null : step;
    buttons.forEach((button, i) => button.setAttribute("aria-pressed", shown[i] === chosenStep));
    document.querySelectorAll(".segment").forEach(fade);
  };
  const buttons = shown.map((step) => html("button",
    { "aria-pressed": false, onclick: () => choose(step) }, stepLabel(step)));
  const idle = html("span.step", html("span.badge.idle", "\u00a0"), "background");
  return html("div.legend", buttons, idle);
}

/** The steps that the recordings have, in the procedure's order. */
function stepsIn(recordings) {
  const used = new Set(recordings.flatMap(({ segments }) => segments.map(({ step }) => step)));
  return steps.filter((step) => used.has(step));
}

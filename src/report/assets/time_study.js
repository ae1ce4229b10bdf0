// The time study: how long each cycle and each step took.

const NUMBERED_CYCLES = 40;
const NUMBERED_SHARE = 0.055; // of the chart's height, which a step needs to hold its number

/** A spread of the study in the form that the charts take. */
function quartiles({ least, low_quartile: low, median, high_quartile: high, most }) {
  return { min: least, low, median, high, max: most };
}

function cycleColumn(cycle, index, recording, { most, numbered }) {
  const part = (time, step) => paint(html("span",
    { style: `height: ${portion(time / cycle.duration)}` },
    numbered && time / most >= NUMBERED_SHARE && step.number), step);
  const parts = cycle.steps.map((time, i) => time > 0 && part(time, steps[i]));
  const title = `${cycle.recording}: ${duration(cycle.duration)}, idle ${duration(cycle.idle)}`;
  const attributes = { style: `height: ${portion(cycle.duration / most)}`, title };
  if (recording.plays) attributes.onclick = () => play(recording, recording.start);
  return html(recording.plays ? "div.cycle.plays" : "div.cycle", attributes, parts,
    numbered && html("small", index + 1));
}

function cyclesPanel({ cycles, cycle_time: { most, median } }, byName) {
  const frame = { most, numbered: cycles.length <= NUMBERED_CYCLES };
  const level = (kind, time, text) => (
    html(`div.${kind}`, { style: `bottom: ${portion(time / most)}` }, html("small", text))
  );
  const label = cycles.map((cycle) => `${cycle.recording} ${duration(cycle.duration)}`).join("; ");
  return panel("Cycle by cycle",
    "A column for each cycle, in the order filmed, with its steps from the bottom up and its idle "
    + "time on top.",
    html("div.cycles", { role: "img", "aria-label": label, style: `--count: ${cycles.length}` },
      timeTicks(most, 4).map(({ time, text }) => level("level", time, text)),
      cycles.map((cycle, i) => cycleColumn(cycle, i, byName.get(cycle.recording), frame)),
      level("level.guide", median, "median")));
}

function stepTimesPanel(study, byName) {
  const timed = study.steps.filter(({ time }) => time.count > 0);
  const most = largest(timed.map(({ time }) => time.most));
  const extreme = (time, example) => [
    momentLink({ ...example, recording: byName.get(example?.recording) }, duration(time)),
    " ", html("span.small", example?.recording)];
  const line = ({ name, time, fastest, slowest }) => [
    [namedStep(name), " ", name === study.most_variable && html("span.tag.alert", "varies most")],
    time.count, duration(time.median), `${duration(time.mean)} ± ${duration(time.deviation)}`,
    spread(quartiles(time), most, stepsByName.get(name)),
    extreme(time.least, fastest), extreme(time.most, slowest),
  ];
  return panel("Step by step",
    "A step's time in a cycle is the sum of its segments there. After ± comes the standard "
    + "deviation.",
    table(["Step", "Cycles", "Median", "Mean", "Spread", "Fastest", "Slowest"], timed.map(line)));
}

function timeStudySection(study, byName) {
  const { cycles, cycle_time: whole, idle, between } = study;
  const cycleLink = (name, time) => (
    [momentLink({ recording: byName.get(name) }, duration(time)), " ", html("span.small", name)]
  );
  return section("Time study",
    `${counted(cycles.length, "cycle")}. The recordings were sampled every `
    + `${duration(study.resolution)}, so no time here is more exact than that.`,
    figures([
      ["Median cycle", duration(whole.median)],
      ["Fastest", cycleLink(study.fastest, whole.least)],
      ["Slowest", cycleLink(study.slowest, whole.most)],
      ["Mean idle in a cycle", duration(idle.mean)],
      between.count > 0 && ["Mean pause between cycles", duration(between.mean)],
    ]),
    html("div.stack", cyclesPanel(study, byName), stepTimesPanel(study, byName)));
}

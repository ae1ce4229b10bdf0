// A card for each step: its pictures, how long it takes, and how many recordings have it.

/** For each step, the time that it takes in all, in each recording that has it. */
function stepTimes(recordings) {
  const times = steps.map(() => []);
  for (const { segments } of recordings) {
    for (const [step, own] of groupBy(segments, (segment) => segment.step)) {
      times[step.index].push(sum(own.map(({ start, end }) => end - start)));
    }
  }
  return times;
}

/** The grid takes the shape of its first picture, within reason; others fit inside it. */
function pictureGrid(examples) {
  const grid = html("div.pictures", examples.map(picture));
  const first = grid.querySelector("img");
  first?.addEventListener("load", () => {
    grid.style.setProperty("--shape", Math.max(first.naturalWidth / first.naturalHeight, 0.75));
  });
  return first && grid;
}

function stepCard(step, durations, total, longest) {
  const times = distribution(durations);
  const header = html("header", html("h3", stepLabel(step)),
    step.optional && html("span.tag", "optional"), step.repeats && html("span.tag", "repeats"));
  const count = html("p.small", `In ${durations.length} of ${counted(total, "recording")}`);
  if (!times) return html("li.card", header, count);
  const median = html("p", html("strong", duration(times.median)), html("span.small", " median"));
  const half = html("p.small", `Middle half: ${duration(times.low)} to ${duration(times.high)}`);
  return html("li.card", header, pictureGrid(step.examples),
    html("div.split.wraps", median, count), spread(times, longest, step), half);
}

function stepsSection(recordings) {
  const times = stepTimes(recordings);
  const timed = present(times.map(distribution));
  // One very long time must not squeeze every step's bar into a corner.
  const longest = largest(timed.map(({ high, max }) => Math.min(max, 2 * high)));
  const pictured = steps.some((step) => step.examples.length);
  const cards = steps.map((step, i) => stepCard(step, times[i], recordings.length, longest));
  return section("Steps",
    ["In their usual order. ", pictured && "Each picture comes from another recording. ",
      "The bars share one scale: the range, the middle half and the median of a step's time in a "
      + "recording."],
    html("ol.cards", { style: pictured ? null : "--card: 250px" }, cards));
}

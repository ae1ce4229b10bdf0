// A card for each step: its pictures, how long it takes, and how many recordings have it.

/** For each step, {durations, times, recordings}: its segments' lengths, and who has it. */
function stepStatistics(recordings) {
  const found = steps.map(() => ({ durations: [], recordings: new Set() }));
  for (const recording of recordings) {
    for (const { start, end, step } of recording.segments) {
      found[step.index].durations.push(end - start);
      found[step.index].recordings.add(recording);
    }
  }
  return found.map((step) => ({ ...step, times: distribution(step.durations) }));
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

function stepCard(step, { times, recordings }, total, longest) {
  const header = html("header", html("h3", stepLabel(step)),
    step.optional && html("span.tag", "optional"), step.repeats && html("span.tag", "repeats"));
  const count = html("p.small", `In ${recordings.size} of ${counted(total, "recording")}`);
  if (!times) return html("li.card", header, count);
  const lengths = html("p", html("strong", duration(times.median)), " ",
    html("span.small", `median, mostly ${duration(times.low)} to ${duration(times.high)}`));
  return html("li.card", header, pictureGrid(step.examples),
    html("div", lengths, count), spread(times, longest, step));
}

function stepsSection(recordings) {
  const statistics = stepStatistics(recordings);
  const timed = present(statistics.map(({ times }) => times));
  // One very long segment must not squeeze every step's bar into a corner.
  const longest = largest(timed.map(({ high, max }) => Math.min(max, 2 * high)));
  const pictured = steps.some((step) => step.examples.length);
  const cards = steps.map((step, i) => stepCard(step, statistics[i], recordings.length, longest));
  return section("Steps",
    ["In their usual order. ", pictured && "Each picture comes from another recording. ",
      "The bars share one scale, and show the range, the middle half and the median of the "
      + "durations."],
    html("ol.cards", { style: pictured ? null : "--card: 250px" }, cards));
}

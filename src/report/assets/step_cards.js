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

/** As the pointer crosses the grid, all its pictures move through their segments together. */
function scrub(grid, examples, byName) {
  const images = grid.querySelectorAll("img");
  const show = (share) => examples.forEach((example, i) => {
    const time = example.start + share * (example.end - example.start);
    const frame = share !== null && frameNear(byName.get(example.recording.name), time, example);
    images[i].src = jpeg((frame || example).jpeg);
  });
  grid.addEventListener("pointermove", ({ clientX }) => {
    const { left, width } = grid.getBoundingClientRect();
    show((clientX - left) / width);
  });
  grid.addEventListener("pointerleave", () => show(null));
}

/** The grid takes the shape of its first picture, within reason; others fit inside it. */
function pictureGrid(examples, byName) {
  const grid = html("div.pictures", examples.map(picture));
  const first = grid.querySelector("img");
  first?.addEventListener("load", () => {
    grid.style.setProperty("--shape", Math.max(first.naturalWidth / first.naturalHeight, 0.75));
  });
  scrub(grid, examples, byName);
  return first && grid;
}

function stepCard(step, durations, byName, longest) {
  const times = distribution(durations);
  const header = html("header", html("h3", stepLabel(step)),
    step.optional && html("span.tag", "optional"), step.repeats && html("span.tag", "repeats"));
  const count = html("p.small", `In ${durations.length} of ${counted(byName.size, "recording")}`);
  if (!times) return html("li.card", header, count);
  const median = html("p", html("strong", duration(times.median)), html("span.small", " median"));
  const half = durations.length > 1
    && html("p.small", `Middle half: ${duration(times.low)} to ${duration(times.high)}`);
  return html("li.card", header, pictureGrid(step.examples, byName),
    html("div.split.wraps", median, count), spread(times, longest, step), half);
}

function stepsSection(recordings, byName) {
  const times = stepTimes(recordings);
  const timed = present(times.map(distribution));
  // One very long time must not squeeze every step's bar into a corner.
  const longest = largest(timed.map(({ high, max }) => Math.min(max, 2 * high)));
  const pictured = steps.some((step) => step.examples.length);
  const cards = steps.map((step, i) => stepCard(step, times[i], byName, longest));
  const wide = steps.length === 2 || steps.length === 4; // two in a row leave no gap
  const card = pictured ? (wide ? 420 : 320) : 250;
  return section("Steps",
    ["In their usual order. ", pictured && "Each picture of a step is from a different recording. ",
      pictured && html("span.screen-only",
        "Move across them to run through the step, or click one to play it. "),
      "The bars share one scale: the range, the middle half and the median of a step's time in a "
      + "recording."],
    html("ol.cards", { style: `--card: ${card}px` }, cards));
}

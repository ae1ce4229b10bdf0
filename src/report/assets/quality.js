// How far the steps can be trusted.

const OUTLIERS_NAMED = 12;

function reliabilityPanel({ reliable, accuracy, chance }) {
  if (typeof accuracy !== "number") return null;
  const verdict = reliable
    ? html("span.good", "✓ The steps can be told apart by their features")
    : html("span.alert", "✕ The steps are not reliable");
  return panel(verdict,
    "How often a moment of a held-out recording gets its step from its features alone, with no help "
    + "from its time or the usual order. Chance is what steps would score if the recordings shared "
    + "nothing.",
    table(["", "Right", ""], [
      ["These steps", percent(accuracy), meter(accuracy)],
      ["Chance", percent(chance), meter(chance, ".plain")],
    ]));
}

function clarityText(clarity) {
  if (clarity >= 0.66) return "a clear choice";
  return clarity >= 0.33 ? "a fairly clear choice" : "a close call";
}

function stepCountPanel({ chosen, clarity, candidates }) {
  const points = candidates
    .filter(({ score }) => score !== null)
    .map((candidate) => [candidate.steps, candidate.score])
    .sort((a, b) => a[0] - b[0]);
  const ring = (x, y) => points.filter((point) => point[0] === chosen).map((point) => (
    svg("circle.chosen", { cx: x(point[0]), cy: y(point[1]), r: 5.5 })
  ));
  const label = "The score of each number of steps";
  return panel(`${counted(chosen, "step")}: ${clarityText(clarity)}`,
    [`${label}; the ring marks the one chosen, with a clarity of ${percent(clarity)}. `,
      "For another number, learn again with ", html("code", "--steps K"), "."],
    points.length > 1 && lineChart(points, { label, xName: "steps", decorate: ring }));
}

function outliersPanel(outliers) {
  const more = outliers.length - OUTLIERS_NAMED;
  return panel(html("span.alert", "Recordings that may not belong"),
    "These look unlike the others. Check that they show the same task.",
    html("p", outliers.slice(0, OUTLIERS_NAMED).join(", "), more > 0 && ` and ${more} more`));
}

function labelNextPanel(name) {
  return panel(`Label next: ${name}`,
    ["Correcting this recording should help most. Edit its rows in a copy of ",
      html("code", "segments.csv"), ", and learn again with ", html("code", "--labels"),
      " and that file."]);
}

function streamsPanel({ together, each }) {
  return panel(`${counted(each.length, "stream")}: ${percent(together)} right together`,
    "How often a moment of a held-out recording gets its step from one stream alone, and from all "
    + "the others. A stream's weight is its share of what the model sees.",
    table(["Stream", "Weight", "", "Alone", "Without it"], each.map((stream) => [
      stream.name, percent(stream.weight), meter(stream.weight), percent(stream.alone),
      percent(stream.without),
    ])));
}

function trainingPanel({ pairs, losses, alignment, alignment_before: before }) {
  const points = losses.map((loss, i) => [Math.round(((i + 1) * pairs) / losses.length), loss]);
  const label = "The embedding's loss";
  return panel(`Trained on ${counted(pairs, "pair")} of clips`,
    [`${label} along the way.`, typeof alignment === "number"
      && ` The alignment of held-out recordings (Kendall's τ, where 1 is best) went from ${
        before.toFixed(2)} to ${alignment.toFixed(2)}.`],
    lineChart(points, { label, xName: "pairs" }));
}

function qualitySection(quality) {
  const findings = present([
    reliabilityPanel(quality),
    quality.streams && streamsPanel(quality.streams),
    quality.training?.losses.length > 1 && trainingPanel(quality.training),
    quality.outliers?.length > 0 && outliersPanel(quality.outliers),
    quality.label_next && labelNextPanel(quality.label_next),
  ]);
  const count = quality.step_count && stepCountPanel(quality.step_count);
  if (!findings.length && !count) return null;
  return section("Reliability", null,
    html("div.columns", count ? [html("div.stack", findings), count] : findings));
}

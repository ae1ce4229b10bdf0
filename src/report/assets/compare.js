// Predicted against true timelines.

const PAIRS_AT_FIRST = 60;
const SCORE_NAMES = new Map([["mof", "MoF"], ["miou", "mIoU"], ["iou", "IoU"], ["f1", "F1"]]);

/** The time that two lists of segments give to one step; where they overlap, the earlier wins. */
function agreement(predicted, truth) {
  const times = [...predicted.segments, ...truth.segments]
    .flatMap(({ start, end }) => [start, end]);
  const cuts = Float64Array.from([truth.start, truth.end, ...times]).sort();
  const cursor = ({ segments }) => {
    let at = 0;
    return (time) => {
      while (segments[at]?.end <= time) at++;
      return segments[at]?.start <= time ? segments[at].step : null;
    };
  };
  const [predictedAt, trueAt] = [cursor(predicted), cursor(truth)];
  const wrong = [];
  cuts.slice(1).forEach((end, i) => {
    const start = cuts[i];
    if (end === start || predictedAt(start) === trueAt(start)) return;
    if (wrong.at(-1)?.end === start) wrong.at(-1).end = end;
    else wrong.push({ start, end });
  });
  return { wrong, share: 1 - sum(wrong.map(({ start, end }) => end - start)) / truth.length };
}

function pairRows({ predicted, truth }) {
  const { wrong, share } = agreement(predicted, truth);
  const flags = wrong.map(({ start, end }) => html("span", { style: placed(truth, start, end) }));
  return html("div.pair", { style: "--label: 80px" },
    html("h3", truth.name, " ", html("span.small", `${percent(share)} of the time agrees`)),
    timelineRow("true", truth, truth.length),
    row("predicted", [timeline(predicted, predicted.length), html("div.flags.thin", flags)]));
}

/** A score's name as papers write it. */
function scoreName(key) {
  return SCORE_NAMES.get(key) ?? key.replace(/^f1_/, "F1@").replaceAll("_", " ");
}

function scoreFigures() {
  return figures(Object.entries(data.scores)
    .filter(([key, value]) => key !== "recordings" && typeof value === "number")
    .map(([key, value]) => [scoreName(key), rounded(value)]));
}

function matchingDetails() {
  const line = ([name, match]) => [name, match === null ? "none" : namedStep(match)];
  const rows = Object.entries(data.scores.matching ?? {}).map(line);
  return rows.length > 0 && html("details", html("summary", "How steps were matched"),
    table(["Predicted", "True"], rows));
}

const pairs = data.pairs.map((pair) => (
  { predicted: unpack(pair.predicted), truth: unpack(pair.truth) }
));
const { protocol } = data.scores;
const scored = `${counted(pairs.length, "recording")}, scored by the protocol “${protocol}”.`;
showPage(pageHeader("eval steps", scored, scoreFigures()),
  matchingDetails(),
  section("Timelines",
    "A predicted step is drawn as the true step that it matches. The line below marks where "
    + "the two differ.",
    legend(steps), firstOf(pairs, PAIRS_AT_FIRST, "recording", pairRows)));

// The report's timelines, one for each recording.

const RECORDINGS_AT_FIRST = 60;
const RECORDINGS_WITH_SEARCH = 15;

function meanConfidence({ segments }) {
  const lengths = segments.map(({ start, end }) => end - start);
  const weighted = segments.map(({ confidence }, i) => (confidence ?? 1) * lengths[i]);
  return sum(weighted) / sum(lengths) || 0;
}

const SORTINGS = [
  ["In the order given", () => 0],
  ["Longest first", (recording) => -recording.length],
  ["Shortest first", (recording) => recording.length],
  ["Least certain first", meanConfidence],
];

function recordingLabel({ name, segments }) {
  const labelled = data.quality && segments.some(({ confidence }) => confidence === null);
  return html("span", name, " ",
    data.quality?.outliers?.includes(name) && html("span.tag.alert", "outlier"),
    data.quality?.label_next === name && html("span.tag", "label next"),
    labelled && html("span.tag", "labelled"));
}

function timelineList(recordings, stretched) {
  if (!recordings.length) return html("p.small", "No recording has that name.");
  const span = largest(recordings.map((recording) => recording.length));
  const draw = (recording) => (
    timelineRow(recordingLabel(recording), recording, stretched ? recording.length : span)
  );
  const letters = largest(recordings.map((each) => recordingLabel(each).textContent.length));
  return html("div", { style: `--label: min(${letters + 3}ch, 26vw)` }, !stretched && axisRow(span),
    firstOf(recordings, RECORDINGS_AT_FIRST, "recording", draw));
}

function movedNotice(recordings) {
  const moved = recordings.filter((recording) => recording.moved && !recording.preview);
  return moved.length > 0 && html("p.intro.screen-only",
    `${moved.length} of ${counted(recordings.length, "recording")} cannot be played, having `
    + "moved. To link them again, run ",
    html("code", "stepwise report PROC --recordings DIR"), ".");
}

function recordingsSection(recordings) {
  const list = html("div");
  const draw = () => {
    const words = search.value.trim().toLowerCase();
    const key = SORTINGS[sorting.selectedIndex][1];
    const shown = recordings
      .filter(({ name, task }) => `${name} ${task ?? ""}`.toLowerCase().includes(words))
      .sort((a, b) => key(a) - key(b));
    labelling.disconnect();
    refill(list, timelineList(shown, scale.selectedIndex === 1));
  };
  const choice = (label, options) => html("select.control", { "aria-label": label, onchange: draw },
    options.map((option) => html("option", option)));
  const sorting = choice("Sort", SORTINGS.map(([name]) => name));
  const scale = choice("Scale", ["One time scale", "Each at full width"]);
  const search = html("input.control",
    { type: "search", placeholder: "Find by name", "aria-label": "Find by name", oninput: draw });
  search.hidden = recordings.length < RECORDINGS_WITH_SEARCH;
  draw();

  const help = recordings.some((recording) => recording.plays)
    ? `Point at a timeline to see the frame, and click to play from there. ${TIMELINE_HELP}`
    : "Point at a timeline, or use the arrow keys, for a segment's times.";
  return section("Recordings",
    html("span.screen-only", `${help} Choose a step below to single it out.`),
    movedNotice(recordings), legend(stepsIn(recordings)),
    html("div.controls", sorting, scale, search), list);
}

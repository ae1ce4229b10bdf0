// A procedure's report.

function summary(recordings) {
  const total = sum(recordings.map((recording) => recording.length));
  const typical = distribution(recordings.map((recording) => recording.length))?.median;
  return [`${counted(steps.length, "step")} in ${counted(recordings.length, "recording")}`,
    recordings.length > 1 && `, typically ${duration(typical)} long and ${duration(total)} in all`,
    "."];
}

function settingsDetails() {
  const text = (value) => (typeof value === "string" ? value : JSON.stringify(value));
  const rows = present([data.settings, data.recipe])
    .flatMap(Object.entries)
    .map(([name, value]) => [name, text(value)]);
  return rows.length > 0 && html("section.screen-only",
    html("details", html("summary", "Settings"), table(["Name", "Value"], rows)));
}

function contents(sections) {
  return html("nav", { "aria-label": "Contents" }, sections.map((part) => {
    const title = part.querySelector("h2").textContent;
    part.id = title.toLowerCase().replace(" ", "-");
    return html("a", { href: `#${part.id}` }, title);
  }));
}

const recordings = data.recordings.map(unpack);
const recordingsByName = new Map(recordings.map((recording) => [recording.name, recording]));
const sections = present([
  stepsSection(recordings, recordingsByName),
  recordings.length > 0 && recordingsSection(recordings),
  data.loops.length > 0 && loopsSection(recordingsByName),
  data.time_study && timeStudySection(data.time_study, recordingsByName),
  orderSection(recordings),
  data.quality && qualitySection(data.quality),
  data.planner && plannerSection(data.planner),
]);
showPage(pageHeader("procedure", summary(recordings), contents(sections)),
  (data.quality?.warnings ?? []).map(notice), sections, settingsDetails());

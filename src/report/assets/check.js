// Each checked recording beside a typical one, with its deviations.

const CHECKED_AT_FIRST = 40;

const typical = data.typical && unpack(data.typical);

/** A, B... Z, A2, B2...: letters, since numbers stand for steps. */
function letter(index) {
  return String.fromCharCode(65 + (index % 26)) + (index < 26 ? "" : Math.floor(index / 26) + 1);
}

function captioned(caption, moment) {
  return moment?.jpeg && html("figure", picture(moment), html("figcaption.small", caption));
}

function finding(deviation, index) {
  const { kind, step, start, end, confidence, message, seen } = deviation;
  const time = end > start ? stretch(start, end) : clock(start);
  const usual = stepsByName.get(step)?.examples[0];
  return html("li.finding",
    html("div",
      html("h3", html("span.alert", `${letter(index)}\u2002${kind.replaceAll("-", " ")}`),
        step !== null && ["\u2002", namedStep(step)]),
      html("p", message),
      html("p.small", momentLink(seen, time),
        confidence !== null && `, confidence ${percent(confidence)}`)),
    captioned(kind === "skipped" ? "Where it was due" : "In this recording", seen),
    captioned("The step as usual", usual));
}

function checkedSection({ recording, deviations }) {
  const span = Math.max(recording.length, typical?.length ?? 0);
  const flags = deviations.map(({ start, end }, i) => (
    html("span", { style: placed(recording, start, end) }, letter(i))
  ));
  const verdict = deviations.length
    ? html("span.alert", `✕ ${counted(deviations.length, "deviation")}`)
    : html("span.good", "✓ Follows the procedure");
  return section(recording.name, verdict,
    typical && timelineRow(["Typical ", html("span.small", typical.name)], typical, span),
    timelineRow(html("strong", "This recording"), recording, span),
    flags.length > 0 && row(null, html("div.flags", { style: widthIn(span, recording) }, flags)),
    html("ol.findings", deviations.map(finding)));
}

const checked = data.checked.map((entry) => ({ ...entry, recording: unpack(entry.recording) }));
const faulty = checked.filter(({ deviations }) => deviations.length);
const sound = checked.filter(({ deviations }) => !deviations.length);
const shown = stepsIn(present([typical, checked.map(({ recording }) => recording)]));
showPage(
  pageHeader("check", `Deviations in ${faulty.length} of ${counted(checked.length, "recording")}.`),
  html("div.pair", legend(shown)),
  firstOf([...faulty, ...sound], CHECKED_AT_FIRST, "recording", checkedSection));

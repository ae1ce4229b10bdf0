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
  const { kind, step, start, end, confidence, message, seen, stated } = deviation;
  const time = end > start ? stretch(start, end) : clock(start);
  const usual = stepsByName.get(step)?.examples[0];
  return html("li.finding",
    html("div",
      html("h3", html(stated ? "span.alert" : "span",
        `${letter(index)}\u2002${stated ? "" : "unsure: "}${kind.replaceAll("-", " ")}`),
        step !== null && ["\u2002", namedStep(step)]),
      html("p", message),
      html("p.small", momentLink(seen, time),
        confidence !== null && `, ${percent(confidence)} likely`)),
    captioned(kind === "skipped" ? "Where it was due" : "In this recording", seen),
    captioned("The step as usual", usual));
}

function checkedSection({ recording, deviations, unsure }) {
  const findings = [...deviations.map((each) => ({ ...each, stated: true })), ...unsure];
  const span = Math.max(recording.length, typical?.length ?? 0);
  const flags = findings.map(({ start, end }, i) => (
    html("span", { style: placed(recording, start, end) }, letter(i))
  ));
  const verdict = deviations.length
    ? html("span.alert", `✕ ${counted(deviations.length, "deviation")}`)
    : html("span.good", "✓ Follows the procedure");
  return section(recording.name, [verdict, unsure.length > 0 && `; ${unsure.length} to look at`],
    typical && timelineRow(["Typical ", html("span.small", typical.name)], typical, span),
    timelineRow(html("strong", "This recording"), recording, span),
    flags.length > 0 && row(null, html("div.flags", { style: widthIn(span, recording) }, flags)),
    html("ol.findings", findings.map(finding)));
}

const checked = data.checked.map((entry) => ({ ...entry, recording: unpack(entry.recording) }));
const faulty = checked.filter(({ deviations }) => deviations.length);
const sound = checked.filter(({ deviations }) => !deviations.length);
const { false_alarms: falseAlarms, enough, held_out: heldOut } = data.calibration;
const aim = `It is set to fail ${percent(falseAlarms)} of correct recordings`
  + (enough ? "." : `, but ${counted(heldOut, "demonstration")} cannot show that it does.`)
  + " It does not see a wrong amount or technique.";
const shown = stepsIn(present([typical, checked.map(({ recording }) => recording)]));
showPage(
  pageHeader("check", `Deviations in ${faulty.length} of ${counted(checked.length, "recording")}.`,
    html("p.small", aim),
    !data.reliable && notice("the steps are no better than chance, so findings mean little.")),
  html("div.pair", legend(shown)),
  firstOf([...faulty, ...sound], CHECKED_AT_FIRST, "recording", checkedSection));

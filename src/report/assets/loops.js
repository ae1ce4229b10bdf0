// The loops, and how often each recording goes through them.

const LOOP_ROWS_AT_FIRST = 20;

function countsText([least, most]) {
  return least < most ? `${least} to ${most} times` : counted(most, "time");
}

function loopRow(recording, repetitions, [least, most], span) {
  const count = repetitions.length;
  const number = ([start, end], i) => html("span", { style: placed(recording, start, end) }, i + 1);
  const numbers = html("div.repetitions", { style: widthIn(span, recording) },
    repetitions.map(number));
  const odd = count > 0 && (count < least || count > most);
  return row(recording.name, [timeline(recording, span), numbers],
    html(odd ? "span.tag.alert" : "span", counted(count, "time")));
}

function loopPanel(loop, index, byName) {
  const shown = data.loop_counts.filter(({ recording }) => byName.has(recording));
  const lengths = shown.flatMap(({ repetitions }) => repetitions[index])
    .map(([start, end]) => end - start);
  const span = largest(shown.map(({ recording }) => byName.get(recording).length));
  const draw = ({ recording, repetitions }) => (
    loopRow(byName.get(recording), repetitions[index], loop.counts, span)
  );
  const letters = largest(shown.map(({ recording }) => recording.length));
  return panel(`Done ${countsText(loop.counts)}`,
    [html("span.legend", loop.steps.map(namedStep)),
      lengths.length > 0 && `One repetition typically takes ${duration(distribution(lengths).median)}.`],
    html("div", { style: `--label: min(${letters + 3}ch, 26vw)` },
      firstOf(shown, LOOP_ROWS_AT_FIRST, "recording", draw)));
}

function loopsSection(byName) {
  return section("Loops",
    "Steps that are done several times in a row. The repetitions are numbered under each "
    + "timeline, and a count outside the loop's range is marked.",
    data.loops.map((loop, index) => loopPanel(loop, index, byName)));
}

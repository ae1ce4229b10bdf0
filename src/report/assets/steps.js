// How a step looks. Colour is never alone: a step also has a number, and past the first ten a
// texture. The colours come from Okabe and Ito's and Paul Tol's sets for colour-blind readers,
// ordered so that neighbours differ in lightness too.

const COLOURS = [
  ["#0072b2", "dark"], ["#e69f00", "light"], ["#117755", "dark"], ["#88ccee", "light"],
  ["#882255", "dark"], ["#ddcc77", "light"], ["#4b3f9e", "dark"], ["#e0929f", "light"],
  ["#b84a00", "dark"], ["#5fc0ad", "light"],
];
const TEXTURES = 4;

/** The numbers in names such as step-3 while those are unambiguous, and otherwise 1, 2, 3... */
function stepNumbers(names) {
  const numbers = names.map((name, i) => Number(/^step-(\d{1,4})$/.exec(name)?.[1] ?? i + 1));
  return new Set(numbers).size === names.length ? numbers : names.map((_, i) => i + 1);
}

const numbers = stepNumbers(data.steps.map((step) => step.name));
const steps = data.steps.map((step, index) => ({ ...step, index, number: numbers[index] }));
const stepsByName = new Map(steps.map((step) => [step.name, step]));

function colourOf(index) {
  return COLOURS[index % COLOURS.length][0];
}

function paint(element, { index }) {
  const dark = COLOURS[index % COLOURS.length][1] === "dark";
  element.classList.add("paint", `texture-${Math.floor(index / COLOURS.length) % TEXTURES}`);
  element.style.setProperty("--colour", colourOf(index));
  element.style.setProperty("--on-colour", dark ? "#fff" : "#111");
  element.style.setProperty("--hatch", dark ? "#0006" : "#fff9");
  return element;
}

function badge(step) {
  return paint(html("span.badge", { title: step.name }, step.number), step);
}

function stepLabel(step) {
  return html("span.step", badge(step), html("span", step.name));
}

/** The label for a name out of a result, which may also be background or null. */
function namedStep(name) {
  const step = stepsByName.get(name);
  return step ? stepLabel(step) : html("span.small", name ?? "background");
}

/** Segments arrive as arrays, to keep large pages small. */
function unpack(recording) {
  const segments = recording.segments.map(([start, end, step, confidence]) => (
    { start, end, step: steps[step], confidence }
  ));
  return { ...recording, segments, length: recording.end - recording.start };
}

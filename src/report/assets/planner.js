// What the planner learned: a map of its contexts, and its training curves.

const MARKERS = [
  "M-4,0a4,4 0 1 0 8,0a4,4 0 1 0 -8,0", // circle
  "M0,-4.8L4.6,3.6H-4.6Z", // triangle
  "M-3.5,-3.5h7v7h-7Z", // square
  "M-1.5,-4.5h3v3h3v3h-3v3h-3v-3h-3v-3h3Z", // cross
  "M0,-5L4.5,0L0,5L-4.5,0Z", // diamond
  "M0,4.8L4.6,-3.6H-4.6Z", // triangle, down
  "M-5,-2h10v4h-10Z", // dash
];

/** Shapes and colours cycle with different periods, so that 70 kinds all differ. */
function marker(index, x, y) {
  const transform = `translate(${x.toFixed(1)} ${y.toFixed(1)})`;
  return svg("path", { d: MARKERS[index % MARKERS.length], fill: colourOf(index), transform });
}

/** A context's task; where there is only one task, its goal, which is a step's id or a name. */
function kindOf({ task, goal }) {
  return task ?? steps.find((step) => step.id === goal)?.name ?? String(goal ?? "");
}

function contextMap(contexts) {
  const [width, height] = [620, 440];
  const x = linearScale(contexts.map((point) => point.x), 12, width - 12);
  const y = linearScale(contexts.map((point) => point.y), height - 12, 12);
  const byTask = contexts.some((point) => point.task);
  const groups = groupBy(contexts, kindOf);
  // A step keeps the colour that it has everywhere else.
  const names = [...new Set([...(byTask ? [] : stepsByName.keys()), ...groups.keys()])];
  const kinds = names.map((name, look) => ({ name, look })).filter(({ name }) => groups.has(name));
  const clouds = kinds.map(({ name, look }) => svg("g", { opacity: 0.85 }, svg("title", name),
    groups.get(name).map((point) => marker(look, x(point.x), y(point.y)))));
  const single = (index) => clouds.forEach((cloud, i) => {
    cloud.classList.toggle("faded", index !== null && i !== index);
  });
  const key = ({ name, look }, i) => html("span.step", {
    tabindex: 0,
    onpointerenter: () => single(i),
    onpointerleave: () => single(null),
    onfocus: () => single(i),
    onblur: () => single(null),
  }, svg("svg.key", { viewBox: "-6 -6 12 12" }, marker(look, 0, 0)), name);
  return panel("Contexts",
    "Each mark is a start and a goal from training, as the planner sees them (t-SNE), coloured by "
    + `${byTask ? "task" : "the goal's step"}. Marks that lie close are `
    + "alike to the planner; the axes mean nothing.",
    html("div.map",
      chart("svg.chart.graph", width, height, "A map of the planner's contexts", clouds),
      html("div.keys", kinds.map(key))));
}

function curveCard({ name, values }) {
  const points = values
    .map((value, i) => [(100 * i) / (values.length - 1), value])
    .filter((point) => point[1] !== null);
  return points.length > 1 && html("li.card", html("h3", name),
    lineChart(points, { label: name, xName: "% of training", width: 240, height: 150 }));
}

function plannerSection({ name, curves, contexts }) {
  const cards = present((curves ?? []).map(curveCard));
  return section("Planner", ["The planner ", html("code", name), " is trained on these steps."],
    html("div.stack", contexts?.length > 0 && contextMap(contexts),
      cards.length > 0 && panel("Training curves", null,
        html("ul.cards", { style: "--card: 240px" }, cards))));
}

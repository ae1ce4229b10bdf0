// The task graph: each step's prerequisites.

const NODE_HEIGHT = 34;
const SMALLEST_SCALE = 0.7; // a graph that would have to shrink further scrolls instead

function nodeWidth(shown) {
  const letters = largest(shown.map(({ name, repeats }) => name.length + (repeats ? 2 : 0)));
  return Math.min(48 + 7.2 * letters, 230);
}

function graphNode(content, x, y, width) {
  const box = { x: x - width / 2, y: y - NODE_HEIGHT / 2, width, height: NODE_HEIGHT };
  return svg("foreignObject", box, content);
}

function stepNode(step) {
  return html(step.optional ? "div.node.optional" : "div.node", { title: step.name },
    badge(step), html("span.name", step.name), step.repeats && html("span", "↻"));
}

/** A layout that runs to the right or downward, with the means to turn it into x and y. */
function oriented(graph, width, downward) {
  const [length, thickness] = downward ? [NODE_HEIGHT, width] : [width, NODE_HEIGHT];
  const gap = downward ? 36 : 44;
  const layout = layOut(graph, thickness + 14, 14);
  const point = (along, across) => (downward ? [across, along] : [along, across]);
  const at = (place, offset) => (
    point(place.layer * (length + gap) + length / 2 + offset, place.across)
  );
  const size = point(layout.depth * (length + gap) - gap, layout.breadth);
  return { ...layout, at, size, reach: length / 2, gap };
}

function routePath(route, { at, reach, gap }) {
  const bend = reach + gap / 2;
  const curves = route.slice(1).map((place, i) => (
    `L${at(route[i], reach)}C${at(route[i], bend)} ${at(place, -bend)} ${at(place, -reach - 7)}`
    + `L${at(place, -reach)}`
  ));
  return svg("path.edge", { d: `M${at(route[0], reach)}${curves.join("")}` });
}

/** An arrow from each loop's last step back to its first, along the side of the drawing. */
function returnPaths(layout, width, downward) {
  const placeOf = (name) => layout.places.find(({ node }) => node?.name === name);
  const side = downward ? width / 2 : NODE_HEIGHT / 2;
  const point = (place, along, across) => layout.at({ ...place, across }, along);
  return data.loops.map(({ steps: names, counts }) => {
    const [first, last] = [names[0], names.at(-1)].map(placeOf);
    if (!first || !last) return null;
    const far = layout.breadth + 16;
    const [out, back] = [[last, layout.reach / 2], [first, -layout.reach / 2]];
    const d = `M${point(...out, last.across + side)}L${point(...out, far)}L${point(...back, far)}`
      + `L${point(...back, first.across + side + 1)}`;
    const [x, y] = point({ layer: (first.layer + last.layer) / 2 }, 0, far + (downward ? 6 : 14));
    return [svg("path.edge.return", { d }),
      svg("text", { x, y, "text-anchor": downward ? "start" : "middle" }, countsText(counts))];
  });
}

function drawPart(graph, room) {
  const width = nodeWidth(graph.nodes);
  const [rightward, downward] = [false, true].map((down) => oriented(graph, width, down));
  const fits = rightward.size[0] <= Math.max(room / 0.85, downward.size[0]);
  const layout = fits ? rightward : downward;
  const label = graph.edges.map(([before, after]) => `${before.name} before ${after.name}`);
  const nodes = layout.places.filter((place) => place.node);
  const returns = present(returnPaths(layout, width, !fits));
  if (returns.length) layout.size[fits ? 1 : 0] += fits ? 36 : 100;
  const drawing = chart("svg.chart.graph", ...layout.size, label.join("; "), returns,
    layout.routes.map((route) => routePath(route, layout)),
    nodes.map((place) => graphNode(stepNode(place.node), ...layout.at(place, 0), width)));
  drawing.style.setProperty("--least", `${SMALLEST_SCALE * layout.size[0]}px`);
  return html("div.scrolls", drawing);
}

function taskGraph(shown) {
  const wanted = new Set(shown);
  const edges = data.edges
    .map((edge) => edge.map((name) => stepsByName.get(name)))
    .filter((edge) => edge.every((step) => wanted.has(step)));
  const parts = connectedParts(shown, edges);
  const room = 0.92 * document.querySelector("main").clientWidth;
  const joined = parts.filter((part) => part.edges.length);
  const free = parts.filter((part) => !part.edges.length).map((part) => stepNode(part.nodes[0]));
  return panel("What must come first",
    "An arrow leads from a step to one that needs it. Steps that no chain of arrows joins may "
    + "swap. A dashed step is optional, and ↻ marks one that repeats."
    + (data.loops.length ? " A dashed arrow goes back to the start of a loop." : ""),
    html("div.graphs", joined.map((part) => drawPart(part, room))),
    free.length > 0 && html("div.free", html("span.small", "Tied to no other step:"), free));
}

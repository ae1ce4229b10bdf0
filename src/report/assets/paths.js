// The paths that recordings took through the steps, weighted by how often.

const MOVES_PER_STEP = 2.5; // beyond this, the rarest moves are left out of the drawing
const LABELLED_MOVES = 20;
const STEPS_UNFOLDED = 40;
const ORDERS_LISTED = 8;

/** A recording's steps in turn; one that resumes after a pause counts once. */
function orderOf({ segments }) {
  return segments.map(({ step }) => step).filter((step, i, all) => step !== all[i - 1]);
}

function orderKey(order) {
  return order.map((step) => step.index).join();
}

/** [{from, to, count}] between rows, commonest first. Row 0 is the start, and the last the end. */
function countMoves(orders, shown) {
  const rowOf = new Map(shown.map((step, i) => [step, i + 1]));
  const moves = orders.flatMap((order) => {
    const rows = [0, ...order.map((step) => rowOf.get(step)), shown.length + 1];
    return rows.slice(1).map((to, i) => ({ from: rows[i], to }));
  });
  return [...groupBy(moves, ({ from, to }) => `${from} ${to}`).values()]
    .map((same) => ({ ...same[0], count: same.length }))
    .sort((a, b) => b.count - a.count);
}

/** A move's curve and the place of its label: straight down to the next row, or else an arc. */
function moveShape({ from, to }, { centre, width, rowY, bulge }) {
  const [y1, y2] = [rowY(from), rowY(to)];
  if (to === from + 1) return { d: `M${centre},${y1}V${y2}`, x: centre + 18, y: (y1 + y2) / 2 };
  const side = Math.sign(to - from);
  const x = centre + (side * width) / 2;
  const out = x + side * bulge(Math.abs(to - from));
  const [leave, arrive] = [y1 + 7 * side, y2 - 7 * side];
  const d = `M${x},${leave}C${out},${leave} ${out},${arrive} ${x},${arrive}`;
  return { d, x: x + 0.75 * (out - x) + 11 * side, y: (y1 + y2) / 2 };
}

function drawMove(move, frame, names, heaviest, labelled) {
  const { d, x, y } = moveShape(move, frame);
  const thickness = 0.6 + (11 * move.count) / heaviest;
  const title = `${names[move.from]} → ${names[move.to]}: ${counted(move.count, "time")}`;
  return svg("g", svg("title", title),
    svg(move.to > move.from ? "path.path" : "path.path.back", { d, "stroke-width": thickness }),
    labelled && svg("text", { x, y: y + 4, "text-anchor": "middle" }, move.count));
}

function pathDrawing(moves, shown) {
  const margin = shown.length > 12 ? 190 : 130;
  const width = nodeWidth(shown);
  const pitch = NODE_HEIGHT + (shown.length > 12 ? 14 : 22);
  const longest = largest(moves.map(({ from, to }) => Math.abs(to - from)), 4);
  const frame = {
    width,
    centre: margin + width / 2,
    rowY: (index) => NODE_HEIGHT / 2 + index * pitch,
    bulge: (rows) => 1.1 * margin * (rows / longest) ** 0.7,
  };
  const names = ["start", ...shown.map((step) => step.name), "end"];
  const labelled = moves.length <= LABELLED_MOVES;
  const arcs = moves.map((move) => drawMove(move, frame, names, moves[0].count, labelled));
  const single = (index) => moves.forEach(({ from, to }, i) => {
    arcs[i].classList.toggle("faded", index !== null && from !== index && to !== index);
  });
  const nodes = names.map((name, i) => {
    const content = shown[i - 1] ? stepNode(shown[i - 1]) : html("div.node.terminal", name);
    content.addEventListener("pointerenter", () => single(i));
    content.addEventListener("pointerleave", () => single(null));
    return graphNode(content, frame.centre, frame.rowY(i), width);
  });
  const height = frame.rowY(names.length - 1) + NODE_HEIGHT / 2;
  const label = arcs.map((arc) => arc.firstChild.textContent).join("; ");
  return chart("svg.chart.graph", width + 2 * margin, height, label, arcs, nodes);
}

function allDiffer(orders) {
  return orders.length > 1 && new Set(orders.map(orderKey)).size === orders.length;
}

function pathsTaken(orders, shown) {
  const moves = countMoves(orders, shown);
  const most = Math.floor(MOVES_PER_STEP * (shown.length + 2));
  // Moves that are equally common are left out together, unless that leaves next to none.
  const common = moves.filter(({ count }) => count > (moves[most]?.count ?? 0));
  const drawn = common.length > shown.length ? common : moves.slice(0, most);
  const drawing = pathDrawing(drawn, shown);
  const left = moves.length - drawn.length;
  return panel("Paths taken",
    ["The thicker a line, the more often recordings went that way. Lines on the right skip "
      + "ahead, and lines on the left go back.",
    html("span.screen-only", " Point at a step to see only its own."),
    allDiffer(orders) && ` No two of the ${orders.length} recordings take the same order.`,
    left > 0 && ` Not drawn: ${counted(left, "rarer move")}.`],
    shown.length > STEPS_UNFOLDED
      ? html("details", html("summary", `Show all ${shown.length} steps`), drawing)
      : drawing);
}

function commonOrders(orders) {
  const groups = [...groupBy(orders, orderKey).values()]
    .sort((a, b) => b.length - a.length);
  const line = (same) => [
    html("span.sequence", same[0].slice(0, 60).map(badge), same[0].length > 60 && "…"),
    same.length,
    meter(same.length / orders.length),
  ];
  const intro = groups.length === 1
    ? "Every recording takes the steps in the same order."
    : `${counted(orders.length, "recording")} take ${groups.length} different orders.`;
  const listed = groups.length > ORDERS_LISTED ? groups.filter((same) => same.length > 1) : groups;
  return listed.length > 0 && panel("Commonest orders", intro,
    table(["Order", "Recordings", "Share"], listed.slice(0, ORDERS_LISTED).map(line)));
}

function orderSection(recordings) {
  const body = html("div");
  const draw = (chosen, shown) => {
    const orders = chosen.map(orderOf).filter((order) => order.length);
    refill(body, taskGraph(shown), orders.length > 0
      && html("div.columns", pathsTaken(orders, stepsIn(chosen)), commonOrders(orders)));
  };
  const tasks = [...groupBy(recordings, (recording) => recording.task ?? "no task")];
  const drawTask = (index) => draw(tasks[index][1], stepsIn(tasks[index][1]));
  if (tasks.length > 1) drawTask(0);
  else draw(recordings, steps);
  const choice = html("select.control",
    { "aria-label": "Task", onchange: () => drawTask(choice.selectedIndex) },
    tasks.map(([task]) => html("option", task)));
  return section("Order", tasks.length > 1 && ["For the task ", choice], body);
}

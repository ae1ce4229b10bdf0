// Small charts.

/** A bar filled to a share. */
function meter(share, kind = "") {
  return html(`div.meter${kind}`, html("span", { style: `width: ${portion(share)}` }));
}

/** A distribution of durations from 0 to `most`: its range, its middle half and its median. */
function spread({ min, low, median, high, max }, most, step) {
  const between = (from, to) => {
    const [left, right] = [from, to].map((value) => Math.min(value / most, 1));
    return { style: `left: ${portion(left)}; width: ${portion(right - left)}` };
  };
  const title = `From ${duration(min)} to ${duration(max)}; `
    + `the middle half from ${duration(low)} to ${duration(high)}`;
  return html("div.spread", { role: "img", title, "aria-label": title },
    html("span.range", between(min, max)), paint(html("span", between(low, high)), step),
    html("span.median", between(median, median)));
}

function linearScale(values, from, to) {
  const low = smallest(values);
  const high = largest(values, -Infinity);
  const scale = (value) => from + (to - from) * (high > low ? (value - low) / (high - low) : 0.5);
  return Object.assign(scale, { low, high });
}

function chart(selector, width, height, label, ...children) {
  const viewBox = `0 0 ${width} ${height}`;
  return svg(selector, { width, height, viewBox, role: "img", "aria-label": label }, children);
}

/** A line through [x, y] points. `decorate(x, y)` may add marks, given the scales. */
function lineChart(points, { label, xName, width = 460, height = 190, decorate }) {
  const [left, bottom] = [46, height - 38];
  const x = linearScale(points.map((point) => point[0]), left + 8, width - 12);
  const y = linearScale(points.map((point) => point[1]), bottom, 14);
  const level = (value) => [
    svg("line.grid", { x1: left, x2: width, y1: y(value), y2: y(value) }),
    svg("text", { x: left - 6, y: y(value) + 4, "text-anchor": "end" }, rounded(value)),
  ];
  const below = (at, down, text) => (
    svg("text", { x: at, y: bottom + down, "text-anchor": "middle" }, text)
  );
  const line = points.map((point) => `${x(point[0]).toFixed(1)},${y(point[1]).toFixed(1)}`);
  const dot = (point) => svg("circle.dot", { cx: x(point[0]), cy: y(point[1]), r: 2.6 });
  return chart("svg.chart", width, height, label,
    ticks(y.low, y.high, 5).map(level),
    ticks(x.low, x.high, width / 48).filter(Number.isInteger).map((at) => below(x(at), 19, at)),
    below((left + width) / 2, 35, xName),
    svg("polyline.line", { points: line.join(" ") }),
    points.length <= 40 && points.map(dot),
    decorate?.(x, y));
}

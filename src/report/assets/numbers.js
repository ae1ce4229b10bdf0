// Numbers as people read them, and the little statistics that the pages need.

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function percent(share) {
  if (share > 0 && share < 0.005) return "<1%";
  return `${Math.round(100 * share)}%`;
}

/** A share as a CSS length. */
function portion(share) {
  return `${(100 * share).toFixed(3)}%`;
}

function rounded(value) {
  return Number.isInteger(value) ? String(value) : String(Number(value.toPrecision(3)));
}

function twoDigits(value) {
  return String(Math.floor(value)).padStart(2, "0");
}

/** A moment as 01:12.5 or 1:01:12.5. */
function clock(seconds) {
  const tenths = Math.round(10 * Math.max(seconds, 0));
  const hours = tenths >= 36000 ? `${Math.floor(tenths / 36000)}:` : "";
  const minutes = twoDigits((tenths / 600) % 60);
  return `${hours}${minutes}:${twoDigits((tenths / 10) % 60)}.${tenths % 10}`;
}

function stretch(start, end) {
  return `${clock(start)}–${clock(end)}`;
}

/** A length of time as 0.25 s, 2.4 s, 3 min 05 s or 1 h 20 min. It never breaks across lines. */
function duration(seconds) {
  const whole = Math.round(seconds);
  const minutes = Math.round(seconds / 60);
  let parts = [seconds.toFixed(seconds > 0 && seconds < 0.995 ? 2 : 1), "s"];
  if (whole >= 3600) parts = [Math.floor(minutes / 60), "h", twoDigits(minutes % 60), "min"];
  else if (whole >= 100) parts = [Math.floor(whole / 60), "min", twoDigits(whole % 60), "s"];
  return parts.join("\u00a0");
}

function sum(values) {
  return values.reduce((total, value) => total + value, 0);
}

function largest(values, least = 0) {
  return values.reduce((most, value) => Math.max(most, value), least);
}

function smallest(values) {
  return values.reduce((least, value) => Math.min(least, value), Infinity);
}

/** The least, the quartiles and the most; null for no values. */
function distribution(values) {
  if (!values.length) return null;
  const sorted = Float64Array.from(values).sort();
  const [min, low, median, high, max] = [0, 0.25, 0.5, 0.75, 1].map((share) => {
    const place = share * (sorted.length - 1);
    const below = sorted[Math.floor(place)];
    return below + (place % 1) * (sorted[Math.ceil(place)] - below);
  });
  return { min, low, median, high, max };
}

/** A Map from each key to the items that have it. */
function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}

/** About `count` round values from low to high. */
function ticks(low, high, count) {
  if (!(high > low)) return [low];
  const rough = (high - low) / count;
  const power = 10 ** Math.floor(Math.log10(rough));
  const gap = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / gap);
  const length = Math.floor(high / gap) - first + 1;
  return Array.from({ length }, (_, i) => Number(((first + i) * gap).toPrecision(12)));
}

/** About `count` round times from zero, each as {time, text}. */
function timeTicks(span, count) {
  const [unit, size] = span > 18000 ? ["h", 3600] : span > 300 ? ["min", 60] : ["s", 1];
  return ticks(0, span / size, count).map((at) => ({ time: at * size, text: `${at} ${unit}` }));
}

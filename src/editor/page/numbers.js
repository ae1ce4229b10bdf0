// Numbers as people read them.

/**
 * @param {number} value
 * @param {number} low
 * @param {number} high
 */
export function clamp(value, low, high) {
  return Math.max(low, Math.min(value, high));
}

/**
 * Never 100%, which only the user's word is.
 * @param {number} share
 */
export function percent(share) {
  return `${Math.min(Math.round(100 * share), 99)}%`;
}

/**
 * A share as a CSS length.
 * @param {number} share
 */
export function portion(share) {
  return `${(100 * share).toFixed(4)}%`;
}

/**
 * @param {number} count
 * @param {string} noun
 */
export function counted(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * A moment as 1:12.50 or 1:01:12.50.
 * @param {number} seconds
 */
export function clock(seconds, decimals = 2) {
  const time = Number(seconds.toFixed(decimals));
  const rest = (time % 60).toFixed(decimals).padStart(decimals ? decimals + 3 : 2, "0");
  const [hours, minutes] = [Math.floor(time / 3600), Math.floor(time / 60) % 60];
  return hours ? `${hours}:${String(minutes).padStart(2, "0")}:${rest}` : `${minutes}:${rest}`;
}

/**
 * A length of time as 2.4 s or 3:05.
 * @param {number} seconds
 */
export function duration(seconds) {
  return seconds < 100 ? `${seconds.toFixed(1)} s` : clock(seconds, 0);
}

/**
 * Times are stored to the millisecond.
 * @param {number} time
 */
export function rounded(time) {
  return Math.round(1000 * time) / 1000;
}

// What to play for a moment of a recording: its own file, or else a piece of a proxy. The server
// makes each piece when it is asked for, so that even hours of video play at once.

/** @typedef {import("./state.js").Recording} Recording */
/** @typedef {{url: string, start: number, end: number}} Source in the recording's times */

/** It trades the wait after a jump against how often the player changes pieces. */
const PIECE_SECONDS = 5;
const PIECES_KEPT = 60;

/**
 * The recordings whose files this browser turned out not to play.
 * @type {Set<string>}
 */
const unplayable = new Set();
/**
 * By request, the oldest first.
 * @type {Map<string, Promise<string>>}
 */
const pieces = new Map();
/** @type {Promise<unknown>} */
let making = Promise.resolve();

/**
 * @param {string} route
 * @param {Recording} recording
 * @param {Record<string, string>} [more]
 */
export function addressOf(route, recording, more) {
  return `${route}?${new URLSearchParams({ recording: recording.name, ...more })}`;
}

/**
 * Gives whether that leaves something else to try.
 * @param {Recording} recording
 */
export function giveUpFile(recording) {
  const playedFile = recording.video === "file" && !unplayable.has(recording.name);
  unplayable.add(recording.name);
  return playedFile;
}

/** @param {string} request */
async function fetchPiece(request) {
  const reply = await fetch(request);
  if (!reply.ok) throw new Error(await reply.text());
  return URL.createObjectURL(await reply.blob());
}

/** @param {string} request */
function startPiece(request) {
  const piece = fetchPiece(request);
  pieces.set(request, piece);
  making = piece.catch(() => pieces.delete(request));
  if (pieces.size > PIECES_KEPT) {
    const [[oldest, url]] = pieces;
    pieces.delete(oldest);
    url.then(URL.revokeObjectURL);
  }
  return piece;
}

/**
 * One piece is made at a time, and none for a moment that the user has left meanwhile.
 * @param {Recording} recording
 * @param {number} time
 * @param {() => boolean} isWanted
 * @returns {Promise<Source | null>}
 */
export async function sourceAt(recording, time, isWanted) {
  if (recording.video === "file" && !unplayable.has(recording.name)) {
    return { url: addressOf("video", recording), start: recording.offset, end: Infinity };
  }
  const last = Math.ceil((recording.end - recording.start) / PIECE_SECONDS) - 1;
  const index = Math.min(Math.floor((time - recording.start) / PIECE_SECONDS), last);
  const start = recording.start + index * PIECE_SECONDS;
  const end = Math.min(start + PIECE_SECONDS, recording.end);
  const request = addressOf("proxy", recording, { start: String(start), end: String(end) });
  if (!pieces.has(request)) await making;
  return isWanted()
    ? { url: await (pieces.get(request) ?? startPiece(request)), start, end }
    : null;
}

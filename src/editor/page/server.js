// Talking to the server: changes go out in order, and news comes in as it happens.

import { differences, segmentsOf } from "./segments.js";
import { findRecording, state, update } from "./state.js";

/** @typedef {import("./state.js").Change} Change */
/** @typedef {import("./state.js").Procedure} Procedure */

const CONFLICT = 409;
const RETRY_MILLISECONDS = 1000;
/** Browsers finish a request this small even after its tab has been closed. */
const KEEPALIVE_CHARACTERS = 16000;

/**
 * @param {Procedure} before
 * @param {Procedure} after
 */
function changesBetween(before, after) {
  const earlier = new Map(before.recordings.map((recording) => [recording.name, recording]));
  const isSameStep = (/** @type {number} */ a, /** @type {number} */ b) =>
    before.steps[a]?.id === after.steps[b]?.id;
  const changed = new Map();
  for (const recording of after.recordings) {
    const old = earlier.get(recording.name);
    const found = old ? differences(segmentsOf(old), segmentsOf(recording), isSameStep) : [];
    if (found.length) changed.set(recording.name, found);
  }
  return changed;
}

/** @param {Procedure} procedure */
function receive(procedure) {
  const before = state.procedure;
  if (procedure.revision <= before.revision) return;
  const learned = procedure.learned !== before.learned;
  update({
    procedure,
    changed: learned ? changesBetween(before, procedure) : state.changed,
    expectedAtFirst: state.expectedAtFirst ?? procedure.expected,
  });
}

/** The server answers once it has something newer than what the page shows. */
export async function fetchNews() {
  try {
    const reply = await fetch(`state?after=${state.procedure.revision}`);
    if (!reply.ok) throw new Error(await reply.text());
    receive(await reply.json());
    if (!state.connected) update({ connected: true });
  } catch (_error) {
    update({ connected: false });
    await new Promise((resolve) => setTimeout(resolve, RETRY_MILLISECONDS));
  }
}

/** A browser has few connections to one server, so a hidden tab holds none. */
export async function followNews() {
  for (;;) {
    if (document.hidden) {
      await new Promise((shown) =>
        document.addEventListener("visibilitychange", shown, { once: true }),
      );
    }
    await fetchNews();
  }
}

/**
 * @param {string} message
 * @param {Change} [retry]
 */
export function notify(message, retry) {
  const others = state.notices.filter((notice) => notice.retry || notice.message !== message);
  update({ notices: [...others, { message, retry }] });
}

/** @type {Change[]} */
const waiting = [];
/** @type {Promise<unknown>} */
let last = Promise.resolve();

/**
 * A change names the word that it was made on. Those that wait behind one of this page's own were
 * made on that too, and are no conflict.
 * @param {Change} saved
 */
function rebaseWaiting(saved) {
  const recording = findRecording(String(saved.recording));
  for (const change of recording ? waiting : []) {
    if (change.recording === saved.recording && change.base === saved.base) {
      change.base = recording?.word;
    }
  }
}

/** @param {Change} change */
async function post(change) {
  const body = JSON.stringify(change);
  const failed = `Not saved: ${change.label ?? change.kind}.`;
  try {
    const reply = await fetch("change", {
      method: "POST",
      headers: { "Content-Type": "application/json" },
      body,
      keepalive: body.length < KEEPALIVE_CHARACTERS,
    });
    if (reply.ok) {
      receive(await reply.json());
      rebaseWaiting(change);
      return true;
    }
    const worthRetrying = change.label && (reply.status === CONFLICT || reply.status >= 500);
    notify(`${failed} ${await reply.text()}`, worthRetrying ? change : undefined);
  } catch (_error) {
    notify(`${failed} The editor does not answer.`, change);
  }
  return false;
}

/**
 * Gives whether it was saved; if not, the user has been told.
 * @param {Change} change
 */
export function send(change) {
  waiting.push(change);
  update({ unsaved: state.unsaved + 1, notices: state.notices.filter((notice) => notice.retry) });
  const sent = last.then(async () => {
    const saved = await post(/** @type {Change} */ (waiting.shift()));
    update({ unsaved: state.unsaved - 1 });
    return saved;
  });
  last = sent;
  return sent;
}

// The top of the page: how good the timelines are, whether all is saved, and what went wrong.

import { find, html, redraw } from "./dom.js";
import { counted, percent } from "./numbers.js";
import { notify, send } from "./server.js";
import { onUpdate, state, update } from "./state.js";

function statusText() {
  const { learning, learned } = state.procedure;
  if (state.unsaved) return "Saving…";
  if (state.notices.some((notice) => notice.retry)) return "A change is not saved.";
  if (state.exporting) return "Exporting…";
  if (learning) return "Saved. Learning from it…";
  if (!learned) return "All saved.";
  const { size } = state.changed;
  return `Saved. Learning changed ${size ? counted(size, "timeline") : "no timeline"}.`;
}

function expectedParts() {
  const [now, first] = [state.procedure.expected, state.expectedAtFirst];
  if (now === null || first === null) return [];
  const since = percent(first) !== percent(now) && `from ${percent(first)}`;
  return [
    html("b", {}, percent(now)),
    " expected right ",
    since && html(now > first ? "small.up" : "small", {}, since),
  ];
}

/**
 * @param {string} message
 * @param {Record<string, (() => void) | undefined>} choices
 */
function notice(message, choices = {}) {
  const buttons = Object.entries(choices).map(
    ([text, onclick]) => onclick && html("button", { onclick }, text),
  );
  return html("div.notice.buttons", {}, html("p", {}, message), ...buttons);
}

/** @param {import("./state.js").Notice} shown */
function ownNotice(shown) {
  const { message, retry } = shown;
  const dismiss = () => update({ notices: state.notices.filter((each) => each !== shown) });
  const insist =
    retry &&
    (() => {
      dismiss();
      send({ ...retry, base: undefined, was: undefined });
    });
  return notice(message, { "Save mine": insist, [retry ? "Drop mine" : "Close"]: dismiss });
}

/** @param {import("./state.js").Procedure["conflicts"][0]} conflict */
function conflictNotice({ id, message, change }) {
  const dismiss = () => send({ kind: "dismiss", conflict: id });
  const putBack = change && (async () => (await send(change)) && dismiss());
  return notice(message, {
    "Put mine back": putBack,
    [change ? "Keep the file's" : "Close"]: dismiss,
  });
}

function draw() {
  const { title, problem, conflicts, expected } = state.procedure;
  document.title = `${title} · stepwise`;
  find("#title").textContent = title;
  redraw(find("#status"), statusText(), () => [statusText()]);
  redraw(find("#expected"), expected, expectedParts);
  redraw(find("#notices"), [state.connected, problem, conflicts, state.notices], () => [
    !state.connected &&
      notice("The editor has stopped. What was saved is safe; run stepwise edit again to go on."),
    problem && notice(problem),
    ...conflicts.map(conflictNotice),
    ...state.notices.map(ownNotice),
  ]);
}

/**
 * Fetched first, so that a failure is a message and not a broken file.
 * @param {HTMLAnchorElement} link
 */
async function download(link) {
  find("#export").removeAttribute("open");
  update({ exporting: true });
  try {
    const reply = await fetch(link.href);
    if (!reply.ok) throw new Error(await reply.text());
    const href = URL.createObjectURL(await reply.blob());
    html("a", { href, download: `${state.procedure.title}-${link.getAttribute("href")}` }).click();
  } catch (error) {
    notify(`Not exported: ${error instanceof Error ? error.message : error}`);
  }
  update({ exporting: false });
}

export function startHeader() {
  for (const link of find("#export").querySelectorAll("a")) {
    link.addEventListener("click", (event) => {
      event.preventDefault();
      download(link);
    });
  }
  addEventListener("pointerdown", ({ target }) => {
    if (!find("#export").contains(/** @type {Node} */ (target)))
      find("#export").removeAttribute("open");
  });
  addEventListener("beforeunload", (event) => {
    if (state.unsaved || state.notices.some(({ retry }) => retry)) event.preventDefault();
  });
  onUpdate(draw);
}

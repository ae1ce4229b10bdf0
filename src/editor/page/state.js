// All that the page knows. Everything on it is drawn from this one object.

/**
 * What the server sends. A step is an index into `steps`, or BACKGROUND; a confidence of null is
 * the user's word.
 * @typedef {{start: number, end: number, step: number, confidence: number | null}} Segment
 * @typedef {{time: number, step: number}} Mark
 * @typedef {{recording: string, time: number}} Moment
 * @typedef {Moment & {guess: string}} Question
 * @typedef {{id: number, name: string, optional: boolean, repeats: boolean, description?: string,
 *   value?: string, picture?: Moment}} Step
 * @typedef {object} Recording
 * @property {string} name
 * @property {number} start
 * @property {number} end
 * @property {number} frame_rate
 * @property {"file" | "proxy" | "moved" | null} video
 * @property {number} offset the recording's time at which its file starts
 * @property {string} word a digest of what the user has said of it
 * @property {Segment[]} segments
 * @property {Mark[]} marks
 * @typedef {object} Procedure
 * @property {number} revision
 * @property {string} title
 * @property {Step[]} steps
 * @property {[string, string][]} edges
 * @property {Recording[]} recordings
 * @property {Question[]} questions
 * @property {number | null} expected the share of the time in steps that is expected to be right
 * @property {boolean} learning
 * @property {number} learned how often the model has learned again
 * @property {string | null} undo
 * @property {string | null} redo
 * @property {string | null} problem
 * @property {{id: number, message: string, change?: Change}[]} conflicts
 *
 * @typedef {{kind: string, label?: string, [member: string]: unknown}} Change
 * @typedef {{start: number, end: number}} Stretch
 * @typedef {{message: string, retry?: Change}} Notice
 */

export const BACKGROUND = -1;

export const state = {
  /** @type {Procedure} */
  procedure: {
    revision: 0,
    title: "",
    steps: [],
    edges: [],
    recordings: [],
    questions: [],
    expected: null,
    learning: false,
    learned: 0,
    undo: null,
    redo: null,
    problem: null,
    conflicts: [],
  },
  recording: "",
  time: 0,
  playing: false,
  speed: 1,
  /** Why there is no picture, or "". */
  screen: "",
  /** The part of the recording that the timeline shows. */
  view: { start: 0, end: 1 },
  /**
   * A boundary that is being dragged or saved.
   * @type {{from: number, to: number} | null}
   */
  drag: null,
  /** The id of the step whose details are shown. */
  step: 0,
  /** @type {Question | null} */
  question: null,
  /**
   * Questions that were answered or skipped here.
   * @type {Moment[]}
   */
  settled: [],
  /**
   * By recording, what the last learning changed.
   * @type {Map<string, Stretch[]>}
   */
  changed: new Map(),
  /** @type {number | null} */
  expectedAtFirst: null,
  filter: "",
  order: "given",
  unsaved: 0,
  exporting: false,
  connected: true,
  /** @type {Notice[]} */
  notices: [],
};

/** @type {(() => void)[]} */
const views = [];
/** @type {(() => void)[]} */
const clocks = [];

/** @param {() => void} draw */
export function onUpdate(draw) {
  views.push(draw);
}

/**
 * For the little that moves while the video plays.
 * @param {() => void} draw
 */
export function onTime(draw) {
  clocks.push(draw);
}

/** @param {Partial<typeof state>} members */
export function update(members) {
  Object.assign(state, members);
  if (!state.recording) return;
  for (const draw of [...views, ...clocks]) draw();
}

/** @param {number} time */
export function setTime(time) {
  state.time = time;
  for (const draw of clocks) draw();
}

/** @param {string} name */
export function findRecording(name) {
  return state.procedure.recordings.find((recording) => recording.name === name);
}

export function currentRecording() {
  return findRecording(state.recording) ?? state.procedure.recordings[0];
}

/** @returns {Step | undefined} */
export function chosenStep() {
  const { steps } = state.procedure;
  return steps.find((step) => step.id === state.step) ?? steps[0];
}

/** @param {number} step */
export function stepName(step) {
  return state.procedure.steps[step]?.name ?? "background";
}

/** @param {string} name */
export function stepIndex(name) {
  return state.procedure.steps.findIndex((step) => step.name === name);
}

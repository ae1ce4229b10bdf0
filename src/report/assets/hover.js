// The frame that follows the pointer, or the keyboard, along a timeline.

// A stored picture further than this from the moment, in seconds, gives way to the video's own.
const STALE_PICTURE = 1;

const hover = {
  image: html("img", { alt: "" }),
  video: html("video", { hidden: "" }),
  text: html("div"),
  recording: null, // whose video is loaded
  source: null,
  time: null, // where that video should be, or null while a stored picture will do
};
const hoverBox = html("div.hover", { hidden: "", "aria-hidden": "true" },
  hover.image, hover.video, hover.text);
document.body.append(hoverBox);

/** The nearest stored frame, and never one from another step than the segment's. */
function frameNear(recording, time, segment) {
  const distance = (frame) => Math.abs(frame.time - time);
  const fits = (frame) => !segment || (frame.time >= segment.start && frame.time < segment.end);
  const nearer = (best, frame) => (!best || distance(frame) < distance(best) ? frame : best);
  return recording.frames.filter(fits).reduce(nearer, null);
}

function seekHoverVideo() {
  if (!hover.source || hover.time === null || hover.video.seeking) return;
  hover.sought = hover.time;
  hover.video.currentTime = hover.time - hover.source.offset;
}

hover.video.addEventListener("seeked", () => {
  if (hover.time === null || !hover.source) return;
  hover.video.hidden = false;
  hover.image.hidden = true;
  if (hover.sought !== hover.time) seekHoverVideo();
});

async function followWithVideo(recording, time) {
  hover.time = time;
  if (time === null || hover.recording !== recording) hover.video.hidden = true;
  if (time !== null && hover.recording !== recording) {
    Object.assign(hover, { recording, source: null });
    hover.source = sourcesOf(recording).length ? await loadVideo(hover.video, recording) : null;
  }
  seekHoverVideo();
}

/** Above the point x of a timeline's rectangle, or below it where there is no room. */
function placeHover(x, bounds) {
  const { offsetWidth: width, offsetHeight: height } = hoverBox;
  const view = document.documentElement;
  const above = bounds.top > Math.max(height, 200) + 16;
  hoverBox.style.left = `${Math.max(8, Math.min(x - width / 2, view.clientWidth - width - 8))}px`;
  hoverBox.style.top = above ? "" : `${bounds.bottom + 8}px`;
  hoverBox.style.bottom = above ? `${view.clientHeight - bounds.top + 8}px` : "";
}

function segmentDetails(segment) {
  const { start, end, confidence } = segment;
  const source = confidence === null ? "labelled" : `confidence ${percent(confidence)}`;
  return [`${stretch(start, end)}, ${duration(end - start)}`, source];
}

function showHover(recording, time, segment, x, bounds) {
  const frame = frameNear(recording, time, segment);
  const stale = !frame || Math.abs(frame.time - time) > STALE_PICTURE;
  followWithVideo(recording, stale ? time : null);
  hover.image.hidden = !frame || !hover.video.hidden;
  if (frame) hover.image.src = jpeg(frame.jpeg);
  const label = segment ? stepLabel(segment.step) : html("span", "background");
  refill(hover.text, html("span.split", label, html("strong", clock(time))),
    segment && segmentDetails(segment).map((line) => html("div.small", line)));
  hoverBox.hidden = false;
  placeHover(x, bounds);
}

function hideHover() {
  hoverBox.hidden = true;
}

addEventListener("keydown", (event) => event.key === "Escape" && hideHover());

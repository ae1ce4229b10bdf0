// Pictures, and the one player that they and the timelines open.

const MOST_IN_ONE_ROW = 8;
// Seconds. In a file whose first timestamp is later, Chromium's times are not a player's.
const LATE_START = 0.25;

function jpeg(base64) {
  return `data:image/jpeg;base64,${base64}`;
}

/** What to try, in order. A source's offset is the recording's time at the video's zero. */
function sourcesOf(recording) {
  return present([
    recording.video && { url: recording.video, offset: recording.offset },
    recording.preview && { url: recording.preview, offset: recording.start },
  ]);
}

/** Loads the first source that the browser shows with the right times, and gives it; or null. */
async function loadVideo(video, recording) {
  for (const source of sourcesOf(recording)) {
    // A later call replaces these handlers, so that a load that was overtaken never finishes.
    const shows = await new Promise((resolve) => {
      video.onloadedmetadata = () => (
        resolve(video.videoWidth > 0 && video.currentTime < LATE_START)
      );
      video.onerror = () => resolve(false);
      video.src = source.url;
    });
    if (shows) return source;
  }
  return null;
}

function whyNotPlayed(recording) {
  const relink = html("code", "stepwise report PROC --recordings DIR");
  const previews = html("code", "stepwise report PROC --previews");
  if (recording.moved) return ["The recording has moved. To link it again, run ", relink, "."];
  if (!recording.video) return ["To play a folder of pictures, run ", previews, "."];
  return ["This browser cannot play the video from that time, or it has moved. ",
    "For a copy that plays, run ", previews, "; to link it again, ", relink, "."];
}

// Seconds by which another camera may drift from the first before it is set right.
const MOST_DRIFT = 0.15;

/** Another camera's view, which follows the video of the first. */
function cameraView(camera, video, source) {
  const view = html("video", { playsinline: "", src: camera.url, title: camera.name });
  view.muted = true;
  const follow = () => {
    const now = video.currentTime + source.offset;
    const time = now - camera.offset;
    view.hidden = now < camera.start || now > camera.end || Boolean(view.error);
    view.playbackRate = video.playbackRate;
    if (video.paused || Math.abs(view.currentTime - time) > MOST_DRIFT) view.currentTime = time;
    if (video.paused || view.hidden) view.pause();
    else view.play().catch(() => {}); // A pause interrupts it.
  };
  for (const event of ["timeupdate", "play", "pause"]) video.addEventListener(event, follow);
  view.onerror = () => view.replaceWith(html("p.small", `This browser cannot play ${camera.name}.`));
  view.onloadedmetadata = () => (view.videoWidth ? follow() : view.onerror());
  return view;
}

let closePlayer = () => {};

/** Plays from a time, and pauses once at `end`. onTime hears the time, and null on closing. */
async function play(recording, time, end = recording.end, onTime = () => {}) {
  closePlayer();
  const video = html("video", { controls: "", playsinline: "" });
  const caption = html("p", { role: "status" });
  const close = html("button.link", { onclick: () => closePlayer() }, "Close");
  const header = html("header.split", html("strong", recording.name), close);
  const player = html("aside.player", { "aria-label": "Player" }, header, video, caption);
  document.body.append(player);
  closePlayer = () => {
    video.ontimeupdate = null;
    video.pause();
    player.remove();
    onTime(null);
  };

  const source = await loadVideo(video, recording);
  if (!player.isConnected) return;
  if (!source) {
    video.remove();
    refill(caption, whyNotPlayed(recording));
    return;
  }
  let stop = end;
  video.ontimeupdate = () => {
    const now = video.currentTime + source.offset;
    onTime(now);
    if (now < stop) return;
    stop = Infinity;
    video.pause();
  };
  const cameras = (recording.cameras ?? []).filter((camera) => camera.url);
  caption.replaceWith(html("div.cameras", cameras.map((each) => cameraView(each, video, source))));
  video.currentTime = time - source.offset;
  video.muted = true;
  video.play().catch(() => {}); // Closing the player interrupts it.
}

addEventListener("keydown", (event) => event.key === "Escape" && closePlayer());

function playsMoment({ recording }) {
  return recording?.plays && recording.end > recording.start;
}

/** Its recording's name, and its time unless the recording is taken whole. */
function momentParts({ recording, time, start, end }) {
  if (start !== undefined) return [recording.name, stretch(start, end)];
  return time === null ? [recording.name] : [recording.name, clock(time)];
}

function momentText(moment) {
  return momentParts(moment).join(", ");
}

function playMoment(moment) {
  play(moment.recording, moment.start ?? moment.time ?? moment.recording.start, moment.end);
}

/** A moment's picture, which plays it where there is a video; null when it has none. */
function picture(moment) {
  if (!moment?.jpeg) return null;
  const title = momentText(moment);
  const image = html("img", { src: jpeg(moment.jpeg), alt: title, title });
  if (!playsMoment(moment)) return html("span.picture", image);
  return html("button.picture", { onclick: () => playMoment(moment) }, image);
}

/** A moment's name and time, which plays it where there is a video. */
function momentLink(moment, text = momentText(moment)) {
  if (!playsMoment(moment)) return text;
  return html("button.link", { onclick: () => playMoment(moment) }, text);
}

/** A card of a strip or a contact sheet. */
function momentCard(heading, moment, ...rest) {
  const source = moment?.recording && momentParts(moment).map((part) => html("p", part));
  return html("li.card", picture(moment), html("h3", heading), html("div.small", source, rest));
}

/** The start or the goal of a strip. */
function endCard(heading, moment, ...rest) {
  const card = momentCard(heading, moment, rest);
  card.classList.add("end");
  return card;
}

function strip(...cards) {
  const count = present(cards).length;
  return html(count <= MOST_IN_ONE_ROW ? "ol.cards.strip.short" : "ol.cards.strip",
    { style: `--count: ${count}` }, cards);
}

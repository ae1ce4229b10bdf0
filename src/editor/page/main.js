import { startCommands } from "./commands.js";
import { startDetails } from "./details.js";
import { startHeader } from "./header.js";
import { openRecording } from "./navigation.js";
import { startPlayer } from "./player.js";
import { startQuestions } from "./questions.js";
import { startRecordings } from "./recordings.js";
import { fetchNews, followNews } from "./server.js";
import { startStage } from "./stage.js";
import { currentRecording, findRecording, onUpdate, state, update } from "./state.js";
import { startSteps } from "./steps.js";
import { startTimeline } from "./timeline.js";

async function start() {
  while (!state.procedure.revision) await fetchNews();
  // Another run of stepwise may take the open recording away.
  onUpdate(
    () => currentRecording().name === state.recording || openRecording(currentRecording().name),
  );
  startHeader();
  startStage();
  startTimeline();
  startQuestions();
  startSteps();
  startDetails();
  startRecordings();
  startCommands();
  startPlayer();
  const asked = new URLSearchParams(location.hash.slice(1)).get("recording") ?? "";
  openRecording((findRecording(asked) ?? currentRecording()).name);
  addEventListener("resize", () => update({}));
  followNews();
}

start();

// A storyboard for each plan.

function storyboard(plan, index) {
  const cards = plan.steps.map((name, i) => momentCard(namedStep(name), plan.examples[i]));
  const title = index === 0 ? "Best plan" : `Alternative ${index}`;
  const chance = plan.probability === null ? "" : `, probability ${percent(plan.probability)}`;
  const task = plan.task ? ` of ${plan.task}` : "";
  return section(title, `${counted(plan.steps.length, "step")}${task}${chance}.`,
    strip(data.start && endCard(data.done ? "Now" : "Start", data.start), cards,
      data.goal && endCard("Goal", data.goal)));
}

const playable = data.plans.some((plan) => present(plan.examples).some(playsMoment));
showPage(
  pageHeader("plan", [data.plans[0].steps.join(" → ") || "Nothing is left to do."],
    data.done && html("p.small", `So far: ${data.done.join(" → ") || "nothing"}.`),
    playable && html("p.small.screen-only", "Click a step's picture to play an example of it.")),
  data.warnings?.map(notice),
  data.plans.map(storyboard));

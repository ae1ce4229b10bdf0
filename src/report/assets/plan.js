// A storyboard for each plan.

function storyboard(plan, index) {
  const cards = plan.steps.map((name, i) => momentCard(namedStep(name), plan.examples[i]));
  const title = index === 0 ? "Best plan" : `Alternative ${index}`;
  const chance = plan.probability === null ? "" : `, probability ${percent(plan.probability)}`;
  return section(title, `${counted(plan.steps.length, "step")}${chance}.`,
    strip(data.start && endCard("Start", data.start), cards,
      data.goal && endCard("Goal", data.goal)));
}

const playable = data.plans.some((plan) => present(plan.examples).some(playsMoment));
showPage(
  pageHeader("plan", [data.plans[0]?.steps.join(" → ") ?? "No plan was found."],
    playable && html("p.small.screen-only", "Click a step's picture to play an example of it.")),
  data.warnings?.map(notice),
  data.plans.map(storyboard));

// A strip of observations, in order from the start to the goal.

const last = data.moments.length - 1;
const cards = data.moments.map((moment, i) => {
  if (i === 0 || i === last) return endCard(i === 0 ? "Start" : "Goal", moment);
  const step = stepsByName.get(moment.caption);
  return momentCard(step ? stepLabel(step) : moment.caption ?? String(i), moment);
});
showPage(pageHeader("walk", `${counted(last - 1, "observation")} between the start and the goal.`),
  html("section", strip(cards)));

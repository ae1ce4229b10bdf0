// A contact sheet of the moments that match an observation.

function matchCard(match) {
  return momentCard(namedStep(match.step), match,
    match.score !== null && html("p", `score ${match.score.toFixed(2)}`));
}

showPage(
  pageHeader("find",
    `The nearest moment in ${counted(data.matches.length, "recording")}, best first.`),
  html("section", strip(endCard("Sought", data.query), data.matches.map(matchCard))));

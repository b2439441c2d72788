// What the page tells of the mark or the cell under the pointer.

function tipLines(plan, picture, mark) {
  if (mark.point != null) return pointLines(plan, picture.points, mark);
  const site = plan.sites[mark.site];
  if (!site) return [capitalised(mark.words ?? mark.layer.style.meaning)];
  return [plan.row.change && `${capitalised(site.role)} site`, ...siteLines(plan, site)];
}

function siteLines(plan, site) {
  return [
    site.points != null && `${plan.verb === "won" ? "Wins" : "Serves"} ${plan.weight(site.weight)} at ${counted(site.points, "point")}`,
    site.farthest != null && `Farthest: ${plan.distance(roundedUp(site.farthest))}`,
    site.loss_if_closed != null && `Loss if closed: ${figure(site.loss_if_closed)}`,
  ];
}

function pointLines(plan, facts, { point, sites, layer, remark }) {
  const [site, weight, trip, before] = [plan.sites[sites[0]], facts.weights[point], facts.distances[point], facts.before[point]];
  const whole = site ? (trip == null ? `Served by ${site.name}` : `${plan.distance(trip)} from ${site.name}`) : capitalised(layer.style.meaning);
  const divided = facts.divided.find(([at]) => at === point);
  return [
    weight != null && capitalised(plan.weight(weight)),
    ...(divided ? partLines(plan, divided) : [whole]),
    !site && trip != null && `Nearest open site: ${plan.distance(roundedUp(trip))}`,
    facts.newly_reached.includes(point) && "Newly reached",
    facts.lost?.includes(point) && "No longer reached",
    before != null && before !== trip && `Nearest site before: ${plan.distance(site ? before : roundedUp(before))}`,
    remark,
  ];
}

function partLines(plan, [, share, parts]) {
  // Shares are saved to seven digits.
  const rest = (part, words) => part > 1e-6 && `${percent(part)} ${words}`;
  return [
    ...parts.map(([site, part, trip]) => `${percent(part)} ${plan.verb} by ${plan.sites[site]?.name}, ${plan.distance(trip)} away`),
    rest(parts.reduce((left, [, part]) => left - part, share), `${plan.verb} by other sites`),
    rest(1 - share, plan.verb === "won" ? "won by rivals" : "left out"),
  ];
}


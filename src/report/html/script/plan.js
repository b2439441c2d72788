// The view of one plan, and its card among a batch's drawings.

function keyFigures(plan) {
  const { served, change, terms, value, bound, status, costs, supplied } = plan.row;
  const before = change?.served;
  const tile = (title, text, ...small) =>
    text !== "" && html("div", {}, html("dt", {}, title), html("dd", {}, html("b", {}, text), small.map((one) => one && html("span", {}, one))));
  const share = (of) => percent(of.weight / of.total_weight);
  const missed = (of) => figure(of.total_weight - of.weight);
  const trip = (title, key, round = (number) => number) =>
    served[key] != null && tile(title, plan.distance(round(served[key])), before?.[key] != null && `before: ${figure(round(before[key]), 3)}`);
  const isMarket = plan.row.objective === "market-share";
  const leaves = served && [served, before].some((of) => of?.weight < of?.total_weight);
  const names = ["travel", "opening", "penalties", "handling", "supply"];
  const parts = terms.caption && costs?.concat(supplied?.costs ?? []).map((cost, at) => cost > 0 && `${names[at]}: ${figure(cost)}`);
  const noun = terms.trips ? "detour" : "trip";
  return html("dl", { class: "figures" },
    value != null && tile(capitalised(plan.caption), figure(value, 7),
      change?.before != null && `before: ${figure(change.before, 7)}`,
      status !== "optimal" && bound != null && `bound: ${figure(bound, 7)}`,
      ...(parts || [])),
    leaves && tile(isMarket ? "Share of the market" : "Served", share(served), before && `before: ${share(before)}`),
    leaves && !isMarket && tile(`${weightTitle(plan)} left out`, missed(served), before && `before: ${missed(before)}`),
    served && [trip(`Mean ${noun}${leaves ? " if served" : ""}`, "mean_distance"), trip(leaves ? "Longest if served" : `Longest ${noun}`, "worst_distance", roundedUp)],
  );
}

const remark = (text, style) => text && html("p", { class: `remark ${style}` }, message(text));

function remarks({ row, index, strongest }) {
  const missed = cellOf(index, "check") === "fail" && `The file expects ${cellOf(index, "expected")}.`;
  const isOutdone = strongest !== index && ["status", "value"].some((column) => cellOf(strongest, column) !== cellOf(index, column));
  return [
    isOutdone && !["optimal", "infeasible"].includes(row.status) &&
      html("p", { class: "remark" }, html("a", { href: `#row-${strongest}` }, `See the answer of ${cellOf(strongest, "engine")}`)),
    row.warnings.map((warning) => remark(`Warning: ${warning}`, "warning")),
    row.message && remark(`Note: ${row.message}`, row.status),
    row.past_nearest && remark(`The limits on loads send ${figure(row.past_nearest)} of ${figure(row.served.total_weight)} (${percent(row.past_nearest / row.served.total_weight)}) past their nearest open site. \`assign: nearest\` rules that out.`, "warning"),
    remark(missed, "error"),
  ];
}

function flowTable({ row }) {
  const flows = row.supplied?.flows ?? [];
  const labels = new Map(row.labels);
  return flows.length > 0 && section("flows", "Flows from the plants", table([
    ["Plant", ({ plant }) => plant, "name"],
    ["Site", ({ site }) => labels.get(site) ?? site, "name"],
    ["Weight", ({ weight }) => figure(weight)],
    ["Distance", ({ distance }) => figure(distance, 3)],
    ["Cost", ({ cost }) => figure(cost)],
  ], flows));
}

// Returns the view, and what lays its map out.
function planView(plan) {
  const { row, detail } = plan;
  const scene = pictureOf(plan);
  const map = scene && steppedViewer(plan, scene);
  const [sites, closed, existing] = siteTables(plan, map);
  const then = row.then_value != null && `ties broken by ${row.terms.then}: ${figure(row.then_value, 7)}`;
  const provenance = [row.file, row.objective, then, row.answered_by && `${row.status === "unknown" ? "tried" : "solved"} by ${row.answered_by} in ${duration(row.seconds)}`];
  const content = [
    html("header", {},
      html("p", { class: "eyebrow" }, html("span", { id: "name" }, cellOf(plan.index, "problem")), row.given?.fault ? html("span", { class: "badge error" }, "breaks a rule") : badge(row.status)),
      html("h1", { id: "sentence", tabindex: -1 }, message(`${plan.sentence}.`)),
      detail.description && quiet(detail.description.split(/\s+/).join(" "))),
    remarks(plan),
    hooks.remarks?.(),
    keyFigures(plan),
    row.change?.against && quiet(`Before is the plan with ${row.change.against.join(", ") || "no new site"}.`),
    shownCase(plan),
    map?.node,
    plan.scene?.bars && html("div", { class: "panel" }, barCharts(plan.scene.bars)),
    finderSection(plan, scene, map),
    html("div", { class: "columns" },
      html("div", {}, periodTable(plan), scenarioTable(plan), sites, closed, flowTable(plan), groupTable(plan), leftOutTable(plan, map), alternativeTable(plan)),
      html("div", {}, distanceCurve(plan), existing, traceChart(plan))),
    html("footer", { class: "quiet" }, provenance.filter(Boolean).join(" · ")),
  ];
  return { content, lay: map?.lay };
}

function cardBody(plan) {
  const scene = pictureOf(plan);
  const picture = scene && viewer(plan, scene);
  picture?.lay(420, 320);
  const { value, bound, status } = plan.row;
  const open = status !== "optimal" && bound != null ? `; bound ${figure(bound, 7)}` : "";
  return [
    html("p", {}, message(`${plan.sentence}.`)),
    picture?.node,
    plan.scene?.bars && barCharts(plan.scene.bars),
    value != null && quiet(`Value: ${figure(value, 7)} (${plan.caption})${open}`),
    remarks(plan),
  ];
}


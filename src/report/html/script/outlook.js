// A plan across scenarios and over periods: its two tables, and the map that steps through the periods.

function scenarioTable({ row: { outlook } }) {
  const scenarios = outlook?.scenarios ?? [];
  const shortfall = ({ value, best }) => {
    if (best == null) return "";
    const lost = Math.abs(value - best);
    return lost <= 1e-9 * Math.abs(best) ? "0" : `${figure(lost)}${best ? ` (${percent(lost / best)})` : ""}`;
  };
  const note = scenarios.some(({ best }) => best != null) && " Its own best is that of the best plan for it alone, and the shortfall is the price of suiting the others too.";
  return scenarios.length > 0 && section("scenarios", "Scenarios", table([
    ["Scenario", ({ name }) => name, "name"],
    ["Chance", ({ chance }) => (chance == null ? "" : percent(chance))],
    ["This plan", ({ value }) => figure(value, 7)],
    ["Its own best", ({ best }) => figure(best, 7)],
    ["Shortfall", shortfall],
  ], scenarios), quiet(`Each figure is the ${outlook.measure}${outlook.has_periods ? ", summed over the periods" : ""}.${note || ""}`));
}

function periodTable({ row: { outlook }, sites }) {
  const periods = (outlook?.periods ?? []).map((period, at) => ({ ...period, opens: sites.filter((site) => site.period === at) }));
  const deciding = outlook?.scenarios[outlook.deciding];
  const note = outlook?.across && quiet(deciding ? `The values are those of the scenario ${deciding.name}.` : "The values are means over the scenarios.");
  return periods.length > 0 && section("periods", "What gets built when", table([
    ["Period", ({ name }) => name, "name"],
    ["Opens", ({ opens }) => opens.map((site) => site.name).join(", ") || "nothing", "words"],
    periods.some(({ spent, opens }) => spent !== opens.length) && ["Spent", ({ spent }) => figure(spent)],
    [capitalised(outlook.measure), ({ value }) => figure(value, 7)],
  ], periods, 30), note);
}

// Says which scenario and period the figures of service are of.
function shownCase({ row: { outlook } }) {
  const [scenario, period] = [outlook?.scenarios[0], outlook?.periods.at(-1)];
  const names = [scenario && `the scenario ${scenario.name}`, period && `the period ${period.name}`].filter(Boolean);
  return names.length > 0 && quiet(`Trips, loads and who is served are those of ${names.join(" and ")}.`);
}

// The plan's live map, with a button for each period that is drawn.
function steppedViewer(plan, scene) {
  const last = liveViewer(plan, scene);
  if (!plan.stages.length) return last;
  const { periods } = plan.row.outlook;
  const stages = [...plan.stages, [periods.length - 1]].map(([period, picture]) => {
    // What a site serves is known only of the last period.
    const sites = plan.sites.filter((site) => !(site.period > period)).map(({ id, name, role, number }) => ({ id, name, role, number }));
    const stage = { ...plan, scene: picture, sites };
    const button = html("button", { type: "button", onclick: () => (hooks.chosePeriod?.(period), show(period)) }, periods[period].name);
    return { period, button, make: () => (picture ? liveViewer(stage, pictureOf(stage)) : last) };
  });
  const holder = html("div", {}, last.node);
  let shown = last;
  function show(period) {
    const stage = stages.find((one) => one.period === period);
    const { centre, zoom } = shown.view;
    stages.forEach((one) => one.button.setAttribute("aria-pressed", one === stage));
    shown = stage.viewer ??= stage.make();
    holder.replaceChildren(shown.node);
    Object.assign(shown.view, { centre, zoom });
    shown.lay(false);
  }
  stages.forEach((one) => one.button.setAttribute("aria-pressed", one === stages.at(-1)));
  return {
    node: html("div", {}, html("div", { class: "steps", role: "group", "aria-label": "Period" }, stages.map((one) => one.button)), holder),
    lay: (onPaper) => (stages.some((one) => one.period === hooks.period) && !onPaper ? show(hooks.period) : shown.lay(onPaper)),
    finder(test) {
      const find = last.finder(test);
      return find && (() => (hooks.chosePeriod?.(null), show(periods.length - 1), find()));
    },
  };
}


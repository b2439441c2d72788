// The tables of a plan: its sites, its groups, those left out, and the alternatives.

const FIRST_ROWS = 12;

// A column is a title, a function that gives an item's cell, and a class. One with no cells is left out.
// Rows past `first` wait behind a button.
function table(columns, items, first = FIRST_ROWS) {
  const used = columns.filter((column) => column && items.some((item) => (column[1](item) ?? "") !== ""));
  const line = (item) => html("tr", {}, used.map(([, cell, style = "n"]) => html("td", { class: style }, cell(item))));
  const body = html("tbody", {}, items.slice(0, first).map(line));
  const head = html("thead", {}, html("tr", {}, used.map(([title, , style = "n"]) => html("th", { class: style, scope: "col" }, title))));
  const scroll = html("div", { class: "scroll", tabindex: 0 }, html("table", {}, head, body));
  function unfold() {
    if (body.rows.length === items.length) return;
    fill(body, {}, [items.slice(first).map(line)]);
    more.remove();
    fitTables();
  }
  const showAll = () => (unfold(), scroll.focus({ preventScroll: true }));
  unfolders.set(scroll.firstChild, unfold);
  const more = items.length > first &&
    html("p", { class: "quiet more" }, `The first ${first} of ${figure(items.length)}. `, html("button", { type: "button", onclick: showAll }, "Show all"));
  return [scroll, more];
}

const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const withUnit = (plan, title) => (plan.unit ? `${title} (${plan.unit})` : title);
const weightTitle = (plan) => capitalised(plan.noun ?? "weight");

// A name that leads to its mark, if the map has one.
function locator(name, show) {
  return show ? html("button", { type: "button", class: "link", title: "Show on the map", onclick: show }, name) : name;
}

function siteTables(plan, map) {
  const { row, sites } = plan;
  const hasLosses = sites.some((site) => site.loss_if_closed != null);
  const columns = [
    ["No.", (site) => site.number],
    ["Site", (site) => locator(site.name, map?.finder((mark) => mark.site === site.at)), "name"],
    hooks.siteCell && ["", hooks.siteCell, "action"],
    ["Opens", (site) => row.outlook?.periods[site.period]?.name, "name"],
    [`${weightTitle(plan)} ${plan.verb}`, (site) => figure(site.weight)],
    hasLosses && ["Loss if closed", (site) => figure(site.loss_if_closed ?? "cannot close")],
    sites.some((site) => site.weight !== site.points) && ["Points", (site) => figure(site.points)],
    sites.some((site) => site.load !== site.weight) && ["Load", (site) => figure(site.load)],
    ["Capacity", (site) => figure(site.capacity)],
    ["Used", (site) => percent(site.load / site.capacity)],
    [withUnit(plan, plan.row.terms.trips ? "Longest detour" : "Farthest"), (site) => figure(roundedUp(site.farthest), 3)],
  ];
  const heaviest = (role) => sites.filter((site) => site.role === role).sort((a, b) => b.weight - a.weight);
  const [added, existing, closed] = [heaviest("new"), heaviest("existing"), row.change?.closed ?? []];
  const note = hasLosses && quiet(`The loss is how much worse the plan's value (${plan.caption}) gets if that site alone closes.`);
  return [
    added.length > 0 && section("sites", row.change ? "New sites" : "Sites", table(columns, added, 30), note),
    closed.length > 0 && section("closed", "Sites that close", html("p", {}, closed.map(plan.nameOf).join(", "))),
    existing.length > 0 && section("existing", "Existing sites", table(columns, existing)),
  ];
}

// The group with the least share served. Where all are served alike, that with the longest mean trip.
function worstGroup(plan, all) {
  const groups = all.filter((group) => group.weight > 0);
  const share = (group) => group.served_weight / group.weight;
  const isAlike = (a, b) => Math.abs(a - b) <= 1e-9 * Math.max(a, b);
  const worstBy = (harm) => {
    const most = groups.reduce((known, group) => Math.max(known, harm(group)), 0);
    const found = groups.filter((group) => isAlike(harm(group), most));
    return found.length < groups.length && found;
  };
  const [unserved, far] = [worstBy((group) => 2 - share(group)), worstBy((group) => group.mean_distance ?? 0)];
  const [worst, ...equals] = unserved || far || [];
  const fact = worst && (unserved ? `${percent(share(worst))} ${plan.verb}` : `a mean trip of ${plan.distance(worst.mean_distance)}`);
  return worst && html("p", { id: "worst-group" }, "The worst served is ", html("b", {}, worst.group), `, with ${fact}${equals.length ? `, as in ${counted(equals.length, "other group")}` : ""}.`);
}

function groupTable(plan) {
  const groups = [...plan.detail.groups].sort((a, b) => b.weight - a.weight);
  const share = (key) => (group) => (group[key] == null ? "" : percent(group[key] / group.weight));
  return groups.length > 0 && section("groups", "Groups", worstGroup(plan, groups), table([
    ["Group", (group) => group.group, "name"],
    [weightTitle(plan), (group) => figure(group.weight)],
    [capitalised(plan.verb), share("served_weight")],
    [`${capitalised(plan.verb)} before`, share("before_served_weight")],
    [withUnit(plan, "Mean trip"), (group) => figure(group.mean_distance, 3)],
    ["Mean trip before", (group) => figure(group.before_mean_distance, 3)],
  ], groups, 30));
}

function leftOutTable(plan, map) {
  const { left_out: points, more_left_out: more } = plan.detail;
  // Names may repeat, so a row finds its mark by position.
  const finder = (at) => map?.finder((mark) => mark.point === (plan.scene.picture.points.left_out[at] ?? NaN));
  return points.length > 0 && section("left-out", "Who is left out", table([
    [plan.row.terms.trips ? "Trip" : "Place", ([name, , , at]) => locator(name, finder(at)), "name"],
    [weightTitle(plan), ([, weight]) => figure(weight)],
    ["Nearest site", ([, , trip]) => plan.sites[trip?.[0]]?.name ?? "no route", "name"],
    // Just beyond the radius must not read as within it.
    [withUnit(plan, plan.row.terms.trips ? "Detour" : "Distance"), ([, , trip]) => figure(roundedUp(trip?.[1]), 3)],
  ], points.map((point, at) => [...point, at])), more && quiet(message(`${figure(more)} lighter ones are only in assignments.csv, which \`--assignments\` writes.`)));
}

function alternativeTable({ row, nameOf, caption }) {
  const { ranked = [], then_values: thens = [], optimal_count: count } = row.alternatives ?? {};
  const lacking = (sites, others, held = new Set(others)) => sites.filter((site) => !held.has(site)).map(nameOf).join(", ");
  const others = ranked.map(([value, sites], at) => ({ at, value, adds: lacking(sites, row.sites), drops: lacking(row.sites, sites) }));
  const equals = count == null ? "There may be more equally good plans than these." : count === 1 ? "No other plan is as good." : `${count} plans are equally good.`;
  return others.length > 0 && section("alternatives", "Alternatives", quiet(equals), table([
    ["Rank", ({ at }) => at + 1],
    [capitalised(caption), ({ value }) => figure(value, 7)],
    [`Then ${row.terms.then}`, ({ at }) => figure(thens[at], 7)],
    ["Adds", ({ adds, drops }) => adds || (drops ? "" : html("i", {}, "this plan")), "words"],
    ["Drops", ({ drops }) => drops, "words"],
  ], others));
}


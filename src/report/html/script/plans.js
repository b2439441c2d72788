// Finds a row's record, in the page or in the files beside it, and reads it as a plan.

const MOST_NUMBERED = 40;
const fileStarts = embedded("starts");
const requested = new Map();
let bundled;

// The files call this too.
function addPlans(members) {
  bundled ??= embedded("plans");
  Object.assign(bundled, members);
}

// `kind` is "row" or "sweep".
async function member(kind, index) {
  const key = `${kind}-${index}`;
  addPlans({});
  const file = `plans/${fileStarts.findLastIndex((start) => start <= index)}.js`;
  if (!bundled[key] && fileStarts.length) {
    if (!requested.has(file)) {
      const load = (settle) => document.head.append(html("script", { src: file, onload: settle, onerror: settle }));
      requested.set(file, new Promise(load));
    }
    await requested.get(file);
  }
  return bundled[key];
}

const missingPlan = () =>
  quiet(message("This plan is in the folder `plans`, which must stay beside the page. `emplace report` writes it again."));

async function planAt(index) {
  const found = await member("row", index);
  if (!found) return null;
  const [sentence, caption, sweep, trace, strongest, row, detail, scene, stages] = found;
  const labels = new Map(row.labels);
  const existing = new Set(row.change?.existing);
  const { unit, terms: { noun } } = row;
  const nameOf = (id) => labels.get(id) ?? id;
  const sites = row.sites.map((id, at) => ({ at, id, name: nameOf(id), role: existing.has(at) ? "existing" : "new", period: row.outlook?.opens[at], ...detail.loads[at] }));
  // Sites that serve demand are numbered by how much, on the map as in the table.
  const added = sites.filter((site) => site.role === "new" && site.weight != null).sort((a, b) => b.weight - a.weight);
  // On a grid a number would be read as so many steps.
  if (added.length <= MOST_NUMBERED && !scene?.picture?.grid) added.forEach((site, at) => (site.number = at + 1));
  return {
    index, row, detail, scene, stages, sentence, caption, sweep, trace, strongest, unit, noun, nameOf, sites,
    verb: row.objective === "market-share" ? "won" : "served",
    distance: (number, digits = 3) => [figure(number, digits), unit].filter(Boolean).join(" "),
    weight: (number) => (noun ? `${figure(number)} ${noun}` : `weight ${figure(number)}`),
  };
}


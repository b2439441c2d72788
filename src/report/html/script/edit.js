// The live page's bar for the site or the spot that is picked, and how one is picked on the map.

const NEAR_PIXELS = 14;
// `candidates` has every site by its id. `swapping` is the open site that the next pick replaces.
const picked = { candidates: new Map(), site: null, position: null, swapping: null };
const pickBar = html("div", { id: "picked", class: "controls", role: "group", "aria-label": "The site that is picked", tabindex: -1 });
const button = (text, onclick) => html("button", { type: "button", onclick }, text);
const isOpen = (id) => Object.hasOwn(live.controls.plan ?? {}, id);
const nameOfSite = (id) => picked.candidates.get(id)?.name ?? id;

function pick(site, position = null) {
  const { swapping } = picked;
  Object.assign(picked, { site, position, swapping: site == null && position ? swapping : null });
  if (swapping != null && site != null && site !== swapping) return act({ move: { close: swapping, open: site } });
  showPicked();
}

function chooser(label, options, onchange, selected = "") {
  const option = ([value, text]) => html("option", { value, selected: String(value) === String(selected) }, text);
  return html("select", { "aria-label": label, onchange: ({ target }) => onchange(target.value) }, selected === "" && option(["", label]), options.map(option));
}

function siteButtons(id) {
  const { plan, problem: { required, forbidden, periods } } = live.controls;
  const rule = required.includes(id) ? "required" : forbidden.includes(id) && "forbidden";
  const others = Object.keys(plan ?? {}).map((other) => [other, nameOfSite(other)]);
  const swap = () => (Object.assign(picked, { swapping: id }), showPicked());
  return [
    html("span", {}, html("b", {}, nameOfSite(id)), ` is ${isOpen(id) ? "open" : "not open"}${rule ? ` and ${rule}` : ""}.`),
    isOpen(id)
      ? [button("Swap for another", swap), button("Close", () => act({ move: { close: id } }))]
      : [button("Open", () => act({ move: { open: id } })), others.length > 0 && chooser("Open in place of…", others, (close) => act({ move: { close, open: id } }))],
    periods?.length > 0 && chooser("Open in the period…", [...periods.entries()], (period) => act({ move: { open: id, period: Number(period) } }), plan?.[id] ?? ""),
    rule !== "required" && button("Require", () => act({ require: id })),
    rule !== "forbidden" && button("Forbid", () => act({ forbid: id })),
    rule && button("Lift the rule", () => act({ free: id })),
  ];
}

function addingForm([x, y]) {
  const { has_costs: hasCosts, has_capacities: hasCapacities } = live.controls.problem;
  const field = (name, required) => html("label", {}, `Its ${name} `, html("input", { type: "number", name, min: 0, step: "any", required }));
  async function add(event) {
    event.preventDefault();
    const given = [...new FormData(event.target)].filter(([, text]) => text !== "").map(([name, text]) => [name, Number(text)]);
    const known = picked.candidates;
    if (await act({ add: { x, y, ...Object.fromEntries(given) } })) pick([...picked.candidates.keys()].find((id) => !known.has(id)));
  }
  return html("form", { class: "controls", onsubmit: add }, hasCosts && field("cost", true), hasCapacities && field("capacity"), html("button", {}, "Add a candidate here"));
}

function showPicked() {
  const { site, position, swapping } = picked;
  const hadFocus = pickBar.contains(document.activeElement);
  const cancel = () => pick(null);
  pickBar.replaceChildren();
  fill(pickBar, {}, [
    swapping != null && [html("span", {}, `Pick the site that replaces ${nameOfSite(swapping)}.`), button("Cancel", cancel)],
    swapping == null && picked.candidates.has(site) && siteButtons(site),
    position && addingForm(position),
  ]);
  if (!pickBar.firstChild) pickBar.append(html("span", { class: "quiet" }, "Pick a site on the map, in a table or by its name."));
  if (hadFocus) pickBar.focus();
}

function pickAndFocus(id) {
  pick(id);
  pickBar.focus({ preventScroll: true });
}

// `spot` is in the scene's units, of which one takes `scale` pixels.
hooks.pick = ({ plan, scene, mark, spot, scale, byKey }) => {
  const { frame, problem } = live.controls;
  const [corner, step] = frame ?? [];
  const turn = (degrees) => (scene.scale?.[1] ? ((((degrees + 180) % 360) + 360) % 360) - 180 : degrees);
  const away = ([x, y]) => Math.hypot(turn(x - corner[0] - spot[0] * step[0]) / step[0], (corner[1] - y) / step[1] - spot[1]) * scale;
  const all = [...picked.candidates.values()];
  const near = frame && all.filter(({ position }) => position && away(position) <= NEAR_PIXELS).sort((a, b) => away(a.position) - away(b.position))[0];
  const named = mark && all.find(({ id, name, position }) => !(frame && position) && [id, name].includes(mark.name));
  const site = plan.sites[mark?.site] ?? near ?? named;
  const position = frame && problem.takes_candidates && [turn(corner[0] + spot[0] * step[0]), corner[1] - spot[1] * step[1]];
  pick(site?.id ?? null, (!plan.sites[mark?.site] && position) || null);
  if (byKey) pickBar.focus({ preventScroll: true });
};

hooks.siteCell = (site) => html("button", { type: "button", class: "link", "aria-label": `Change ${site.name}`, onclick: () => pickAndFocus(site.id) }, "Change");


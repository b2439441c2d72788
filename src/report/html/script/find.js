// Finds a home or a site by its name, and says which site serves it and how far that is.

const MOST_FOUND = 8;
const plainly = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

// The first few of `items` whose `name` has all the words, with those that it begins with first.
function matching(items, text) {
  const words = plainly(text).split(/\s+/).filter(Boolean);
  const found = words.length ? items.filter((item) => words.every((word) => (item.plain ??= plainly(item.name)).includes(word))) : [];
  const rank = ({ plain }) => (plain === words.join(" ") ? 0 : plain.startsWith(words[0]) ? 1 : 2);
  return { count: found.length, first: found.sort((a, b) => rank(a) - rank(b)).slice(0, MOST_FOUND) };
}

// An input with a list under it, in which `line` shows each item that is found.
function searchBox(label, items, line, absent = "Nothing has that name.") {
  const list = html("ul", { class: "found", "aria-live": "polite" });
  function search({ target: { value } }) {
    const { count, first } = matching(items(), value);
    const rest = count > first.length ? `And ${figure(count - first.length)} more.` : !count && value.trim() && absent;
    list.replaceChildren(...first.map((item) => html("li", {}, line(item))), rest ? html("li", { class: "quiet" }, message(rest)) : "");
  }
  return [html("input", { type: "search", placeholder: label, "aria-label": label, autocomplete: "off", oninput: search }), list];
}

function finderSection(plan, scene, map) {
  const sites = plan.sites.map((site) => ({ name: site.name, isMark: (mark) => mark.site === site.at, lines: () => ["Open site", ...siteLines(plan, site)] }));
  const drawn = (scene?.marks ?? []).filter((mark) => mark.point != null).map((mark) =>
    ({ name: mark.name, isMark: (other) => other === mark, lines: () => pointLines(plan, scene.points, mark) }));
  const listed = (plan.detail.homes ?? []).map(([name, trip]) =>
    ({ name, lines: () => [trip ? `${plan.distance(trip[1])} from ${plan.sites[trip[0]].name}` : "Left out"] }));
  const [homes, all] = [drawn.concat(listed), plan.row.served?.total_count];
  if (scene?.grid || !all) return null;
  const absent = homes.length < all ? `Nothing here has that name. The page has ${figure(homes.length)} of the ${figure(all)} places, and \`--assignments\` writes them all.` : undefined;
  const line = ({ name, isMark, lines }) => [html("b", {}, locator(name, isMark && map?.finder(isMark))), `: ${lines().filter(Boolean).join("; ")}`];
  const items = sites.concat(homes);
  return html("section", { id: "find" }, searchBox("Find a home or a site by name", () => items, line, absent));
}


// Shows the view that the address names: `#batch` with its filters, `#row-7` or `#sweep-3`.

const batch = { table: null, address: "#batch", scroll: 0, focus: null };
const pageTitle = document.title;
let layMap;

function trail(sweep) {
  const all = batchRows.length > 1 && html("a", { href: batch.address }, "← All problems");
  return html("nav", { "aria-label": "Views" }, all, sweep != null && html("a", { href: `#sweep-${sweep}` }, "The whole sweep"),
    html("button", { type: "button", class: "print", onclick: () => print() }, "Print"));
}

function showPlan(plan) {
  const { content, lay } = planView(plan);
  byId("view").replaceChildren(trail(plan.sweep));
  fill(byId("view"), {}, content);
  [layMap, document.title] = [lay, printable(cellOf(plan.index, "problem"))];
  layMap?.(false);
  fitTables();
}

// Paper gets the whole of the map and of each table.
let restorePaths;
function layFor(onPaper) {
  restorePaths?.();
  if (onPaper) document.querySelectorAll("#view table").forEach((table) => unfolders.get(table)?.());
  if (!byId("batch").hidden) batch.table?.lay(onPaper);
  layMap?.(onPaper);
  fitTables();
  const folders = () => [...new Set(batchRows.map((row) => row[3].replace(/[^/]*$/, "")))].filter(Boolean).sort((a, b) => b.length - a.length);
  restorePaths = onPaper ? hidePaths(folders()) : null;
}

async function route(event) {
  const address = location.hash || `#${document.body.dataset.home}`;
  const [, kind, index] = /^#(row|sweep)-(\d+)$/.exec(address) ?? [];
  const [view, isBatch] = [byId("view"), !(Number(index) < batchRows.length)];
  if (batch.table && !byId("batch").hidden) {
    Object.assign(batch, { scroll: scrollY, focus: document.activeElement, address: `#batch?${event.oldURL.split("#batch?")[1] ?? ""}` });
  }
  const found = isBatch || (await (kind === "row" ? planAt(Number(index)) : member(kind, Number(index))));
  // Another link may have been followed while a file loaded.
  if (location.hash && location.hash !== address) return;
  [view.hidden, byId("batch").hidden, layMap, document.title] = [isBatch, !isBatch, null, pageTitle];
  view.replaceChildren();
  if (isBatch) {
    const isFromTile = event && batch.focus?.closest(".tiles");
    batch.table ??= batchTable();
    batch.table.show(new URLSearchParams(address.split("?")[1]));
    fitTables();
    if (isFromTile) return byId("problems").scrollIntoView();
    batch.focus?.focus({ preventScroll: true });
    return scrollTo(0, batch.scroll);
  }
  if (found && kind === "row") showPlan(found);
  else {
    view.append(trail());
    // The markup of a sweep was escaped when it was written.
    found ? view.insertAdjacentHTML("beforeend", found) : view.append(missingPlan());
    fitTables();
  }
  scrollTo(0, 0);
  if (event) view.querySelector("h1")?.focus({ preventScroll: true });
}

history.scrollRestoration = "manual";
addEventListener("hashchange", route);
addEventListener("resize", () => restorePaths || (layMap?.(false), fitTables()));
addEventListener("beforeprint", () => layFor(true));
addEventListener("afterprint", () => layFor(false));
matchMedia("print").addEventListener("change", ({ matches }) => layFor(matches));
// Safari gives a link no focus when it is clicked.
document.querySelectorAll(".tiles a").forEach((tile) => (tile.onclick = () => (tile.focus(), tile.hash === location.hash && byId("problems").scrollIntoView(), true)));


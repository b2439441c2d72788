// The table of a batch, with the cards of the rows in view. What it shows follows from its state alone,
// which the address holds, so that Back and reloading bring the same rows and the same filters.

const PAGE_ROWS = 50;
const NUMERIC = ["value", "bound", "gap", "then_value", "before", "gain", "seconds", "expected", "nodes", "root_bound", "seconds_to_best"];
const BADGES = ["status", "check", "verdict"];
const WORDS = ["warnings", "message"];
const CHOICES = ["status", "objective", "engine", "check", "verdict"];

const [resultColumns, batchRows] = embedded("rows");
const allColumns = ["problem", "verdict", ...resultColumns.slice(1), "message"];
// By file, with `town-2` before `town-10`.
const everyRow = batchRows.map((_, row) => row).sort((a, b) => naturally(batchRows[a][3], batchRows[b][3]));

function cellOf(row, column) {
  const [cells, verdict, words] = batchRows[row];
  return column === "verdict" ? verdict : column === "message" ? words : cells[resultColumns.indexOf(column)];
}

function mentions(row, word) {
  const isProved = !["feasible", "unknown"].includes(cellOf(row, "status"));
  const texts = [...batchRows[row].flat(), isProved ? "" : "unproved"];
  return texts.some((text) => typeof text === "string" && text.toLowerCase().includes(word));
}

// Unknown values go last in either direction.
function sorted(rows, column, direction) {
  const keys = batchRows.map((_, row) => cellOf(row, column) ?? null);
  const number = (key) => (typeof key === "number" ? key : key === "-inf" ? -Number.MAX_VALUE : Number.MAX_VALUE);
  const order = NUMERIC.includes(column) ? (a, b) => number(a) - number(b) : naturally;
  const known = rows.filter((row) => keys[row] !== null).sort((a, b) => direction * order(keys[a], keys[b]));
  return known.concat(rows.filter((row) => keys[row] === null));
}

function resultCell(row, column) {
  const value = cellOf(row, column);
  if (value === null) return html("td", { class: WORDS.includes(column) && "words" });
  if (column === "problem") {
    return html("td", { class: "name" }, html("a", { href: `#row-${row}` }, value), cellOf(row, "warnings") && [" ", badge("warning")]);
  }
  if (WORDS.includes(column)) return html("td", { class: "words" }, message(value));
  if (!NUMERIC.includes(column)) return html("td", {}, BADGES.includes(column) ? badge(value) : value);
  return html("td", { class: "n", title: value }, column.startsWith("seconds") ? duration(value) : column === "gap" ? percent(value) : figure(value, 7));
}

function card(row) {
  const facts = [cellOf(row, "objective"), cellOf(row, "engine"), duration(cellOf(row, "seconds"))];
  const made = html("article", { class: "panel" },
    html("h3", {}, html("a", { href: `#row-${row}` }, cellOf(row, "problem")), badge(cellOf(row, "status"))),
    quiet(facts.filter(Boolean).join(" · ")));
  planAt(row).then((plan) => fill(made, {}, [plan ? cardBody(plan) : missingPlan()]));
  return made;
}

// Builds the controls, and returns what shows a state, and what lays it out for paper or the screen.
function batchTable() {
  let state;
  function change(changes) {
    for (const [key, value] of Object.entries({ page: "", ...changes })) value ? state.set(key, value) : state.delete(key);
    history.replaceState(history.state, "", `#batch?${state}`);
    show(state);
  }
  const valuesOf = (column) => [...new Set(everyRow.map((row) => cellOf(row, column)))].filter((value) => value !== null);
  const hasBounds = everyRow.some((row) => cellOf(row, "bound") !== cellOf(row, "value"));
  const isTelling = (column) =>
    column === "engine" ? valuesOf(column).length > 1 : (hasBounds || !["bound", "gap"].includes(column)) && everyRow.some((row) => cellOf(row, column) !== null);
  const columns = allColumns.filter(isTelling);
  const choosers = CHOICES.filter((column) => valuesOf(column).length > 1).map((name) =>
    html("select", { name, "aria-label": name, autocomplete: "off", onchange: (event) => change({ [name]: event.target.value }) },
      html("option", { value: "" }, `any ${name}`), valuesOf(name).sort().map((value) => html("option", {}, value))));
  const headings = columns.map((column) =>
    html("th", { class: NUMERIC.includes(column) ? "n" : WORDS.includes(column) && "words", onclick: () => change({ sort: column, down: state.get("sort") === column && !state.has("down") }) },
      html("button", { type: "button" }, column.replace("seconds", "time").replaceAll("_", " "))));
  const pageOf = () => Math.max(0, Math.floor(Number(state.get("page"))) || 0);

  // Paper gets all the rows that pass the filters.
  function show(wanted, onPaper) {
    state = wanted;
    byId("filter").value = state.get("filter") ?? "";
    for (const chooser of choosers) chooser.value = state.get(chooser.name) ?? "";
    const words = byId("filter").value.toLowerCase().split(/\s+/).filter(Boolean);
    const chosen = choosers.filter((chooser) => chooser.value);
    let rows = everyRow.filter((row) => chosen.every(({ name, value }) => cellOf(row, name) === value) && words.every((word) => mentions(row, word)));
    if (state.has("sort")) rows = sorted(rows, state.get("sort"), state.has("down") ? -1 : 1);
    columns.forEach((column, at) => (headings[at].ariaSort = column !== state.get("sort") ? null : state.has("down") ? "descending" : "ascending"));
    const [first, total] = [pageOf() * PAGE_ROWS, rows.length];
    if (!onPaper) rows = rows.slice(first, first + PAGE_ROWS);
    byId("results").tBodies[0].replaceChildren();
    fill(byId("results").tBodies[0], {}, rows.map((row) => html("tr", {}, columns.map((column) => resultCell(row, column)))));
    fitTables();
    if (onPaper !== undefined) return;
    byId("drawings").replaceChildren(...rows.map(card));
    byId("shown").textContent = rows.length ? `Rows ${first + 1} to ${first + rows.length} of ${total}` : "No row matches";
    byId("previous").disabled = first === 0;
    byId("next").disabled = first + PAGE_ROWS >= total;
    byId("previous").hidden = byId("next").hidden = total <= PAGE_ROWS && first === 0;
  }

  byId("results").tHead.rows[0].append(...headings);
  byId("filter").after(...choosers);
  byId("filter").oninput = (event) => change({ filter: event.target.value });
  byId("results").style.setProperty("--columns", columns.filter((column) => !WORDS.includes(column)).length);
  for (const [id, by] of [["previous", -1], ["next", 1]]) {
    byId(id).onclick = () => (change({ page: pageOf() + by }), byId("problems").scrollIntoView());
  }
  return { show: (wanted) => String(wanted) === String(state) || show(wanted), lay: (onPaper) => show(state, onPaper) };
}


// What every table does: it sorts, it fits the screen, and on paper it is whole. Paper also gets no local path.

const naturally = new Intl.Collator(undefined, { numeric: true }).compare;
const SECONDS = { ms: 0.001, s: 1, min: 60, h: 3600 };
// By table, what shows the rows that wait behind its button.
const unfolders = new WeakMap();

// Cells that are no numbers go after those that are, and empty ones last, in either direction.
function sortRows(table, at, direction) {
  const keyed = [...table.tBodies[0].rows].map((row) => {
    const cell = row.cells[at];
    const [, digits, unit] = (cell.matches(".n") && /^(-?[\d,.]+(?:e[-+]?\d+)?)\s*(ms|s|min|h)?/.exec(cell.textContent.trim())) || [];
    return { row, text: cell.textContent.trim(), number: digits && Number(digits.replaceAll(",", "")) * (SECONDS[unit] ?? 1) };
  });
  const kind = ({ text, number }) => (number != null ? 0 : text ? 1 : 2);
  keyed.sort((a, b) => kind(a) - kind(b) || direction * (kind(a) ? naturally(a.text, b.text) : a.number - b.number));
  keyed.forEach(({ row }) => table.tBodies[0].append(row));
}

// The table of a batch sorts itself, since it has only a page of its rows.
function makeSortable(table) {
  const headings = [...table.tHead.rows[0].cells];
  headings.forEach((heading, at) => {
    if (heading.querySelector("button") || !heading.textContent.trim()) return;
    heading.replaceChildren(html("button", { type: "button" }, heading.textContent.trim()));
    heading.onclick = () => {
      const isDown = heading.ariaSort === "ascending";
      unfolders.get(table)?.();
      headings.forEach((other) => (other.ariaSort = other !== heading ? null : isDown ? "descending" : "ascending"));
      sortRows(table, at, isDown ? -1 : 1);
    };
  });
}

// A table that would scroll sideways could cut a number, so each of its rows becomes a card with its own headings.
function fitTables() {
  for (const table of document.querySelectorAll("main:not([hidden]) .scroll > table")) {
    makeSortable(table);
    table.classList.remove("stacked");
    if (table.parentNode.scrollWidth <= table.parentNode.clientWidth) continue;
    const titles = [...table.tHead.rows[0].cells].map((heading) => heading.textContent);
    for (const row of table.tBodies[0].rows) titles.forEach((title, at) => (row.cells[at].dataset.title = title));
    table.classList.add("stacked");
  }
}

// Returns what puts the paths back. `folders` are known to be local, and may have spaces.
function hidePaths(folders) {
  const walker = document.createTreeWalker(document.querySelector("main:not([hidden])"), NodeFilter.SHOW_TEXT);
  const changed = [];
  while (walker.nextNode()) {
    const { currentNode: node, currentNode: { data } } = walker;
    if (!/[\\/]/.test(data) || !node.parentElement.closest(".remark, .remarks, #attention, td.words, footer") || node.parentElement.closest("a")) continue;
    changed.push([node, data]);
    node.data = folders.reduce((text, folder) => text.replaceAll(folder, ""), data).replace(/\S*[\\/](?=[^\s\\/]+\.[a-z]\w*)/gi, "");
  }
  return () => changed.forEach(([node, data]) => (node.data = data));
}


// Renders the types of `report/scene`, which decides what is drawn and in which colour.

const INK = "#1f2933";

const disc = (r, turn = 0) => `m${-r} 0a${r} ${r} 0 1 ${turn} ${2 * r} 0a${r} ${r} 0 1 ${turn} ${-2 * r} 0m${r} 0`;
const square = (r) => `m${-r} ${-r}h${2 * r}v${2 * r}h${-2 * r}zm${r} ${r}`;
const cross = (r) => `m${-r} ${-r}l${2 * r} ${2 * r}m${-2 * r} 0l${2 * r} ${-2 * r}`;
// The outline of each shape around the pen, for a radius in pixels or in cells.
const OUTLINES = {
  line: (r) => `m${-1.4 * r} 0h${2.8 * r}`,
  block: square,
  disc,
  halo: (r) => disc(r + Math.max(1.1, Math.min(r / 3, 4.5))) + disc(r, 1),
  ringedDisc: (r) => disc(r) + disc(r / 2),
  // A cross would blot out a small mark.
  crossedDisc: (r) => disc(r) + (r >= 1 && r <= 3 ? "" : cross(r / 2)),
  square,
  crossedSquare: (r) => square(r) + cross(r),
  diamond: (r) => `m0 ${-r}l${r} ${r}l${-r} ${r}l${-r} ${-r}z`,
  triangle: (r) => `m0 ${-r}l${r} ${1.8 * r}h${-2 * r}z`,
};

const styleOf = ([shape, fill, stroke, width, dashes, opacity, meaning]) => ({ shape, fill, stroke, width, dashes, opacity, meaning });
const outline = (style, x, y, r) => `M${x} ${y}${OUTLINES[style.shape](r)}`;
const painted = ({ shape, fill, stroke, width, dashes, opacity, meaning }, d) =>
  svg("path", {
    class: meaning.replaceAll(" ", "-"), d, fill, stroke, opacity, "stroke-width": width, "stroke-dasharray": dashes || null,
    "stroke-linejoin": shape !== "line" && "round", "shape-rendering": shape === "block" && "crispEdges", "vector-effect": "non-scaling-stroke",
  });

function groundOf({ ground, grid }) {
  function cells([style, symbol, , ink]) {
    const [runs, centres] = [[], []];
    grid.cells.forEach((line, y) => {
      for (let x = line.indexOf(symbol), end; x >= 0; x = line.indexOf(symbol, end)) {
        for (end = x; line[end] === symbol; end++) centres.push([end + 0.5, y + 0.5]);
        runs.push(`M${x} ${y}h${end - x}v1h${x - end}z`);
      }
    });
    return [
      painted(style, (style.shape === "block" ? runs : centres.map(([x, y]) => outline(style, x, y, 0.46))).join("")),
      ink && svg("g", { fill: ink, "font-size": 0.38, "text-anchor": "middle" }, centres.map(([x, y]) => svg("text", { x, y: y + 0.13 }, symbol))),
    ];
  }
  // The plans of a sweep share a long path, which then stands under a key.
  return ground.map((one) => (one.cells ? cells(one.cells) : painted(one.path[0], bundled[one.path[1]] ?? one.path[1])));
}

const legendItem = (shape, meaning) =>
  html("li", {}, svg("svg", { viewBox: "0 0 20 20", "aria-hidden": "true" }, shape), meaning);

function legendOf({ layers, ground, ramp }) {
  const styles = [...layers.map((layer) => layer.style).reverse(), ...ground.map((one) => (one.cells ?? one.path)[0])];
  const framed = (style) => (style.shape === "block" ? { ...style, stroke: "#7b8794", width: 1 } : style);
  const isFirst = (style) => style.meaning && styles.find((one) => one.meaning === style.meaning) === style;
  const item = (style) => isFirst(style) && legendItem(painted({ ...framed(style), meaning: "" }, outline(style, 10, 10, 7)), style.meaning);
  const shade = ([fill, from]) => html("span", { style: `border-color:${fill}`, class: ramp.exact && "centred" }, from);
  return html("ul", { class: "legend" }, styles.map(item), ramp && html("li", { class: "ramp" }, ramp.title, html("span", {}, ramp.colours.map(shade))));
}

// The plan's picture with its arrays spelled out, and with the marks of all layers in one list.
function pictureOf(plan) {
  const picture = plan.scene?.picture;
  if (!picture) return null;
  const styled = ([style, ...rest]) => [styleOf(style), ...rest];
  const ground = picture.ground.map(({ path, cells }) => (path ? { path: styled(path) } : { cells: styled(cells) }));
  const layers = picture.layers.map((layer) => ({ ...layer, style: styleOf(layer.style) }));
  const marks = layers.flatMap((layer) => layer.marks.map(([spot, name, share, point, sites, remark]) => {
    const site = point === null ? sites[0] : undefined;
    // A site carries the number that it has in the table. Among cells that count steps, it is 0 steps away.
    const number = picture.grid && picture.ramp && plan.sites[site] && layer.radius >= 10 ? "0" : plan.sites[site]?.number;
    return { layer, spot, name, share, point, sites, site, number, remark, radius: number ? 13 : layer.radius };
  }));
  return { ...picture, ground, layers, marks };
}

// A mark for the cell of a grid at a spot.
function cellAt({ grid, ground }, spot) {
  const [x, y] = spot.map(Math.floor);
  const symbol = grid.cells[y]?.[x];
  const name = `${grid.scale > 1 ? "Near " : ""}r${grid.corner[0] + y * grid.scale + 1}c${grid.corner[1] + x * grid.scale + 1}`;
  const words = ground.find(({ cells }) => cells?.[1] === symbol)?.cells?.[2] ?? "open";
  return symbol && { spot: [x + 0.5, y + 0.5], radius: 5, name, words };
}

function barCharts(charts) {
  const block = ([style, share]) => {
    const { fill, stroke, width } = styleOf(style);
    return html("i", { style: `width:${100 * share}%;background:${fill};border:${width}px solid ${stroke}` });
  };
  const line = ([label, text, blocks]) => [html("span", {}, label), html("span", { class: "track" }, blocks.map(block)), html("span", { class: "n" }, text)];
  return html("div", { class: "charts" }, charts.map(([title, bars]) => html("div", {}, html("h4", {}, title), html("div", { class: "bars" }, bars.map(line)))));
}


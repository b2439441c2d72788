// Shows a scene's picture, and lets it be panned, zoomed and asked about.
//
// The ground scales with the picture. The marks are redrawn at a size fit for the screen,
// each layer as one path. So ten thousand points cost a dozen elements, and print as sharply as text.

const MOST_ZOOM = 200;
const LARGEST_CELL = 60;
const AREA_PER_LABEL = 20000;
const PAPER = [700, 680];

// Each label takes the first free place around its mark, or none. In a crowd, numbers stand in for long names.
function labels(marks, [width, height], isCrowded) {
  const taken = marks.map(({ x, y, r }) => [x - r, y - r, x + r, y + r, true]);
  const isWanted = (mark) => (mark.layer.labels === "always" ? !(isCrowded && mark.number && mark.name.length > 12) : !isCrowded && marks.length <= 25);
  const wanted = marks.filter(isWanted).reverse();
  // Names would bury a map that has so many sites in view. Zooming in brings them back.
  if (wanted.length > Math.max(12, (width * height) / AREA_PER_LABEL)) return [];
  return wanted.map(({ name, x, y, r, layer }) => {
    const text = abridged(name, width < 500 ? 18 : 28);
    const half = text.length * 4.1;
    const boxes = [[x, y - r - 9], [x, y + r + 10], [x + r + half + 3, y], [x - r - half - 3, y]]
      .map(([across, down]) => [across - half, down - 7, across + half, down + 7])
      .filter((box) => box[0] > 0 && box[1] > 0 && box[2] < width && box[3] < height);
    const clear = (others) => (box) => others.every((one) => box[0] >= one[2] || box[2] <= one[0] || box[1] >= one[3] || box[3] <= one[1]);
    const box = boxes.find(clear(taken)) ?? boxes.find(clear(taken.filter((one) => !one[4])));
    if (!box) return null;
    taken.push(box);
    return svg("text", { class: layer.labels === "always" ? "label" : "label minor", x: box[0] + half, y: box[3] - 3 }, text);
  });
}

// Numbers the rows and the columns as ids do. The numbers keep to the edge of the frame once the grid has left it.
function coordinates({ grid, size }, onScreen, scale, frameSize) {
  const every = Math.max(1, roundStep((26 * grid.scale) / scale));
  const [left, top] = onScreen([0, 0]);
  return [0, 1].map((axis) => {
    const [skipped, texts] = [grid.corner[1 - axis], []];
    for (let number = Math.ceil((skipped + 1) / every) * every; number <= skipped + size[axis] * grid.scale; number += every) {
      const at = [left, top][axis] + ((number - skipped - 0.5) / grid.scale) * scale;
      const [x, y] = axis ? [Math.max(11, left - 11), at + 4] : [at, Math.max(12, top - 5)];
      if (at > 20 && at < frameSize[axis]) texts.push(svg("text", { class: "label minor coordinate", x, y }, number));
    }
    return texts;
  });
}

function scaleBar([step, metres], zoom, height) {
  const length = roundStep((50 * step) / zoom);
  const pixels = (length / step) * zoom;
  const text = !metres ? `${figure(length)} in units of x and y` : length < 1000 ? `${figure(length)} m` : `${figure(length / 1000)} km`;
  return [
    svg("path", { d: `M12 ${height - 16}v5h${pixels}v-5`, fill: "none", stroke: INK, "stroke-width": 1.5 }),
    svg("text", { class: "label minor scale", x: 12, y: height - 21 }, text),
  ];
}

// Returns the figure, and the means to move it. Its `lay` must be called with a size before it shows anything.
function viewer(plan, scene) {
  const [ground, overlay] = [svg("g", {}, groundOf(scene)), svg("g")];
  const picture = svg("svg", { role: "img", "aria-label": "The plan, drawn" }, ground, overlay);
  const tip = html("div", { class: "tip", role: "status" });
  const credit = scene.credit && html("a", { class: "credit", href: scene.credit[1] }, scene.credit[0]);
  const frame = html("div", { class: "frame" }, picture, tip, credit);
  const notes = scene.notes.join(" ");
  const node = html("figure", {}, frame, html("figcaption", {}, legendOf(scene), notes && quiet(notes)));
  // `zoom` is relative to the `fit` of the whole scene, and `centre` is in the scene's own units.
  const view = { size: [1, 1], fit: 1, zoom: scene.start?.[1] ?? 1, centre: scene.start?.[0] ?? scene.size.map((side) => side / 2), shown: [], chosen: null };
  const onScreen = (spot) => spot.map((at, axis) => (at - view.centre[axis]) * view.fit * view.zoom + view.size[axis] / 2);
  const inScene = (pixel) => pixel.map((at, axis) => (at - view.size[axis] / 2) / (view.fit * view.zoom) + view.centre[axis]);

  function draw() {
    const [[width, height], scale] = [view.size, view.fit * view.zoom];
    const heaviest = Math.max(3.5, Math.min(scene.room * scale || 9, width / 55 + 2 * view.zoom, 30));
    const shrink = width < 500 ? Math.min(1, 0.65 + view.zoom / 20) : 1;
    const paths = new Map(scene.layers.map((layer) => [layer, ""]));
    view.shown = [];
    for (const mark of scene.marks) {
      const [x, y] = onScreen(mark.spot).map((at) => Math.round(at * 10) / 10);
      if (x < -30 || y < -30 || x > width + 30 || y > height + 30) continue;
      const r = Math.round(10 * (mark.radius * (mark.number ? Math.max(shrink, 0.9) : shrink) || Math.max(mark.share * heaviest, mark.share ? 2 * shrink : 1))) / 10;
      paths.set(mark.layer, paths.get(mark.layer) + outline(mark.layer.style, x, y, r));
      if (mark.name) view.shown.push(Object.assign(mark, { x, y, r }));
    }
    ground.setAttribute("transform", `translate(${onScreen([0, 0])})scale(${scale})`);
    overlay.replaceChildren(svg("g", {},
      [...paths].map(([layer, d]) => d && painted(layer.style, d)),
      view.shown.map(({ number, x, y }) => number && svg("text", { class: "number", x, y: y + 4 }, number)),
      labels(view.shown.filter((mark) => mark.layer.labels !== "never"), view.size, view.shown.length > width / 3),
      scene.grid && coordinates(scene, onScreen, scale, view.size),
      scene.scale && scaleBar(scene.scale, scale, height),
    ), svg("g", { class: "chosen" }));
    frame.classList.toggle("zoomed", view.zoom > 1);
    choose(view.chosen);
  }

  // Names a mark, and joins it to its site or its points.
  function choose(mark) {
    view.chosen = mark;
    tip.replaceChildren();
    overlay.lastChild.replaceChildren();
    if (!mark) return;
    const [x, y] = onScreen(mark.spot);
    const joined = scene.marks.filter((other) => other !== mark && (other.sites.includes(mark.site) || mark.sites?.includes(other.site)));
    const d = joined.map((other) => `M${x} ${y}L${onScreen(other.spot)}`).join("");
    fill(overlay.lastChild, {}, [
      svg("path", { d, stroke: INK, opacity: 0.45 }),
      svg("circle", { cx: x, cy: y, r: (mark.r ?? mark.radius) + 4, fill: "none", stroke: INK, "stroke-width": 2 }),
    ]);
    fill(tip, {}, [html("b", {}, mark.name), tipLines(plan, scene, mark).map((line) => line && html("span", {}, line))]);
    const inside = (at, room) => `${Math.max(4, Math.min(at, room - 4))}px`;
    tip.style.left = inside(x - tip.offsetWidth / 2, view.size[0] - tip.offsetWidth);
    tip.style.top = inside(y > tip.offsetHeight + 26 ? y - tip.offsetHeight - 20 : y + 20, view.size[1] - tip.offsetHeight);
  }

  // The nearest mark, though a site wins over the demand that it stands on.
  function markAt([x, y], slack) {
    let [best, least] = [null, Infinity];
    for (const mark of view.shown) {
      const away = Math.hypot(mark.x - x, mark.y - y);
      const rank = away - (mark.radius && away <= mark.r ? 1000 + mark.r : 0);
      if (away <= mark.r + (scene.grid ? 0 : slack) && rank <= least) [best, least] = [mark, rank];
    }
    return best ?? (scene.grid && cellAt(scene, inScene([x, y])));
  }

  // Zooms by `factor` about the pixel `fixed`, and shifts the picture by `shift` pixels.
  function move(factor, fixed = view.size.map((side) => side / 2), shift = [0, 0]) {
    const held = inScene(fixed);
    view.zoom = Math.max(1, Math.min(view.zoom * factor, MOST_ZOOM));
    const slid = inScene(fixed.map((at, axis) => at + shift[axis]));
    view.centre = view.centre.map((at, axis) => Math.max(0, Math.min(at + held[axis] - slid[axis], scene.size[axis])));
    draw();
  }

  function goTo(centre, zoom) {
    Object.assign(view, { centre, zoom });
    draw();
  }

  // The picture is no higher than its scene needs.
  function lay(width, mostHeight) {
    // Few points get large marks, which need room at the edges.
    const padding = !scene.grid && scene.marks.length < 200 ? Math.max(26, width / 22) : scene.grid ? 24 : 20;
    const fit = (room, axis) => (room - 2 * padding) / (scene.size[axis] || 1);
    view.fit = Math.max(1e-6, Math.min(fit(width, 0), fit(mostHeight, 1), scene.grid ? LARGEST_CELL : Infinity));
    view.size = [width, Math.min(mostHeight, Math.max(scene.size[1] * view.fit + 2 * padding, scene.grid ? 140 : 300))];
    picture.setAttribute("viewBox", `0 0 ${view.size.join(" ")}`);
    draw();
  }

  const reset = () => goTo(scene.size.map((side) => side / 2), 1);
  return { node, frame, picture, view, lay, move, goTo, reset, choose, markAt, inScene };
}

// A viewer that answers to the mouse, to fingers and to keys.
function liveViewer(plan, scene) {
  const shown = viewer(plan, scene);
  const { frame, picture, view, move, choose } = shown;
  const fingers = new Map();
  const pixel = ({ clientX, clientY }, box = picture.getBoundingClientRect()) => [clientX - box.left, clientY - box.top];
  let travelled = 0;
  const offer = (mark, spot, byKey) => hooks.pick?.({ plan, scene, mark, spot, scale: view.fit * view.zoom, byKey });
  hooks.opened?.(shown);
  fill(picture, {
    onpointerdown(event) {
      fingers.set(event.pointerId, pixel(event));
      picture.setPointerCapture(event.pointerId);
      travelled = 0;
    },
    onpointermove(event) {
      const [from, to] = [fingers.get(event.pointerId), pixel(event)];
      if (!from) return choose(shown.markAt(to, 5));
      const other = [...fingers.values()].find((finger) => finger !== from);
      const apart = (finger) => Math.hypot(finger[0] - other[0], finger[1] - other[1]) || 1;
      fingers.set(event.pointerId, to);
      travelled += Math.hypot(to[0] - from[0], to[1] - from[1]);
      if (other) move(apart(to) / apart(from), other);
      else move(1, from, [to[0] - from[0], to[1] - from[1]]);
    },
    onpointerup(event) {
      fingers.delete(event.pointerId);
      if (travelled >= 8) return;
      choose(shown.markAt(pixel(event), 14));
      offer(view.chosen, shown.inScene(pixel(event)));
    },
    onpointercancel: (event) => fingers.delete(event.pointerId),
    onpointerleave: (event) => event.pointerType === "mouse" && choose(null),
    ondblclick: (event) => move(2, pixel(event)),
    onwheel(event) {
      // By itself the wheel scrolls the page. A pinch on a touchpad comes with Ctrl.
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      move(1.25 ** -Math.sign(event.deltaY), pixel(event));
    },
  }, []);

  const weighty = (a, b) => (b.radius ?? b.share) - (a.radius ?? a.share) || a.number - b.number;
  const isDemand = (mark) => !mark.radius && mark.layer.style.meaning !== "left out";
  const tour = scene.marks.filter((mark) => mark.name).sort((a, b) => isDemand(a) - isDemand(b) || weighty(a, b));
  function visit(mark, zoom) {
    view.chosen = mark;
    shown.goTo(zoom > 1 ? mark.spot : view.centre, zoom);
  }
  const step = (by) => tour.length && visit(tour.at((Math.max(tour.indexOf(view.chosen), by > 0 ? -1 : 0) + by) % tour.length), view.zoom);
  const pan = (...shift) => () => move(1, undefined, shift);
  const keys = {
    ArrowLeft: pan(60, 0), ArrowRight: pan(-60, 0), ArrowUp: pan(0, 60), ArrowDown: pan(0, -60),
    "+": () => move(1.6), "=": () => move(1.6), "-": () => move(1 / 1.6), 0: shown.reset,
    n: () => step(1), p: () => step(-1), Escape: () => choose(null),
    Enter: hooks.pick && (() => offer(view.chosen, view.chosen?.spot ?? view.centre, true)),
  };
  const button = (text, title, key) => html("button", { type: "button", title, "aria-label": title, onclick: keys[key] }, text);
  const help = "Drag or use the arrow keys to move, scroll with Ctrl or press + and − to zoom, and press N or P to step through the marks." +
    (hooks.pick ? " Click, or press Enter, to pick a mark or a spot; with no mark, Enter picks the middle of the map." : "");
  fill(frame, {
    tabindex: 0, role: "application", "aria-label": `Map. ${help}`,
    onkeydown(event) {
      const action = keys[event.key] ?? keys[event.key.toLowerCase()];
      if (!action || (event.key === "Enter" && event.target !== frame) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      action();
    },
  }, [html("div", { class: "zoom" }, button("+", "Zoom in", "+"), button("−", "Zoom out", "-"), button("⌂", "Show all", 0))]);
  shown.node.lastChild.append(html("p", { class: "quiet help" }, help));

  // Paper gets the whole picture, and the screen then gets back what it had.
  let onScreen;
  function lay(onPaper) {
    if (onPaper) onScreen ??= { centre: view.centre, zoom: view.zoom };
    Object.assign(view, onPaper ? { centre: scene.size.map((side) => side / 2), zoom: 1 } : onScreen);
    if (onPaper) return shown.lay(...PAPER);
    onScreen = null;
    shown.lay(frame.clientWidth, Math.max(360, Math.min(innerHeight * 0.8, 900)));
  }

  return {
    node: shown.node,
    view,
    lay,
    // Returns what shows the first mark that passes `test`, if there is one.
    finder(test) {
      const mark = tour.find(test);
      return mark && (() => {
        visit(mark, Math.max(view.zoom, tour.length > 200 ? 4 : 1));
        frame.scrollIntoView({ block: "center" });
        frame.focus({ preventScroll: true });
      });
    },
  };
}


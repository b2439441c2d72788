// The live page's controls. The server keeps the state, and each of its answers replaces the page's one row.

const POLL_MILLISECONDS = 150;
const live = { controls: null, isBusy: false, viewer: null };
const complaint = html("p", { id: "complaint", class: "remark error", role: "alert" });
const progressLine = html("span", { id: "progress", role: "status" });
const [undo, redo] = ["undo", "redo"].map((action) => button(capitalised(action), () => act(action)));
const solveButton = html("button", { type: "button", class: "primary", onclick: () => act("solve") }, "Best plan from here");
const stopButton = html("button", { type: "button", hidden: true, onclick: () => ask("stop", null).catch(complain) }, "Stop");
const keepButton = button("", () => act({ keep: !live.controls.sentences }));
const scenarioBox = html("span");
const fields = ["place", "radius", "budget"].map((name) =>
  html("input", { type: "number", name, min: 0, step: name === "place" ? 1 : "any", onchange: ({ target }) => target.value !== "" && target.reportValidity() && act({ [name]: Number(target.value) }) }));

function complain(error) {
  complaint.replaceChildren();
  fill(complaint, {}, [error && message(capitalised(error instanceof TypeError ? "`emplace serve` no longer answers" : error.message) + ".")]);
}

async function ask(name, body) {
  const reply = await fetch(name, body === undefined ? {} : { method: "POST", body: JSON.stringify(body) });
  if (!reply.ok) throw new Error(await reply.text());
  return name.includes(".") ? reply.blob() : reply.json();
}

// Shows how far the running action has got, and says whether there is one.
async function poll() {
  const progress = await ask("progress");
  if (!progress || !live.isBusy) return false;
  const { value, bound, routing } = progress;
  const parts = [routing && `finding trips, ${routing[0]} of ${routing[1]}`, value != null && `best so far ${figure(value, 7)}`, bound != null && `bound ${figure(bound, 7)}`];
  progressLine.textContent = `Working${parts.some(Boolean) ? ": " : "…"}${parts.filter(Boolean).join(", ")}`;
  stopButton.hidden = false;
  return true;
}

// Waits for a view and shows it. Says whether there was one.
async function follow(work) {
  if (live.isBusy) return complain(new Error("a solve is running; wait for it, or stop it"));
  const timer = setInterval(() => poll().catch(() => {}), POLL_MILLISECONDS);
  live.isBusy = true;
  byId("view").ariaBusy = true;
  complain(null);
  try {
    await showView(await work());
    return true;
  } catch (error) {
    complain(error);
    if (live.controls) showControls();
  } finally {
    clearInterval(timer);
    if (document.activeElement === stopButton) solveButton.focus();
    [live.isBusy, stopButton.hidden, progressLine.textContent, byId("view").ariaBusy] = [false, true, "", false];
  }
}

const act = (action) => follow(() => ask("action", action));

function showControls() {
  const { problem, sentences, plan, scenario } = live.controls;
  fields.forEach((field) => (field.value = problem[field.name] ?? ""));
  fields[1].parentNode.hidden = !problem.takes_radius;
  [keepButton.textContent, keepButton.disabled] = [sentences ? "End the comparison" : "Keep to compare", !plan && !sentences];
  if (problem.scenarios && !scenarioBox.firstChild) {
    scenarioBox.append(html("label", {}, "Scenario ", chooser("Scenario", [...problem.scenarios.entries()], (at) => act({ show: Number(at) }), scenario)));
  }
  scenarioBox.querySelectorAll("select").forEach((select) => (select.value = scenario));
  showPicked();
}

async function showView({ history, controls, rows, plans }) {
  if (controls.problem.site_count !== picked.candidates.size) {
    picked.candidates = new Map((await ask("sites")).map(([id, name, position]) => [id, { id, name, position }]));
  }
  [live.controls, batchRows[0], bundled] = [controls, rows[1][0], plans];
  for (const [one, action] of [[undo, "undo"], [redo, "redo"]]) {
    [one.disabled, one.title] = [!history[action], history[action] ? `${capitalised(action)} ${history[action]}` : ""];
  }
  showControls();
  const scroll = scrollY;
  showPlan(await planAt(0));
  scrollTo(0, scroll);
}

// The map stays where it was, though each view draws it anew.
hooks.opened = (shown) => {
  if (live.viewer) Object.assign(shown.view, { centre: live.viewer.view.centre, zoom: live.viewer.view.zoom });
  live.viewer = shown;
};

hooks.chosePeriod = (period) => (hooks.period = period);

hooks.remarks = () => {
  const { sentences, verdict, problem } = live.controls ?? {};
  const names = (title, ids) => ids?.length > 0 && ` ${title}: ${ids.slice(0, 12).map(nameOfSite).join(", ")}${ids.length > 12 ? ` and ${ids.length - 12} more` : ""}.`;
  const rules = [names("Required", problem?.required), names("Forbidden", problem?.forbidden)];
  return [
    verdict && remark(`${verdict[0] === "infeasible" ? "No plan meets all the conditions" : "The search ended without a proof"}: ${verdict[1]}`, verdict[0]),
    rules.some(Boolean) && html("p", { id: "rules", class: "quiet" }, rules),
    sentences && html("div", { id: "sides" }, ["The plan that was kept", "This plan"].map((title, at) => html("div", { class: "panel" }, html("h4", {}, title), message(`${sentences[at]}.`)))),
  ];
};

async function download(name) {
  complain(null);
  const href = URL.createObjectURL(await ask(name));
  html("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

const candidateLine = ({ id, name }) => html("button", { type: "button", class: "link", onclick: () => pickAndFocus(id) }, name === id ? name : `${name} (${id})`);
byId("view").before(
  html("div", { id: "settings-bar", class: "controls" },
    fields.map((field) => html("label", {}, `${field.name === "place" ? "Sites to place" : capitalised(field.name)} `, field)), scenarioBox, keepButton,
    button("Download the problem", () => download("problem.yaml").catch(complain)), button("Download the page", () => download("report.html").catch(complain)),
    html("div", { id: "candidates" }, searchBox("Pick a site by name", () => [...picked.candidates.values()], candidateLine))),
  html("div", { id: "live" }, html("div", { class: "controls" }, solveButton, stopButton, undo, redo, progressLine), pickBar, complaint));

// A solve may be running, from the start or from before a reload.
follow(async () => {
  while (await poll()) await new Promise((resume) => setTimeout(resume, POLL_MILLISECONDS));
  return ask("view");
});

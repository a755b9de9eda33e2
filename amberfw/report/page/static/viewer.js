// The dialog that shows a trial, or two side by side. The address says what is open:
// #run=KEY&run=KEY&scenario=ID&trial=0&trial=2&part=diff

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);
const runs = new Map(catalogue.runs.map((run) => [run.key, run]));
const dialog = document.getElementById("viewer");
const panes = document.getElementById("viewer-panes");
let view = null; // { scenario, part, sides: [{ run, trial }] }

function viewFrom(hash) {
  const query = new URLSearchParams(hash.slice(1));
  const scenario = query.get("scenario");
  const sides = query
    .getAll("run")
    .map((key, side) => ({ run: runs.get(key), trial: query.getAll("trial")[side] }))
    .filter(({ run }) => run?.scenarios.includes(scenario))
    .slice(0, 2);
  const part = Object.hasOwn(PARTS, query.get("part")) ? query.get("part") : "trajectory";
  return sides.length ? { scenario, part, sides } : null;
}

function hashOf({ scenario, part, sides }) {
  const named = sides.flatMap(({ run, trial }) => [["run", run.key], ["trial", trial ?? ""]]);
  return `#${new URLSearchParams([["scenario", scenario], ...named, ["part", part]])}`;
}

async function unpack(run, scenario) {
  const parcel = document.getElementById(`parcel-${run.key}-${run.scenarios.indexOf(scenario)}`);
  const bytes = Uint8Array.from(atob(parcel.textContent), (c) => c.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Response(stream).json();
}

// `side` gets another run, or goes if there is none.
function runChooser(label, side, empty) {
  const select = make("select");
  select.id = `${empty ? "beside" : "run"}-${side}`;
  if (empty) select.add(new Option(empty, ""));
  const having = catalogue.runs.filter((run) => run.scenarios.includes(view.scenario));
  for (const run of having) {
    const twin = having.some((other) => other !== run && other.label === run.label);
    select.add(new Option(printable(twin ? `${run.label} (${run.name})` : run.label), run.key));
  }
  select.value = view.sides[side]?.run.key ?? "";
  select.onchange = () => {
    const chosen = select.value ? [{ run: runs.get(select.value), trial: view.sides[0].trial }] : [];
    show({ ...view, sides: view.sides.toSpliced(side, 1, ...chosen) });
  };
  return make("label", "", label, select);
}

function trialChooser(trials, shown, side) {
  const buttons = trials.map(({ record }) => {
    const result = resultOf(record);
    const mark = { passed: "✓", failed: "✗", invalid: "–" }[result];
    const button = make("button", result, `${record.trial} ${mark}`);
    button.id = `trial-${side}-${record.trial}`;
    button.ariaLabel = `Trial ${record.trial}, ${result}`;
    button.ariaPressed = record === shown.record;
    const chosen = { run: view.sides[side].run, trial: String(record.trial) };
    button.onclick = () => show({ ...view, sides: view.sides.with(side, chosen) });
    return button;
  });
  return trials.length > 1 && make("div", "choices", make("span", "quiet", "Trial"), buttons);
}

function drawPane(trials, side) {
  const { scenario, part, sides } = view;
  const { run, trial } = sides[side];
  // Unasked, the first failure: it is what one comes to look at.
  const shown =
    trials.find(({ record }) => String(record.trial) === trial) ??
    trials.find(({ record }) => resultOf(record) === "failed") ??
    trials[0];
  sides[side].trial = String(shown.record.trial);
  const digest = (each) => each.digests[each.scenarios.indexOf(scenario)];
  const pane = make(
    "div",
    "pane",
    make(
      "div",
      "choices",
      side === 0 && runChooser("Run", 0),
      side === sides.length - 1 && runChooser("Side by side with", 1, "no other run"),
    ),
    trialChooser(trials, shown, side),
    digest(run) !== digest(sides[0].run) && notice("The scenario differs between these two runs."),
    drawTrial(shown, part, run, scenario, catalogue.causes),
  );
  return Object.assign(pane, { id: `pane-${side}`, tabIndex: 0, role: "region", ariaLabel: run.label });
}

function remember(hash) {
  try {
    history.replaceState(null, "", location.href.split("#")[0] + hash);
  } catch {
    // A sandboxed frame, such as MLflow's, has no address to keep.
  }
}

async function show(wanted) {
  view = wanted;
  if (!wanted) return dialog.close();
  const loading = Promise.all(wanted.sides.map(({ run }) => unpack(run, wanted.scenario)));
  const loaded = await loading.catch((error) => error);
  if (view !== wanted) return; // another click overtook this one
  const focused = dialog.open && document.activeElement.id;
  panes.replaceChildren(
    ...(Array.isArray(loaded)
      ? loaded.map(drawPane)
      : [make("div", "pane", notice(`This trial cannot be unpacked. Is the page whole? ${loaded}`))]),
  );
  document.getElementById("viewer-title").textContent = wanted.scenario;
  dialog.classList.toggle("two", wanted.sides.length > 1);
  for (const tab of dialog.querySelectorAll("[data-part]")) {
    tab.ariaPressed = tab.dataset.part === wanted.part;
  }
  remember(hashOf(wanted));
  if (!dialog.open) dialog.showModal();
  (document.getElementById(focused) ?? dialog.querySelector("[aria-pressed=true]")).focus();
}

for (const tab of dialog.querySelectorAll("[data-part]")) {
  tab.onclick = () => show({ ...view, part: tab.dataset.part });
}
document.getElementById("viewer-close").onclick = () => dialog.close();
dialog.onclick = ({ target }) => target === dialog && dialog.close();
dialog.onclose = () => !dialog.open && viewFrom(location.hash) && remember("");
document.addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const wanted = viewFrom(link.getAttribute("href"));
  if (wanted) {
    event.preventDefault();
    show(wanted);
  }
});
addEventListener("hashchange", () => show(viewFrom(location.hash)));
show(viewFrom(location.hash));

// Finds the views that the address names, on the server or in the report, and shows them.

const refreshEvery = 1500;
const main = document.querySelector("main"), note = document.getElementById("note"), search = document.getElementById("search");

async function fetchView(view, to) {
  const response = await fetch(`api/${view}?${query(to)}`);
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

function reportView(view, to) {
  const here = (other) => ["cluster", "namespace", "workload"].every((part) => (other[part] ?? "") === (to[part] ?? ""));
  if (view === "workload") return report.workloads.find(here);
  if (view === "entity") return report.entities.find((e) => here(e) && e.entity === to.entity && (!to.node || e.node === to.node));
  if (!to.search) return report.overview;
  const text = to.search.trim().toLowerCase();
  const matches = (e) => e.state === text || [e.workload, e.entity, e.namespace, e.cluster, e.node].some((name) => name?.toLowerCase().includes(text));
  const workloads = report.workloads.map((w) => ({ ...w, worst: w.entities.find(matches) })).filter((w) => w.worst);
  return { ...report.overview, workloads, matches: workloads.length, alarms: report.overview.alarms.filter(matches) };
}

const load = report ? reportView : fetchView;
const address = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

// prepare loads what an address shows, and returns a function that builds it.
async function prepare(to) {
  if (!to.workload) {
    const overview = await load("overview", to);
    return () => (chartCards([]), fleetView(overview, to.search));
  }
  const workload = await load("workload", to);
  if (!workload) return () => [empty("No such workload", "It is not reporting now. ", el("a", link({}), "See all workloads"))];
  const entity = await load("entity", to.entity ? to : workload.worst);
  return () => workloadView(workload, entity, to);
}

let latest = 0;

async function show() {
  const turn = ++latest, to = address();
  if (document.activeElement !== search) search.value = to.search ?? "";
  const build = await prepare(to).catch(() => null);
  if (turn !== latest) return;
  document.body.classList.toggle("offline", !build);
  if (!report) note.textContent = build ? "Live" : "Foreshock is not answering. Trying again.";
  if (!build) return;

  const focused = main.contains(document.activeElement) && document.activeElement.getAttribute("href");
  const scrolled = main.querySelector(".members")?.scrollTop;
  main.replaceChildren(...shown(build()));
  main.querySelector(".members")?.scrollTo(0, scrolled ?? 0);
  if (focused) [...main.querySelectorAll("a")].find((a) => a.getAttribute("href") === focused)?.focus({ preventScroll: true });
  document.title = shown([to.entity ?? to.workload, "Foreshock"]).join(" · ");
}

// A refresh waits while it would take away a click or a selection.
let pressing = false;
addEventListener("pointerdown", () => (pressing = true));
for (const event of ["pointerup", "pointercancel", "contextmenu"]) addEventListener(event, () => (pressing = false));

addEventListener("hashchange", async () => {
  search.blur();
  await show();
  scrollTo(0, 0);
});
search.addEventListener("input", () => {
  history.replaceState(null, "", link({ search: search.value }).href);
  show();
});
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => cards.forEach((card) => card.redraw()));

if (report) note.textContent = `${report.title} · ${dated(report.overview.from)} · ${duration(report.overview.to - report.overview.from)}`;
document.body.classList.toggle("live", !report);
await show();
while (!report) {
  await new Promise((resolve) => setTimeout(resolve, refreshEvery));
  if (!document.hidden && !pressing && getSelection().isCollapsed) await show();
}

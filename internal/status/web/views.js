// The two views: the fleet, and one workload with one of its entities.

const runbook = "https://github.com/foreshock/foreshock/blob/main/docs/runbook.md#";

function query({ cluster, namespace, workload, entity, node, search }) {
  return new URLSearchParams(Object.entries({ cluster, namespace, workload, entity, node, search }).filter(([, value]) => value)).toString();
}
const link = (to) => ({ href: "#" + query(to) });

const isWarning = (level) => level === "urgent" || level === "warning";

function badge({ level, warning, state, overutilized }) {
  const text = {
    anomalous: () => overutilized && `${sentence(overutilized)} overutilised`,
    urgent: () => `Urgent · ${sentence(warning.cause)}`,
    warning: () => sentence(warning.cause),
    warned: () => (report ? sentence(warning.cause) : `${sentence(warning.cause)}, earlier`),
    unscored: () => sentence(state),
    learning: () => sentence(state),
  }[level]?.() ?? sentence(level);
  return el(`span.badge.${level}`, text);
}

const runsOut = (resource) => `${words(resource)} ${resource.endsWith("s") ? "run" : "runs"} out`;
const timeLeft = ({ left, resource }) => left != null && `${runsOut(resource)} ${left > 0 ? "in " + duration(left) : "now"}`;
const place = (...names) => shown(names).join(" / ");
const empty = (title, ...text) => el(".card.empty", el("h2", title), el("p.muted", ...text));

function period({ level, warning: { from, to } }) {
  return isWarning(level) && !report ? `since ${moment(from)}` : `${moment(from)}, for ${duration(Math.max(1, to - from))}`;
}

function headline({ levels, alarms }, search) {
  const { urgent = 0, warned = 0, anomalous = 0, healthy = 0, ended = 0, learning = 0, unscored = 0 } = levels;
  const warning = urgent + (levels.warning ?? 0);
  const who = (n) => (n === 1 && !search ? alarms[0].entity : count(n, "entity", "entities"));
  if (report && warning + warned) return `Foreshock would have warned about ${who(warning + warned)}`;
  if (report && healthy + anomalous + ended) return "Foreshock would have given no warning";
  if (warning) return `${who(warning)} ${warning === 1 ? "is" : "are"} heading for failure`;
  if (healthy + anomalous) return "No warnings";
  if (learning) return report ? "Too little data to learn from" : "Learning what is normal";
  return unscored ? "Nothing can be scored" : "Nothing is reporting";
}

function fleetView(overview, search) {
  const { levels, alarms, workloads, matches, unscored, clusters } = overview;
  const where = (row) => place(clusters > 1 && row.cluster, row.namespace); // one cluster goes without saying
  if (!Object.keys(levels).length) {
    return [empty("Waiting for metrics", prose("No JVM or container is reporting. Start a JVM on this machine, or send OTLP here. `foreshock demo` shows what to expect."))];
  }
  const order = ["urgent", "warning", "anomalous", "warned", "unscored", "learning", "healthy", "ended"].filter((level) => levels[level]);
  const names = { urgent: report ? "urgent at the end" : "urgent", warning: report ? "warning at the end" : "warning", warned: "warned earlier" };
  const list = matches ? workloadTable(workloads, matches, where) : empty("Nothing matches", `No workload, entity, namespace, cluster or node has “${search}” in its name.`);
  const why = Object.keys(unscored).length && unscoredTable(unscored);
  return [
    el("section.summary",
      el("h1.name", headline(overview, search)),
      el(".meter", order.map((level) => {
        const part = el(`i.${level}`);
        part.style.flexGrow = levels[level];
        return part;
      })),
      el(".legend", order.map((level) => el("span", el(`i.${level}`), el("b", levels[level].toLocaleString("en")), names[level] ?? level)))),
    alarms.length && el(".alarms", alarms.map((row) => alarmCard(row, where))),
    // Under a long list, nobody would see why some are not scored.
    matches > 10 ? [why, list] : [list, why],
  ];
}

function alarmCard(row, where) {
  const level = isWarning(row.level) ? row.level : "warned";
  return el(`a.card.alarm.${level}`, link(row),
    el(".heading", badge({ ...row, level }), el("span.when", period(row))),
    el("h3.name", row.entity),
    el(".muted.name", place(where(row), row.workload)),
    el(".foot", row.left != null ? el("strong", timeLeft(row)) : el("span", row.state ? causes[row.warning.cause]?.meaning : "It no longer reports."), spark(row)));
}

function replicas({ current, recommended, reason }) {
  if (recommended == null) return el("span.muted", reason ? words(reason) : "");
  const change = current != null && current !== recommended;
  return el("span", { title: `recommended: ${recommended} (${words(reason ?? "")})` },
    change && el("span.muted", `${current} → `), el(recommended > current && change ? "b.short" : "b", `${recommended}`));
}

function progress(ratio) {
  return el("span.progress", el("progress", { value: ratio, "aria-label": "Learning progress" }), `${Math.floor(100 * ratio)}%`);
}

function workloadTable(workloads, matches, where) {
  return el("section.card.table",
    el(".row.head", el("span", "Workload"), el("span", "Status"), el("span.optional", "Riskiest entity"), el("span.trend", "Score"), el("span.optional.right", "Replicas")),
    workloads.map(({ worst, ...row }) => el("a.row", link(worst),
      el("span", el("b.name", row.workload), el("small.name", shown([where(row), count(row.count, "entity", "entities")]).join(" · "))),
      el("span", badge(worst)),
      el("span.optional", el("span.name", worst.entity), el("small", timeLeft(worst))),
      el("span.trend", worst.state === "learning" && row.progress != null ? progress(row.progress) : [spark(worst), el("b", score(worst.score))]),
      el("span.optional.right", replicas(row)))),
    matches > workloads.length && el("p.more", `The ${workloads.length} riskiest of ${count(matches, "workload")}.`, !report && " Search to find the others."));
}

function unscoredTable(unscored) {
  return el("section.card.table",
    el(".row.why.head", el("span", "Not scored"), el("span", "Why")),
    Object.entries(unscored).sort((a, b) => b[1] - a[1]).map(([state, n]) => el("a.row.why", link({ search: state }),
      el("span", el("b.name", sentence(state)), el("small", count(n, "entity", "entities"))),
      el("span", explain(stateEntry(state))))));
}

const explain = ({ meaning, next }) => prose(shown([meaning, next]).join(" "));

function workloadView(workload, entity, wanted) {
  const charts = [...(entity ? entityCharts(entity) : []), ...replicaCharts(workload, entity)];
  const chosen = query(entity ?? wanted);
  return [
    el("section.summary",
      el("nav.muted", el("a", link({}), "All workloads"), shown([workload.cluster, workload.namespace]).map((name) => ` / ${name}`)),
      el("h1.name", workload.workload),
      el(".legend",
        el("span", count(workload.count, "entity", "entities")),
        workload.recommended != null && el("span", "replicas", replicas(workload)),
        workload.reason && el("span", `${workload.recommended == null ? "no replica advice" : "reason"}: ${words(workload.reason)}`),
        workload.progress != null && workload.progress < 1 && el("span", "learning", progress(workload.progress)))),
    el(".split",
      el("nav.card.members", { "aria-label": "Entities" },
        workload.entities.map((row) => el("a", { ...link(row), "aria-current": query(row) === chosen ? "page" : null },
          el(`i.${row.level}`, { title: row.level }), el("span.name", { title: row.entity }, row.entity), el("span.muted", score(row.score)))),
        workload.count > workload.entities.length && el("p.more", `The ${workload.entities.length} riskiest. Search to find the others.`)),
      el(".detail",
        entity ? verdictCard(entity) : empty("No plots of this entity", report ? "A report plots only the riskiest entities. The CSV has them all." : "It no longer reports."),
        chartCards(charts, chosen),
        entity?.warnings?.length > 1 && warningTable(entity.warnings))),
  ];
}

function verdictCard(entity) {
  const { level, warning, state } = entity;
  const cause = warning && level !== "anomalous" && (causes[warning.cause] ?? { meaning: "" });
  const calm = {
    healthy: "It behaves as its workload's model expects.",
    anomalous: entity.overutilized ? "The node has little room left. Move pods off it, or add nodes." : "It is unusual, but nothing that lasts and is heading for failure. There is nothing to do yet.",
    ended: "It no longer reports.",
  };
  const fact = (name, value) => value && el("div", el("dt", name), el("dd", value));
  return el(`section.card.wide.verdict.${level}`,
    el(".heading", el("h2.name", entity.entity), badge(entity), el("span.when", shown([words(entity.kind ?? ""), entity.node]).join(" on "))),
    el("p", cause ? shown([cause.meaning, !state && calm.ended]).join(" ") : calm[level] ?? explain(stateEntry(state))),
    level === "urgent" && el("p", el("b", "Users are hurt now, or will be within about an hour.")),
    entity.unforecast === "no_heap_evidence" && el("p.muted", "Its old generation has not been collected yet, so its heap cannot be forecast."),
    (cause || entity.left != null) && el("dl",
      fact(`${sentence(runsOut(entity.resource ?? ""))} in`, entity.left != null && duration(entity.left)),
      level === "warned" ? fact("Highest score", entity.spark && score(Math.max(...entity.spark))) : fact("Score", entity.score != null && score(entity.score)),
      fact("Warning began", cause && moment(warning.from)),
      fact(isWarning(level) ? "Has lasted" : "Lasted", cause && duration(Math.max(1, warning.to - warning.from)))),
    cause?.next && el("p.next", el("b", "Next "), prose(cause.next), " ", el("a", { href: runbook + warning.cause, rel: "noreferrer" }, "Runbook")));
}

function warningTable(warnings) {
  return el("section.card.wide.table",
    el(".row.why.head", el("span", "Warning"), el("span", "When")),
    warnings.toReversed().map((warning) => el(".row.why", el("b", sentence(warning.cause)), el("span", period({ warning })))));
}

// The charts. A chart is {key, title, note, times, lines, format, ...}, and its
// card is kept from one refresh to the next, with the cursor and the zoom.

const color = (name) => getComputedStyle(document.documentElement).getPropertyValue("--" + name);
const palette = ["blue", "teal", "violet", "amber"];
const durationTicks = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21600, 43200, 86400, 172800, 604800, 2592000, 31536000];
const byteTicks = Array.from({ length: 50 }, (_, power) => 2 ** power);

const linesOf = (plot, metric) => (plot.lines ?? []).filter((line) => line.metric === "foreshock." + metric);
const peak = (line) => Math.max(...line.values);

function entityCharts({ plot, warnings, kind }) {
  const charts = [];
  const [combined] = linesOf(plot, "anomaly.score");
  if (combined) {
    const detectors = linesOf(plot, "detector.score").map((line, i) => ({ ...line, name: words(line.label), color: palette[i + 1], faint: true }));
    charts.push({
      title: "Anomaly score", note: "above 1 is anomalous", wide: true, format: score, threshold: 1,
      lines: [{ ...combined, name: "combined", color: "blue", fill: true }, ...detectors],
    });
  }
  const forecasts = linesOf(plot, "exhaustion").map((line, i) => ({ ...line, name: words(line.label), color: ["red", ...palette][i % 5] }));
  if (forecasts.length) charts.push({ title: "Time left", note: "if the climb goes on", format: duration, ticks: durationTicks, lines: forecasts });

  const raised = linesOf(plot, "feature.score").sort((a, b) => peak(b) - peak(a));
  for (const { label } of raised.filter((line, i) => i === 0 || peak(line) > 1).slice(0, 6)) {
    const [observed, expected] = ["observed", "expected"].map((which) => linesOf(plot, "feature." + which).find((line) => line.label === label));
    const { unit, meaning } = featureEntry(label, kind);
    if (observed && expected) charts.push({
      title: kind === "custom" ? label : sentence(label), meaning, note: "while it raises the score",
      format: unitFormats[unit] ?? plain, ticks: unit?.startsWith("bytes") ? byteTicks : undefined,
      lines: [{ ...observed, name: "observed", color: "blue" }, { ...expected, name: "expected", color: "muted", dashed: true }],
    });
  }
  const overutilized = linesOf(plot, "node.overutilized").map((line, i) => ({ ...line, name: words(line.label), color: palette[i % 4], stepped: true }));
  if (overutilized.length) charts.push({ title: "Overutilised", format: (x) => (x ? "yes" : "no"), ticks: [1], threshold: 1, lines: overutilized });
  return charts.map((chart) => ({ ...chart, times: plot.times, warnings })).map((chart) => (chart.wide ? chart : closeUp(chart)));
}

// closeUp narrows a chart to the stretch that has values, with a little on either side.
function closeUp(chart) {
  const filled = chart.times.filter((_, i) => chart.lines.some((line) => line.values[i] != null));
  const margin = Math.max(10, (filled.at(-1) - filled[0]) / 5);
  return between(chart, filled[0] - margin, filled.at(-1) + margin);
}

function between(chart, from, to) {
  const within = (values) => values.filter((_, i) => chart.times[i] >= from && chart.times[i] <= to);
  return { ...chart, times: within(chart.times), lines: chart.lines.map((line) => ({ ...line, values: within(line.values) })) };
}

// replicaCharts covers the same time as the entity's score above it, if there is one.
function replicaCharts({ plot }, entity) {
  const [recommended] = linesOf(plot, "replicas.recommended");
  if (!recommended) return [];
  const current = linesOf(plot, "replicas.current").map((line) => ({ ...line, name: "running", color: "muted", dashed: true, stepped: true }));
  return [{
    title: "Replicas", note: "of the whole workload", wide: true, low: true, times: plot.times, format: plain, ticks: [1, 2, 5, 10, 20, 50, 100, 200, 500, 1000],
    lines: [{ ...recommended, name: "recommended", color: "teal", stepped: true, fill: true }, ...current],
  }].map((chart) => (entity?.plot.times?.length > 1 ? between(chart, entity.plot.times[0], entity.plot.times.at(-1)) : chart));
}

let cards = new Map();

// chartCards returns a card for each chart, and discards the cards that are no longer wanted.
function chartCards(charts, owner) {
  const wanted = new Map();
  for (const chart of charts) {
    const key = JSON.stringify([owner, chart.title, chart.lines.map((line) => line.name)]);
    wanted.set(key, cards.get(key) ?? newCard(chart));
    wanted.get(key).show(chart);
  }
  for (const [key, card] of cards) if (!wanted.has(key)) card.destroy();
  cards = wanted;
  return [...cards.values()].map((card) => card.node);
}

function newCard(chart) {
  const canvas = el(".canvas", { role: "img", "aria-label": `${chart.title} over time` });
  const readings = chart.lines.map(() => el("b"));
  const when = el("span.when");
  const node = el("section.card.chart" + (chart.wide ? ".wide" : ""),
    el(".heading", el("h3", { title: chart.meaning }, chart.title), el("span.muted", chart.note), when),
    canvas,
    el(".legend", chart.lines.map((line, i) => el("span", el(`i.${line.color}`), line.name, readings[i]))));

  let zoomed = false;
  const read = ({ cursor: { idx }, data }) => {
    when.textContent = idx == null ? "" : moment(data[0][idx]);
    chart.lines.forEach((line, i) => {
      const value = idx == null ? line.now : data[i + 1][idx];
      readings[i].textContent = value == null ? "" : chart.format(value);
    });
  };
  const axis = { stroke: () => color("muted"), font: `11px ${color("font")}`, ticks: { show: false }, grid: { stroke: () => color("grid"), width: 1 } };
  const height = chart.low ? 130 : chart.wide ? 230 : 170;
  const plot = new uPlot({
    width: 300, height, legend: { show: false }, padding: [12, 16, 0, 0],
    cursor: { y: false, sync: { key: "time", filters: { pub: (type) => type === "mousemove" || type === "mouseleave" } } },
    scales: { y: { range: (_, low, high) => [Math.min(0, low), 1.15 * Math.max(high, chart.threshold ?? 0) || (low < 0 ? 0 : 1)] } },
    axes: [
      { ...axis, size: 28, space: 80, grid: { show: false }, values: (u, ticks, _, __, step) => ticks.map(timeLabel(u, step)) },
      { ...axis, size: chart.wide ? 46 : 76, space: chart.low ? 22 : 30, incrs: chart.ticks, values: (_, ticks) => ticks.map(chart.format === score ? plain : chart.format) },
    ],
    series: [{}, ...chart.lines.map(seriesOptions)],
    hooks: {
      drawAxes: [(u) => drawMarks(u, chart)],
      setCursor: [read],
      setScale: [(u) => (zoomed = u.scales.x.min > u.data[0][0] || u.scales.x.max < u.data[0].at(-1))],
    },
  }, [[], ...chart.lines.map(() => [])], canvas);
  const resizing = new ResizeObserver(() => canvas.clientWidth && plot.setSize({ width: canvas.clientWidth, height }));
  resizing.observe(canvas);

  return {
    node,
    show(latest) {
      chart = latest;
      if (!zoomed) plot.setData(withGaps(chart));
      read(plot);
    },
    redraw: () => plot.redraw(),
    destroy: () => (resizing.disconnect(), plot.destroy()),
  };
}

function timeLabel({ scales: { x } }, step) {
  if (step >= 86400) return day;
  if (x.max - x.min > 86400) return (at) => (minute(at) === "00:00" ? day(at) : minute(at));
  return step >= 60 ? minute : second;
}

function seriesOptions(line) {
  return {
    stroke: () => color(line.color) + (line.faint ? "a0" : ""),
    fill: line.fill ? () => color(line.color) + "18" : undefined,
    width: line.faint ? 1 : line.dashed ? 1.5 : 2,
    dash: line.dashed ? [5, 4] : undefined,
    paths: line.stepped ? uPlot.paths.stepped({ align: 1 }) : undefined,
    // A value with no neighbour makes no line, so it gets a dot.
    points: {
      show: false, size: 5, fill: () => color(line.color),
      filter: (u, s) => u.data[s].flatMap((value, i, all) => (value != null && all[i - 1] == null && all[i + 1] == null ? [i] : [])),
    },
  };
}

// withGaps returns uPlot's columns, with the lines broken where nothing was reported for long.
function withGaps({ times, lines }) {
  const steps = times.slice(1).map((at, i) => at - times[i]).sort((a, b) => a - b);
  const long = Math.max(30, 6 * steps[steps.length >> 1]);
  const broken = (values, filler) => values.flatMap((value, i) => (times[i] - times[i - 1] > long ? [filler(i), value] : [value]));
  return [broken(times, (i) => times[i] - 1), ...lines.map((line) => broken(line.values, () => null))];
}

// drawMarks shades the warnings and rules the threshold, behind the lines.
function drawMarks(u, chart) {
  const { ctx, bbox: { left, top, width, height } } = u;
  const px = uPlot.pxRatio;
  ctx.save();
  ctx.beginPath();
  ctx.rect(left, top, width, height);
  ctx.clip();
  Object.assign(ctx, { font: `600 ${11 * px}px ${color("font")}`, textAlign: "left", textBaseline: "top" });
  for (const { cause, from, to } of chart.warnings ?? []) {
    if (from > u.scales.x.max || to < u.scales.x.min) continue;
    const x = Math.min(u.valToPos(from, "x", true), left + width - 2 * px), wide = Math.max(u.valToPos(to, "x", true) - x, 2 * px);
    ctx.fillStyle = color("red") + "1c";
    ctx.fillRect(x, top, wide, height);
    ctx.fillStyle = color("red");
    ctx.fillRect(x, top, px, height);
    if (chart.wide && wide > ctx.measureText(sentence(cause)).width + 12 * px) ctx.fillText(sentence(cause), x + 6 * px, top + 5 * px);
  }
  if (chart.threshold) {
    const y = u.valToPos(chart.threshold, "y", true);
    Object.assign(ctx, { strokeStyle: color("red") + "b0", lineWidth: px });
    ctx.setLineDash([3 * px, 4 * px]);
    ctx.stroke(new Path2D(`M${left} ${y}h${width}`));
  }
  ctx.restore();
}

// spark is a score's past at a glance, with the threshold dotted.
function spark({ spark: values, level }) {
  if (!values) return el("span.spark");
  const top = Math.max(1.25, ...values), y = (value) => (26 - (24 * value) / top).toFixed(1);
  const path = values.map((value, i) => (value == null ? "" : `${values[i - 1] == null ? "M" : "L"}${((120 * i) / Math.max(1, values.length - 1)).toFixed(1)} ${y(value)}h0`));
  return el(`svg.spark.${level}`, { viewBox: "0 0 120 28", preserveAspectRatio: "none", "aria-hidden": true },
    el("path.rule", { d: `M0 ${y(1)}H120` }), el("path", { d: path.join("") }));
}

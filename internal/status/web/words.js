// How values are put into words, and words into the document.

const { causes, states, features, report } = JSON.parse(document.getElementById("data").textContent);

// el("a.card", {href}, ...children) makes an element. Strings always become text, never markup.
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const svg = ["svg", "path"].includes(tag);
  const node = svg ? document.createElementNS("http://www.w3.org/2000/svg", tag) : document.createElement(tag || "div");
  node.classList.add(...classes);
  if (children[0]?.constructor === Object) {
    for (const [name, value] of Object.entries(children.shift())) if (value != null) node.setAttribute(name, value);
  }
  node.append(...shown(children));
  return node;
}

// shown drops what a failed condition leaves in a list of children.
const shown = (children) => children.flat().filter(Boolean);

// prose sets what is in backquotes as code.
const prose = (text) => text.split("`").map((part, i) => (i % 2 ? el("code", part) : part));

const acronyms = { cpu: "CPU", gc: "GC", jvm: "JVM", lstm: "LSTM", rbm: "RBM", kmeans: "k-means" };
const words = (name) => name.split("_").map((word) => (Object.hasOwn(acronyms, word) ? acronyms[word] : word)).join(" ");
const sentence = (name) => words(name.replace(/^unreadable_/, "unreadable:_").replace(/^unknown$/, "unknown_cause")).replace(/^./, (letter) => letter.toUpperCase());
const count = (n, one, many = one + "s") => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
const stateEntry = (state) => states[state] ?? states[state.replace(/_.*/, "_")] ?? { meaning: "" };

const compact = new Intl.NumberFormat("en", { maximumSignificantDigits: 3, notation: "compact" });
const plain = (x) => compact.format(x);
const score = (x) => (x == null ? "–" : x < 100 ? x.toFixed(2) : plain(x));
const percent = (x) => `${plain(100 * x)}%`;

function bytes(x) {
  const power = Math.max(0, Math.min(4, Math.floor(Math.log2(Math.abs(x) || 1) / 10)));
  return `${+(x / 1024 ** power).toPrecision(3)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function duration(seconds) {
  const units = [[86400, "d"], [3600, "h"], [60, "min"], [1, "s"]];
  const i = units.findIndex(([size]) => seconds >= size || size === 1);
  const whole = `${Math.floor(seconds / units[i][0])} ${units[i][1]}`;
  const rest = i < 3 && seconds < 10 * units[i][0] && Math.floor((seconds % units[i][0]) / units[i + 1][0]);
  return rest ? `${whole} ${rest} ${units[i + 1][1]}` : whole;
}

const timeFormat = (options) => {
  const format = new Intl.DateTimeFormat(undefined, { hourCycle: "h23", ...options });
  return (seconds) => format.format(1000 * seconds);
};
const day = timeFormat({ month: "short", day: "numeric" });
const minute = timeFormat({ hour: "2-digit", minute: "2-digit" });
const second = timeFormat({ hour: "2-digit", minute: "2-digit", second: "2-digit" });
const dated = timeFormat({ year: "numeric", month: "short", day: "numeric", hour: "2-digit", minute: "2-digit", timeZoneName: "short" });
const moment = (at) => (report ? `${day(at)}, ${second(at)}` : second(at));

// The names of custom series say nothing about their meaning or their units.
const featureEntry = (name, kind) => (kind !== "custom" && features.find((feature) => feature.name === name)) || {};

const unitFormats = {
  bytes,
  "bytes per second": (x) => `${bytes(x)}/s`,
  cores: (x) => `${plain(x)} cores`,
  seconds: (x) => (Math.abs(x) < 1 ? `${plain(1000 * x)} ms` : `${plain(x)} s`),
  ratio: percent,
};

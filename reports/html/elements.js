// The data, and the pieces that every section is built from. Text only ever enters the page as
// text nodes, so nothing that a target says can become markup.
const data = JSON.parse(document.getElementById("data").textContent);

function filled(node, attributes, children) {
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const h = (tag, attributes, ...children) =>
  filled(document.createElement(tag), attributes, children);

const quiet = (...children) => h("p", {class: "quiet"}, children);

// What stands between two backticks is code.
const prose = (text) =>
  text?.split(/`([^`\n]*)`/).map((part, i) => (i % 2 === 1 ? h("code", {}, part) : part));

function refill(node, ...children) {
  node.replaceChildren();
  return filled(node, {}, children);
}

const numberFormat = new Intl.NumberFormat("en-US");
const commas = (count) => numberFormat.format(count);
const counted = (count, noun) => `${commas(count)} ${noun}${count === 1 ? "" : "s"}`;

const COUNTS = ["passed", "mismatched", "open", "known", "unchecked"];

const sumCounts = (lists) => Object.fromEntries(
  COUNTS.map((key, i) => [key, lists.reduce((sum, list) => sum + (list[i] ?? 0), 0)]));
const countTexts = (counts) => COUNTS.map((key) => commas(counts[key]));

// Every state has a sign as well as a colour.
const STATES = {
  "failed": ["✕", "failed"],
  "some-failed": ["!", "some failed, some not"],
  "known": ["K", "known deviation"],
  "proved": ["■", "proved, every input"],
  "exhaustive": ["●", "passed, every input"],
  "sampled": ["○", "passed, sampled"],
  "passed": ["✓", "passed"],
  "refused": ["r", "rightly refused"],
  "partial": ["◐", "checked in part"],
  "open": ["?", "only open cases"],
  "unsupported": ["–", "unsupported"],
  "absent": ["·", "not checked"],
  "none": ["", "no such cell"],
};

const mark = (state) =>
  h("span", {class: `mark is-${state}`, "aria-hidden": true}, STATES[state][0]);
const stateLabel = (state) => [mark(state), STATES[state][1]];
const legend = (states) =>
  h("ul", {class: "legend"}, states.map((state) => h("li", {}, stateLabel(state))));

// What the counts alone say; `passed` is the state to give if nothing speaks against it.
function stateOfCounts(counts, passed) {
  if (counts.mismatched > 0) return "failed";
  if (counts.known > 0) return "known";
  if (counts.passed === 0) return counts.open > 0 ? "open" : "absent";
  return counts.unchecked > 0 ? "partial" : passed;
}

// One state for several. A gap is never hidden behind a pass.
function stateOfAll(states) {
  const present = new Set(states);
  if (present.size <= 1) return states[0] ?? "none";
  const checked = states.filter((state) => !["absent", "unsupported", "open"].includes(state));
  if (checked.length === 0) return "absent";
  if (checked.every((state) => state === "failed")) return "failed";
  if (present.has("failed")) return "some-failed";
  if (present.has("known")) return "known";
  if (checked.length < states.length || present.has("partial")) return "partial";
  return present.has("sampled") ? "sampled" : "passed";
}

// "2 failed; 22 passed, sampled"
const tallyText = (states) => Object.keys(STATES).filter((state) => states.includes(state))
  .map((state) => `${commas(states.filter((s) => s === state).length)} ${STATES[state][1]}`)
  .join("; ");

// The first cell of a row names it, and stays in view.
function table(style, head, rows) {
  return h("div", {class: "scroll", tabindex: 0}, h("table", {class: style},
    h("thead", {}, h("tr", {}, head.map((text) => h("th", {scope: "col"}, text)))),
    h("tbody", {}, rows.map(([name, ...cells]) => h("tr", {},
      h("th", {scope: "row"}, name), cells.map((cell) => h("td", {}, cell)))))));
}

// Builds its body when it is first opened.
function disclosure(summary, body, open = false) {
  const details = h("details", {}, h("summary", {}, summary));
  const build = () => filled(details, {}, [body()]);
  if (open) {
    details.open = true;
    build();
  } else {
    details.addEventListener("toggle", build, {once: true});
  }
  return details;
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return [...groups];
}

const failingFirst = (items, fails) => [...items].sort((a, b) => fails(b) - fails(a));

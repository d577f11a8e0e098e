// Expected against actual answers around a fault. Both axes go by rank: the inputs crowd around
// boundaries, and NaN and infinity need a place too.
const svg = (tag, attributes, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

// Ascending, with -0 below +0 and NaN last.
function compareValues(x, y) {
  if (Number.isNaN(x) || Number.isNaN(y)) return Number.isNaN(x) - Number.isNaN(y);
  return x === y ? Object.is(y, -0) - Object.is(x, -0) : (x < y ? -1 : 1);
}

const compareCodes = (format, a, b) =>
  compareValues(decode(format, a).value, decode(format, b).value);

function nearbyAnswers(finding) {
  const from = formatNamed(finding.cell.from);
  const isNan = (hex) => Number.isNaN(decode(formatNamed(finding.cell.to), hex).value);
  const matches = (a, b) =>
    a === b || (!data.strict && isNan(a) && isNan(b));
  return finding.nearby.map(([input, expected, got, inputText, expectedText, gotText]) => ({
    input, expected, got, inputText, expectedText, gotText,
    wrong: input === finding.input || !matches(expected, got),
  })).sort((a, b) => compareCodes(from, a.input, b.input));
}

// The distinct results as texts, in ascending order.
function resultLevels(format, answers) {
  const codes = new Map(answers.flatMap((a) => [[a.expectedText, a.expected], [a.gotText, a.got]]));
  return [...codes.keys()].sort((a, b) => compareCodes(format, codes.get(a), codes.get(b)));
}

function plotPicture(finding, answers) {
  const CHARACTER = 6.7;
  const WIDTH = 480;
  const levels = resultLevels(formatNamed(finding.cell.to), answers);
  const left = 12 + CHARACTER * Math.max(4, ...levels.map((text) => text.length));
  const height = Math.max(120, 18 * levels.length);
  const step = (WIDTH - left) / answers.length;
  const x = (i) => left + step * (i + 0.5);
  const y = (text) => height * (1 - (levels.indexOf(text) + 0.5) / levels.length);
  const wrong = answers.filter((answer) => answer.wrong).length;
  const witness = answers.findIndex((answer) => answer.input === finding.input);

  const column = (answer, i) => svg("g", {},
    svg("title", {},
      `${answer.inputText}: expected ${answer.expectedText}, got ${answer.gotText}`),
    answer.wrong && svg("path", {
      class: "error", d: `M${x(i)} ${y(answer.expectedText)}V${y(answer.gotText)}`}),
    svg("circle", {class: "expected", cx: x(i), cy: y(answer.expectedText), r: 5.5}),
    answer.wrong
      ? svg("path", {class: "wrong", d: `M${x(i) - 5} ${y(answer.gotText) - 5}l10 10m0 -10l-10 10`})
      : svg("circle", {class: "right", cx: x(i), cy: y(answer.gotText), r: 2.5}),
    svg("text", {"text-anchor": "end", "font-weight": "bold",
                 transform: `translate(${x(i) + 4} ${height + 8}) rotate(-65)`},
      answer.input, i === witness && " ▸"));

  return svg("svg", {
    viewBox: `0 0 ${WIDTH} ${height + 26 + CHARACTER * finding.input.length}`, role: "img",
    "aria-label": `Expected and actual results: ${wrong} of ${answers.length} differ`},
    witness >= 0 && svg("rect", {class: "witness", x: x(witness) - 10, width: 20, height}),
    levels.map((text) => [
      svg("path", {class: "rule", d: `M${left} ${y(text)}H${WIDTH}`}),
      svg("text", {x: left - 6, y: y(text) + 4, "text-anchor": "end"}, text)]),
    svg("polyline", {
      class: "steps", points: answers.map((a, i) => `${x(i)},${y(a.expectedText)}`).join(" ")}),
    answers.map(column));
}

function plot(finding) {
  const answers = nearbyAnswers(finding);
  return h("figure", {}, plotPicture(finding, answers),
    h("figcaption", {}, "○ is expected, • an answer that matches it and ✕ one that differs. " +
      "These are the nearest recorded inputs, by value; neither axis is to scale."),
    disclosure("As a table", () => table("", ["Input", "Expected", "Got", ""], answers.map((a) => [
      `${a.input} ${a.inputText}`, `${a.expected} ${a.expectedText}`, `${a.got} ${a.gotText}`,
      a.wrong ? "✕ differs" : ""]))));
}

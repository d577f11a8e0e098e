// The lanes of a finding's block. Values go by rank, since one block can hold NaN, infinity, both
// zeros and magnitudes that lie 2^250 apart, and a wrong element may be off by the least of them.
function laneValue(text) {
  return Number(text.replace("inf", "Infinity") || NaN);
}

function readLanes(block) {
  const lanes = block.lanes.map(([input, expected, got, wrong], i) =>
    ({number: block.firstLane + i, input, expected, got, wrong: wrong === 1}));
  // A wrong scale has no element at fault, and is down to the largest magnitude.
  const {element, value, largest} = block.facts;
  const named = /\blane (\d+)/.exec(element ?? value ?? largest ?? "");
  for (const lane of lanes) {
    lane.atFault = named !== null && lane.number === Number(named[1]);
    // A dequantizer's input is an element, which is not on the scale of the values.
    lane.texts = [lane.expected, lane.got, ...(block.dequantizes ? [] : [lane.input])];
  }
  return lanes;
}

// The distinct values from the highest down, each with its place. Those that matter most have a
// label, and the others share what height is left.
function laneLevels(lanes) {
  const MOST_LABELS = 16;
  const LABELLED = 15;
  const texts = [...new Set(lanes.flatMap((lane) => lane.texts))]
    .sort((a, b) => compareValues(laneValue(b), laneValue(a)));
  const finite = texts.filter((text) => Number.isFinite(laneValue(text)));
  const of = (chosen) => lanes.filter(chosen).flatMap((lane) => [lane.expected, lane.got]);
  const labelled = new Set([...new Set([
    ...(lanes.find((lane) => lane.atFault)?.texts ?? []),
    ...texts.filter((text) => !finite.includes(text)),
    ...finite.slice(0, 1), ...finite.slice(-1), ...texts.filter((text) => laneValue(text) === 0),
    ...of((lane) => lane.wrong), ...of((lane) => lane.expected !== lane.got), ...of(() => true),
    ...(texts.length <= MOST_LABELS ? texts : [])])].slice(0, MOST_LABELS));
  const narrow = Math.min(6, 220 / (texts.length - labelled.size));
  const wide = Math.max(LABELLED, 90 / texts.length);
  const places = new Map();
  let height = 0;
  for (const text of texts) {
    const room = labelled.has(text) ? wide : narrow;
    places.set(text, height + room / 2);
    height += room;
  }
  return {places, labelled: [...labelled], height};
}

function blockPicture(block, lanes) {
  const CHARACTER = 6.7;
  const MARGIN = 8;
  const {places, labelled, height} = laneLevels(lanes);
  const longest = (texts) => CHARACTER * Math.max(...texts.map((text) => text.length));
  const left = 12 + longest(["element", ...labelled]);
  const step = Math.min(40, Math.max(15, 640 / lanes.length));
  const width = left + step * lanes.length + MARGIN;
  const x = (i) => left + step * (i + 0.5);
  const y = (text) => MARGIN + places.get(text);
  const bottom = height + 2 * MARGIN;
  const elements = block.dequantizes ? 8 + longest(lanes.map((lane) => lane.input)) : 0;
  const witness = lanes.findIndex((lane) => lane.atFault);
  const isNumbered = (lane, i) =>
    i === witness || (lane.number % 4 === 0 && (witness < 0 || Math.abs(i - witness) > 1));

  const column = (lane, i) => svg("g", {},
    svg("title", {}, `lane ${lane.number}: ${block.dequantizes ? "element " : ""}${lane.input}: ` +
      `expected ${lane.expected}, got ${lane.got}`),
    lane.expected !== lane.got && svg("path", {
      class: lane.wrong ? "error" : "apart", d: `M${x(i)} ${y(lane.expected)}V${y(lane.got)}`}),
    svg("circle", {class: "expected", cx: x(i), cy: y(lane.expected), r: 4.5}),
    !block.dequantizes && svg("path", {class: "input", d: `M${x(i) - 7} ${y(lane.input)}h14`}),
    lane.wrong
      ? svg("path", {class: "wrong", d: `M${x(i) - 5} ${y(lane.got) - 5}l10 10m0 -10l-10 10`})
      : svg("circle", {class: "right", cx: x(i), cy: y(lane.got), r: 2.2}),
    isNumbered(lane, i) && svg("text", {
      class: i === witness ? "fault" : "", x: x(i), y: bottom + 12, "text-anchor": "middle"},
      `${lane.number}`),
    block.dequantizes && svg("text", {
      class: lane.wrong ? "fault" : "", "text-anchor": "end",
      transform: `translate(${x(i) + 4} ${bottom + 22}) rotate(-90)`}, lane.input));

  const label = (text, at) => svg("text", {x: left - 6, y: at + 4, "text-anchor": "end"}, text);
  const wrong = lanes.filter((lane) => lane.wrong).length;
  const apart = lanes.filter((lane) => !lane.wrong && lane.expected !== lane.got).length;
  return svg("svg", {
    viewBox: `0 0 ${width} ${bottom + 18 + elements}`, style: `max-width: ${width}px`, role: "img",
    "aria-label": `Expected and given values of ${counted(lanes.length, "lane")}: ${wrong} wrong` +
      (apart > 0 ? `, and ${apart} more that differ` : "")},
    witness >= 0 &&
      svg("rect", {class: "witness", x: x(witness) - step / 2, width: step, height: bottom}),
    labelled.map((text) => [
      svg("path", {class: "rule", d: `M${left} ${y(text)}H${width}`}), label(text, y(text))]),
    label("lane", bottom + 8), block.dequantizes && label("element", bottom + 26),
    lanes.map(column));
}

function blockPlot(block) {
  const lanes = readLanes(block);
  const differs = (lane) => !lane.wrong && lane.expected !== lane.got;
  const stateOf = (lane) => (lane.wrong ? "✕ wrong" : differs(lane) ? "differs" : "");
  return h("figure", {}, blockPicture(block, lanes),
    h("figcaption", {},
      block.dequantizes ? "○ is " : "— is the input, ○ ",
      "the expected value, • a given one that is accepted and ✕ one that is wrong. ",
      lanes.some((lane) => lane.atFault) && ("element" in block.facts || "value" in block.facts
        ? "The lane at fault is shaded. " : "The lane of the largest magnitude is shaded. "),
      lanes.some(differs) &&
        "A • away from its ○ is right under the target's own scale, or is open or near enough. ",
      lanes.length < block.length &&
        `These are ${lanes.length} of the block's ${commas(block.length)} lanes. `,
      "Values go by rank, and are not to scale."),
    disclosure("As a table", () => table("",
      ["Lane", block.dequantizes ? "Element" : "Input", "Expected", "Got", ""],
      lanes.map((lane) =>
        [`${lane.number}`, lane.input, lane.expected, lane.got, stateOf(lane)]))));
}

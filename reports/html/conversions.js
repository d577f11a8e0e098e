// The heat map of sources and targets, and the details of one pair.
function readCell([round, saturate, profile, coverageIndex, flags, classList]) {
  const coverage = data.coverages[coverageIndex];
  const classes = data.classLists[classList] ?? [];
  const counts = sumCounts(classes);
  return {
    round: data.rounds[round], sat: data.saturations[saturate], profile: data.profiles[profile],
    coverage: coverage?.replace("-", " ") ?? "not in this run", flags, classes, counts,
    state: coverage === "unsupported" ? coverage : stateOfCounts(counts, coverage),
  };
}

const cellName = (cell) => `${cell.round} sat=${cell.sat} ${cell.profile}`;

function cellTable(cells) {
  return table("counts", ["Cell", "State", "Coverage", "Flags", ...COUNTS], cells.map((cell) => [
    cellName(cell), stateLabel(cell.state), cell.coverage,
    cell.flags ? "checked" : "not checked", ...countTexts(cell.counts)]));
}

function classTable(cells) {
  return table("counts", ["Class", "State", ...COUNTS], data.classes.map((name, i) => {
    const counts = sumCounts(cells.map((cell) => cell.classes[i] ?? []));
    const met = COUNTS.some((key) => counts[key] > 0);
    return [name, met ? stateLabel(stateOfCounts(counts, "passed")) : [mark("absent"), "no input"],
            ...countTexts(counts)];
  }));
}

const codeText = (format, hex) => (hex ? `${hex} (${valueText(format, hex)})` : "not recorded");

// What is known of open answers of which no differing one was kept.
function agreementText(hashDiffers) {
  if (data.fuzzed || (hashDiffers && data.fromFiles)) return "not recorded";
  return hashDiffers ? "the built-in value; flags or a NaN's bits may differ" : "the built-in one";
}

function openCases(from, to, cells) {
  const rows = cells.flatMap((cell) => cell.classes.flatMap((list, i) => {
    const [, , open, , , differing, input, got, builtin] = list;
    if (!open) return [];
    const answers = input
      ? [commas(differing), codeText(from, input), codeText(to, got), codeText(to, builtin)]
      : ["", "", agreementText(differing === 0), ""];
    return [[`${cellName(cell)}: ${data.classes[i]}`, commas(open), ...answers]];
  }));
  const head =
    ["Cell and class", "Open", "Differing", "Such as", "Target's answer", "Built-in answer"];
  return rows.length > 0 && [h("h4", {}, "Open cases"), table("open-cases", head, rows)];
}

function pairBody({from, to, cells: allCells}, filter) {
  const cells = allCells.filter(filter.passes);
  const ran = cells.filter((cell) => COUNTS.some((key) => cell.counts[key] > 0));
  return [
    h("p", {}, totalText(cells.map((cell) => cell.state), filter)),
    findingList([`${from.name} ${to.name}`], (finding) => filter.passes(finding.cell)),
    cells.length > 0 && [h("h4", {}, "Cells"), cellTable(cells)],
    ran.length > 0 && [
      h("h4", {}, "Coverage by class", ran.length > 1 && `, summed over ${ran.length} cells`),
      classTable(ran)],
    openCases(from, to, cells)];
}

const totalText = (states, filter) =>
  `${counted(states.length, "cell")}${filter.note()}${states.length > 0 ? ": " : ""}` +
  tallyText(states);

// Returns the states of its cells within the filters.
function paintPair({from, to, cells, button}, filter) {
  const states = cells.filter(filter.passes).map((cell) => cell.state);
  const state = stateOfAll(states);
  const label = `${from.name} to ${to.name}: ${tallyText(states) || STATES.none[1]}`;
  refill(filled(button, {class: `is-${state}`, title: label, "aria-label": label}, []),
    STATES[state][0]);
  return states;
}

function heatMap(pairs) {
  const side = data.targets.length;
  const map = h("table", {id: "heat-map", class: "grid", "aria-label": "Sources by targets"},
    h("thead", {}, h("tr", {}, h("th", {}, "from \\ to"),
      data.targets.map((to) => h("th", {scope: "col"}, h("span", {}, to.name))))),
    h("tbody", {}, data.sources.map((from, row) => h("tr", {}, h("th", {scope: "row"}, from.name),
      pairs.slice(row * side, (row + 1) * side).map((pair) => h("td", {}, pair.button))))));
  const hasProofs = pairs.some((pair) => pair.cells.some((cell) => cell.state === "proved"));
  moveByKeys(map, pairs.map((pair) => pair.button), side);
  return h("div", {class: "map"}, h("div", {class: "scroll"}, map),
    legend(["failed", "some-failed", "known", ...(hasProofs ? ["proved"] : []), "exhaustive",
            "sampled", "partial", "open", "unsupported", "absent"]));
}

function showConversions() {
  const section = document.getElementById("conversions");
  if (!section) return;
  const side = data.targets.length;
  const cellLists = data.cellLists.map((list) => list.map(readCell));
  const pairs = data.pairs.map((list, i) => {
    const [from, to] = [data.sources[Math.floor(i / side)], data.targets[i % side]];
    const name = `${from.name}-${to.name}`;
    return {from, to, name, title: `${from.name} → ${to.name}`, cells: cellLists[list],
            button: h("button", {id: `pair-${name}`})};
  });
  const filter = filters(section, "map", {
    round: ["Mode", data.rounds], sat: ["Saturation", data.saturations],
    profile: ["Profile", data.profiles]});
  const total = h("p", {id: "map-total", role: "status"});
  drawOnChange(filter.text, () => {
    total.textContent = totalText(pairs.flatMap((pair) => paintPair(pair, filter)), filter);
  });
  const ran = cellLists.flat().filter((cell) => cell.counts.passed > 0);
  const unjudged = [ran.some((cell) => cell.counts.open > 0) && "its open cases",
                    ran.some((cell) => !cell.flags) && "flags that were not checked"];
  filled(section, {}, [
    filter.node, total, heatMap(pairs),
    unjudged.some(Boolean) &&
      quiet(`A cell's pass says nothing of ${unjudged.filter(Boolean).join(", or of ")}.`),
    h("p", {class: "quiet hint"},
      "Click a pair, or use the arrow keys and Enter. Escape comes back."),
    detailPanel("pair", new Map(pairs.map((pair) => [pair.name, pair])), filter,
      (pair) => pairBody(pair, filter))]);
}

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

function openTable(from, to, cells) {
  const rows = cells.flatMap((cell) => cell.classes.flatMap((list, i) => {
    const [, , open, , , differing, input, got] = list;
    if (!open) return [];
    const answer = differing
      ? `${commas(differing)} differ from the built-in answer: ${input} ` +
        `(${valueText(from, input)}) gave ${got} (${valueText(to, got)})`
      : "gave the built-in answer";
    return [[cellName(cell), data.classes[i], commas(open), answer]];
  }));
  if (rows.length === 0) return h("p", {class: "quiet"}, "No answer in these cells counted as open.");
  return table("open-cases", ["Cell", "Class", "Open", "What the target did"], rows);
}

function showPair(panel, {from, to, cells: allCells}, chosen) {
  const cells = allCells.filter((cell) => passes(chosen, cell));
  panel.show(`${from.name} → ${to.name}`,
    h("p", {}, `${counted(cells.length, "cell")}: ${tallyText(cells.map((cell) => cell.state))}`),
    findingList([`${from.name} ${to.name}`], (finding) => passes(chosen, finding.cell)),
    h("h4", {}, "Cells"), cellTable(cells),
    h("h4", {}, "Coverage by class"), classTable(cells),
    h("h4", {}, "Open cases"), openTable(from, to, cells));
}

// The map is one stop for Tab, and the arrow keys move within it.
function moveByKeys(map, buttons, side) {
  let current = buttons[0];
  current.tabIndex = 0;
  map.addEventListener("focusin", (event) => {
    current.tabIndex = -1;
    current = event.target;
    current.tabIndex = 0;
  });
  map.addEventListener("keydown", (event) => {
    const at = buttons.indexOf(current);
    const column = at % side;
    const next = buttons[{
      ArrowLeft: column > 0 ? at - 1 : at, ArrowRight: column < side - 1 ? at + 1 : at,
      ArrowUp: at - side, ArrowDown: at + side, Home: at - column, End: at - column + side - 1,
    }[event.key]];
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
}

function showConversions() {
  const side = data.targets.length;
  if (side === 0) {
    return filled(document.getElementById("conversions"), {},
      [h("p", {class: "absent"}, "Not checked: this run had no conversions.")]);
  }
  const cellLists = data.cellLists.map((list) => list.map(readCell));
  const pairs = data.pairs.map((list, i) => {
    const [from, to] = [data.sources[Math.floor(i / side)], data.targets[i % side]];
    const button = h("button", {id: `pair-${from.name}-${to.name}`, tabindex: -1});
    return {from, to, cells: cellLists[list], button};
  });
  const chosen = {};
  const panel = detailPanel("pair");
  const total = h("p", {id: "map-total", role: "status"});
  let selected = null;

  function paint() {
    const all = pairs.flatMap((pair) => {
      const states = pair.cells.filter((cell) => passes(chosen, cell)).map((cell) => cell.state);
      const state = stateOfAll(states);
      const label = `${pair.from.name} to ${pair.to.name}: ${tallyText(states) || STATES.none[1]}`;
      pair.button.textContent = STATES[state][0];
      filled(pair.button, {class: `is-${state}`, title: label, "aria-label": label,
                           "aria-pressed": pair === selected}, []);
      return states;
    });
    total.textContent = `${counted(all.length, "cell")}: ${tallyText(all) || "the filters match none"}`;
    if (selected) showPair(panel, selected, chosen);
  }

  for (const pair of pairs) {
    pair.button.addEventListener("click", () => {
      selected = pair;
      paint();
      panel.enter(pair.button);
    });
  }
  const map = h("table", {id: "heat-map", class: "grid", "aria-label": "Sources by targets"},
    h("thead", {}, h("tr", {}, h("th", {}, "from \\ to"),
      data.targets.map((to) => h("th", {scope: "col"}, h("span", {}, to.name))))),
    h("tbody", {}, data.sources.map((from, row) => h("tr", {}, h("th", {scope: "row"}, from.name),
      pairs.slice(row * side, (row + 1) * side).map((pair) => h("td", {}, pair.button))))));
  moveByKeys(map, pairs.map((pair) => pair.button), side);
  paint();
  filled(document.getElementById("conversions"), {}, [
    filters("map", {round: ["Mode", data.rounds], sat: ["Saturation", data.saturations],
                    profile: ["Profile", data.profiles]}, chosen, paint),
    total,
    h("div", {class: "map"}, h("div", {class: "scroll"}, map),
      legend(["failed", "some-failed", "known", "exhaustive", "sampled", "partial", "open",
              "unsupported", "absent"])),
    h("p", {class: "quiet"}, "Click a pair, or use the arrow keys and Enter. Escape comes back."),
    panel.node]);
}

// The matrix of CTRL settings, for the casts' paths and for arithmetic.
const SETTINGS = Array.from({length: 2 ** data.settingBits.length}, (_, setting) => setting);
const ARGUMENTS = ["absent", "off", "on"];
const MARKS = {"p": "passed", "r": "refused", "F": "failed", ".": "none"};

const bitOf = (setting, i) => (setting >> i) & 1;

// A line has a state for each setting. A cast is named for its path and then its mode, and has a
// line for each argument; arithmetic has one for each product.
function matrixLines(check) {
  // Where nothing is mismatched, a failed setting is within a known deviation.
  const stateOf = (letter) =>
    (letter === "F" && check.state === "known" ? "known" : MARKS[letter] ?? "absent");
  const statesOf = (marks, first = 0) => SETTINGS.map((setting) => stateOf(marks[first + setting]));
  const words = check.name.split(" ");
  const [instruction] = words;
  if (!check.settings) {
    return check.productSettings.map(([product, marks]) => ({
      check, instruction, path: check.name, argument: "absent", product, title: product,
      states: statesOf(marks)}));
  }
  const mode = words.pop();
  return ARGUMENTS.map((argument, i) => ({
    check, instruction, path: words.join(" "), mode, argument, product: data.castProduct,
    title: `${mode}, saturate ${argument}`,
    states: statesOf(check.settings, i * SETTINGS.length)}));
}

const lineFails = (line) => line.states.includes("failed");
const settingsWhere = (line, ...states) => SETTINGS.filter((s) => states.includes(line.states[s]));

// "CTRL[53] = 1", if exactly the settings with those bits fail.
function failingSettingsText(line) {
  const failed = settingsWhere(line, "failed");
  const tried = settingsWhere(line, "failed", "passed", "refused");
  if (failed.length === tried.length) return `every setting tried (${tried.length})`;
  const agree = (settings, i) => settings.every((s) => bitOf(s, i) === bitOf(failed[0], i));
  const fixed = [...data.settingBits.keys()].filter((i) => agree(failed, i) && !agree(tried, i));
  const count = `${failed.length} of ${tried.length} settings`;
  if (tried.filter((s) => fixed.every((i) => agree([s], i))).length > failed.length) return count;
  const bits = fixed.map((i) => `CTRL[${data.settingBits[i][0]}] = ${bitOf(failed[0], i)}`);
  return `${bits.join(" and ")} (${count})`;
}

// For a finding of a check that is in the matrix.
function failingSettings(place) {
  const check = checksByPlace.get(place);
  const lines = check ? matrixLines(check).filter(lineFails) : [];
  return lines.length > 0 && groupBy(lines, failingSettingsText).map(([text, alike]) =>
    h("div", {}, `${text}: ${alike.map((line) => line.title).join("; ")}`));
}

const bitKey = () => table("bit-key", ["CTRL bit", "0 means", "1 means"],
  data.settingBits.map(([bit, flag, zero, one]) => [`${bit} ${flag}`, zero, one]));

// `rows` is [heading, a state for each setting].
function settingsGrid(rows) {
  const names = SETTINGS.map((setting) => data.settingBits.map(
    ([bit, flag], i) => `CTRL[${bit}] ${flag} = ${bitOf(setting, i)}`).join(", "));
  return h("div", {class: "scroll tall"}, h("table", {class: "grid settings"},
    h("thead", {}, data.settingBits.map(([bit, flag, ...meanings], i) => h("tr", {},
      h("th", {scope: "row"}, `${flag} CTRL[${bit}]`),
      SETTINGS.map((setting) =>
        h("th", {scope: "col", title: meanings[bitOf(setting, i)]}, bitOf(setting, i)))))),
    h("tbody", {}, rows.map(([heading, states]) => h("tr", {}, h("th", {scope: "row"}, heading),
      states.map((state, setting) =>
        h("td", {class: `is-${state}`, title: `${STATES[state][1]}: ${names[setting]}`},
          STATES[state][0])))))));
}

function pathBody(path, filter) {
  const lines = path.lines.filter(filter.passes);
  if (lines.length === 0) return quiet(`The filters hide all of this: ${filter.text()}.`);
  const checks = [...new Set(lines.map((line) => line.check))];
  const failing = new Set(lines.filter(lineFails).map((line) => line.check.place));
  return [
    lines.length < path.lines.length && quiet(
      `The filters hide ${path.lines.length - lines.length} of ${path.lines.length} rows.`),
    filled(settingsGrid(lines.map((line) => [line.title, line.states])), {tabindex: 0}, []),
    lines.some((line) => line.states.includes("none")) &&
      quiet("A blank is a setting that the product cannot have."),
    h("h4", {}, "Checks, each summed over all of its settings, arguments and products"),
    checkTable(checks),
    findingList([...new Set(path.lines.map((line) => line.check.place))],
      (finding) => failing.has(finding.place))];
}

function matrixOfPaths(paths, filter) {
  const rows = paths.map((path) => ({path, lines: path.lines.filter(filter.passes)}))
    .filter((row) => row.lines.length > 0);
  const fails = (row) => row.lines.some(lineFails);
  const ordered = failingFirst(rows, fails);
  const total =
    `${counted(rows.length, "row")}${filter.note()}, ${rows.filter(fails).length} failing`;
  if (rows.length === 0) return {total: `No row matches ${filter.text()}`};
  const grid = settingsGrid(ordered.map(({path, lines}) => [path.button, SETTINGS.map((setting) =>
    stateOfAll(lines.map((line) => line.states[setting]).filter((state) => state !== "none")))]));
  moveByKeys(grid, ordered.map((row) => row.path.button), 1);
  return {total, grid};
}

// `failingElsewhere` counts the suite's failing checks that have no settings.
function deviceMatrix(section, checks, failingElsewhere) {
  const all = groupBy(checks.flatMap(matrixLines), (line) => line.path).map(
    ([title, lines]) => ({title, lines, button: h("button", {class: "link"}, title)}));
  const ran = (path) => path.lines.some((line) => line.check.state !== "absent");
  const paths = all.filter(ran);
  const idle = all.filter((path) => !ran(path)).map((path) => path.title);
  const notRun = idle.length > 0 && disclosure(
    [mark("absent"), `Left out, since no setting was checked: ${counted(idle.length, "row")}`],
    () => h("p", {}, idle.join(", ")));
  if (paths.length === 0) return notRun;

  const lines = paths.flatMap((path) => path.lines);
  const optionsOf = (key) => [...new Set(lines.map((line) => line[key]))].filter(Boolean);
  const choices = {instruction: "Instruction", mode: "Mode", argument: "Argument saturate",
                   product: "Product"};
  const filter = filters(section, "device", Object.fromEntries(Object.entries(choices)
    .map(([key, label]) => [key, [label, optionsOf(key)]])
    .filter(([, [, options]]) => options.length > 0)));
  const status = h("p", {id: "device-total", role: "status"});
  const holder = h("div", {id: "device-matrix"});
  drawOnChange(filter.text, () => {
    const hadFocus = holder.contains(document.activeElement);
    const {total, grid} = matrixOfPaths(paths, filter);
    status.textContent = total + (failingElsewhere === 0 ? ""
      : `; and ${counted(failingElsewhere, "failing check")} below, with no record by setting`);
    refill(holder, grid);
    if (hadFocus) section.querySelector("select").focus();
  });
  const byName = new Map(paths.map((path) => [path.title.replace(/\W+/g, "-"), path]));
  return [
    h("h3", {}, "Casts and arithmetic under each setting of CTRL"), bitKey(), filter.node, status,
    legend(["failed", "some-failed", "known", "passed", "refused", "partial", "absent"]), holder,
    h("p", {class: "quiet hint"}, "Click a row's name, or use the arrow keys and Enter, for each " +
      "of its modes, arguments or products. Escape comes back."),
    detailPanel("path", byName, filter, (path) => pathBody(path, filter)), notRun];
}

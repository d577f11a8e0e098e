// The device matrix, and the lists of the device's and the scalar helpers' checks.
const SETTINGS = 2 ** data.settingBits.length;
const ARGUMENTS = ["absent", "off", "on"];
const MARKS = {p: "passed", r: "refused", F: "failed"};

function readCheck([suite, name, list, settings]) {
  const counts = sumCounts([list]);
  return {suite, name, counts, settings, place: `${suite} ${name}`,
          state: stateOfCounts(counts, "passed")};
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

const hasFailed = (check) => check.state === "failed";
const failingFirst = (items, fails) => [...items].sort((a, b) => fails(b) - fails(a));

function checkTable(checks) {
  return table("counts", ["Check", "State", ...COUNTS], failingFirst(checks, hasFailed).map(
    (check) => [check.name, stateLabel(check.state), ...countTexts(check.counts)]));
}

// By the operation, which is the first word of a check's name.
function checkGroups(checks) {
  return groupBy(checks, (check) => check.name.split(" ")[0]).map(([operation, group]) => {
    const states = group.map((check) => check.state);
    return disclosure(
      [mark(stateOfAll(states)), h("b", {}, operation), h("span", {}, tallyText(states))],
      () => [filled(checkTable(group), {class: "scroll tall"}, []),
             findingList(group.map((check) => check.place))]);
  });
}

// A check of the matrix is named for its path and then its mode. It has a line for each argument.
function matrixLines(check) {
  const words = check.name.split(" ");
  const mode = words.pop();
  // Where nothing is mismatched, a failed setting is within a known deviation.
  const stateOf = (letter) =>
    (letter === "F" && check.state === "known" ? "known" : MARKS[letter] ?? "absent");
  return ARGUMENTS.map((argument, i) => ({
    check, mode, argument, instruction: words[0], path: words.join(" "),
    states: Array.from({length: SETTINGS}, (_, s) => stateOf(check.settings[i * SETTINGS + s])),
  }));
}

// `rows` is [heading, a state for each setting].
function settingsGrid(rows) {
  const bitOf = (setting, i) => (setting >> i) & 1;
  const settings = Array.from({length: SETTINGS}, (_, setting) => setting);
  const names = settings.map((setting) =>
    data.settingBits.map((bit, i) => `bit ${bit} = ${bitOf(setting, i)}`).join(", "));
  return h("div", {class: "scroll tall", tabindex: 0}, h("table", {class: "grid settings"},
    h("thead", {}, data.settingBits.map((bit, i) => h("tr", {},
      h("th", {scope: "row"}, `CTRL bit ${bit}`),
      settings.map((setting) => h("th", {scope: "col"}, bitOf(setting, i)))))),
    h("tbody", {}, rows.map(([heading, states]) => h("tr", {}, h("th", {scope: "row"}, heading),
      states.map((state, setting) =>
        h("td", {class: `is-${state}`, title: `${STATES[state][1]}: ${names[setting]}`},
          STATES[state][0])))))));
}

function showPath(panel, path, lines) {
  const checks = [...new Set(lines.map((line) => line.check))];
  panel.show(path,
    settingsGrid(lines.map((line) => [`${line.mode}, saturate ${line.argument}`, line.states])),
    h("h4", {}, "Checks"), checkTable(checks), findingList(checks.map((check) => check.place)));
}

function deviceMatrix(checks) {
  const lines = checks.flatMap(matrixLines);
  const chosen = {};
  const panel = detailPanel("path");
  const holder = h("div", {id: "device-matrix"});

  function pathRow([path, ofPath]) {
    const button = h("button", {class: "link"}, path);
    button.addEventListener("click", () => {
      showPath(panel, path, lines.filter((line) => line.path === path));
      panel.enter(button);
    });
    return [button, ofPath[0].states.map((_, s) => stateOfAll(ofPath.map((l) => l.states[s])))];
  }

  function paint() {
    const paths = groupBy(lines.filter((line) => passes(chosen, line)), (line) => line.path);
    const fails = ([, ofPath]) => ofPath.some((line) => line.states.includes("failed"));
    holder.replaceChildren(
      h("p", {role: "status"}, `${counted(paths.length, "path")}, ${paths.filter(fails).length} ` +
        "failing and listed first. Choose a path for each of its modes."),
      settingsGrid(failingFirst(paths, fails).map(pathRow)));
  }

  const optionsOf = (key) => [...new Set(lines.map((line) => line[key]))];
  paint();
  return [
    filters("device", {instruction: ["Instruction", optionsOf("instruction")],
                       mode: ["Mode", optionsOf("mode")],
                       argument: ["Argument saturate", ARGUMENTS]}, chosen, paint),
    legend(["failed", "some-failed", "known", "passed", "refused", "partial", "absent"]),
    holder, panel.node, h("h3", {}, "Other checks")];
}

function showSuites() {
  const checks = data.checks.map(readCheck);
  for (const suite of ["device", "scalar"]) {
    const ofSuite = checks.filter((check) => check.suite === suite);
    const inMatrix = ofSuite.filter((check) => check.settings);
    const absent = (text) => h("p", {class: "absent"}, `Not checked: ${text}.`);
    filled(document.getElementById(suite), {}, ofSuite.length === 0
      ? [absent("this suite was not part of the run")]
      : ofSuite[0].name === "every check" ? [absent("the target offers none of this suite")]
      : [inMatrix.length > 0 ? deviceMatrix(inMatrix)
           : suite === "device" && absent("the matrix of CTRL settings and paths"),
         checkGroups(ofSuite.filter((check) => !check.settings))]);
  }
}

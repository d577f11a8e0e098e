// The sections of the device and of the scalar helpers, and their lists of checks.
function readCheck([suite, name, list, settings, ...productSettings]) {
  const counts = sumCounts([list]);
  return {suite, name, counts, settings, productSettings, place: `${suite} ${name}`,
          state: stateOfCounts(counts, "passed")};
}

const checksByPlace = new Map(data.checks.map(readCheck).map((check) => [check.place, check]));

const hasFailed = (check) => check.state === "failed";
const hasSettings = (check) => check.settings !== "" || check.productSettings.length > 0;

function checkTable(checks) {
  return table("counts", ["Check", "State", ...COUNTS], failingFirst(checks, hasFailed).map(
    (check) => [check.name, stateLabel(check.state), ...countTexts(check.counts)]));
}

// By the operation, which is the first word of a check's name.
function checkGroups(checks) {
  const groups = groupBy(checks, (check) => check.name.split(" ")[0]);
  return failingFirst(groups, ([, group]) => group.some(hasFailed)).map(([operation, group]) => {
    const states = group.map((check) => check.state);
    return disclosure(
      [mark(stateOfAll(states)), h("b", {}, operation), h("span", {}, tallyText(states))],
      () => [filled(checkTable(group), {class: "scroll tall"}, []),
             findingList(group.map((check) => check.place))]);
  });
}

function showSuites() {
  for (const suite of ["device", "scalar"]) {
    const section = document.getElementById(suite);
    if (!section) continue;
    const checks = [...checksByPlace.values()].filter((check) => check.suite === suite);
    const inMatrix = checks.filter(hasSettings);
    const others = checks.filter((check) => !hasSettings(check));
    filled(section, {}, [
      h("p", {}, `${counted(checks.length, "check")}: ${tallyText(checks.map((c) => c.state))}`),
      deviceMatrix(section, inMatrix, others.filter(hasFailed).length),
      inMatrix.length > 0 && others.length > 0 && h("h3", {}, "Other checks"),
      checkGroups(others)]);
  }
}

// One finding in full, and lists of them.
function codeRow(formatName, hex, text, flags, otherHex) {
  return hex && [
    h("code", {}, h("b", {}, hex), `  ${text ?? ""}`),
    flags && h("span", {class: "quiet"}, ` flags: ${flags}`),
    bitFields(formatNamed(formatName), hex, otherHex)];
}

function intervalsText(finding) {
  const texts = finding.intervals.map(([a, b]) => (a === b ? a : `${a}..${b}`));
  return texts.join(", ") + (finding.moreIntervals ? " and more" : "");
}

function findingBody(finding) {
  const {from, to} = finding.cell ?? {};
  const isExact = (key) => !finding.inexact?.includes(key);
  const ofBlocks = finding.place.startsWith("block ");
  const rows = {
    "finding": prose(finding.headline),
    "input": codeRow(from, finding.input, finding.inputText),
    "R": finding.random && h("code", {}, finding.random),
    "bias": prose(finding.biases?.join("; ")),
    "between": prose(finding.between),
    "expected": codeRow(to, finding.expected, finding.expectedText, finding.expectedFlags),
    "got": codeRow(to, finding.got, finding.gotText, finding.gotFlags, finding.expected),
    ...(ofBlocks ? blockRows(finding, isExact("script")) : {
      "script": finding.script &&
        copyable(h("pre", {}, finding.script), "script", isExact("script")),
      [finding.script ? "last step" : "at"]: prose(finding.detail)}),
    "fails under": failingSettings(finding.place),
    "where": finding.where,
    "inputs": finding.intervals && h("code", {}, intervalsText(finding)),
    "cause": prose(finding.cause),
    "or": prose(finding.rivals),
    "and": prose(finding.variants),
    "known": prose(finding.known),
    "replay": finding.replay &&
      copyable(commandLine(finding.replay), "replay command", isExact("replay")),
    "caveat": prose(finding.replayCaveat),
    "plot": finding.got !== finding.expected && !finding.nearby &&
      "none: the answers around this input were not kept",
  };
  return h("div", {class: finding.block ? "finding of-block" : "finding"},
    h("dl", {}, Object.entries(rows).map(([label, content]) =>
      content && [h("dt", {}, label), h("dd", {}, content)])),
    finding.nearby && plot(finding), finding.block && blockPlot(finding.block));
}

// The findings of these pairs or checks that `wanted` accepts.
function findingList(places, wanted = () => true) {
  const total = places.reduce((sum, place) => sum + (data.findingsAt[place] ?? 0), 0);
  if (total === 0) return [];
  const here = new Set(places);
  const kept = data.findings.filter((finding) => here.has(finding.place));
  const shown = kept.filter(wanted);
  return [
    h("h4", {}, `Findings (${commas(total)})`),
    kept.length < total && h("p", {class: "notice"},
      `Left out of this page: ${counted(total - kept.length, "finding")}. See report.json.`),
    shown.length < kept.length && quiet(`The filters hide ${commas(kept.length - shown.length)}.`),
    shown.map((finding, i) => disclosure(
      [h("b", {}, finding.subject), h("span", {}, prose(finding.headline))],
      () => findingBody(finding), i === 0)),
  ];
}

// The section of the block suite, and what its findings say of their block.
function blockRows(finding, isExact) {
  const facts = Object.entries(finding.block?.facts ?? {});
  const saved = () => copyable(h("pre", {}, finding.script), "case", isExact);
  return {
    ...Object.fromEntries(facts.map(([label, text]) => [label, h("code", {}, text)])),
    ...(finding.detail && {"scale": prose(finding.detail)}),
    "case": finding.script && (finding.block ? disclosure("As a file", saved) : saved()),
  };
}

// A check's name is as in "quantize f32 -> mx:e2m1 (packed)".
function readBlockCheck([title, list, blocks, zeroSigns, isExhaustive]) {
  const counts = sumCounts([list]);
  const family = / (mx|nvfp4|scaled|hif4)\b/.exec(title)?.[1];
  return {title, counts, blocks, zeroSigns, isExhaustive, family,
          operation: family && title.split(" ")[0],
          state: stateOfCounts(counts, isExhaustive ? "exhaustive" : "sampled"),
          button: h("button", {class: "link"}, title)};
}

function blockCoverageText(check) {
  if (!check.isExhaustive) return "Only a sample of the blocks ran.";
  return check.operation === "dequantize" ? "Every pair of a scale and an element ran."
    : "Every pair of a largest magnitude and an input ran.";
}

function blockCheckBody(check) {
  return [
    h("p", {}, stateLabel(check.state), ". ", check.state !== "absent" && blockCoverageText(check),
      check.title.endsWith("whole blocks)") && " The target takes no short block."),
    findingList([`block ${check.title}`])];
}

function blockCheckTable(checks) {
  const rows = failingFirst(checks, hasFailed);
  const node = table("counts", ["Check", "State", "blocks", ...COUNTS, "zeros of the wrong sign"],
    rows.map((check) => [check.button, stateLabel(check.state), commas(check.blocks),
                         ...countTexts(check.counts), commas(check.zeroSigns)]));
  moveByKeys(node.firstChild, rows.map((check) => check.button), 1);
  return filled(node, {class: "scroll tall", tabindex: -1}, []);
}

function showBlocks() {
  const section = document.getElementById("blocks");
  if (!section) return;
  const checks = data.blockChecks.map(readBlockCheck);
  const optionsOf = (key) => [...new Set(checks.map((check) => check[key]))].filter(Boolean);
  const filter = filters(section, "blocks", {
    operation: ["Operation", optionsOf("operation")], family: ["Family", optionsOf("family")]});
  const status = h("p", {id: "blocks-total", role: "status"});
  const holder = h("div", {id: "block-checks"});
  drawOnChange(filter.text, () => {
    const hadFocus = holder.contains(document.activeElement);
    const shown = checks.filter(filter.passes);
    status.textContent = shown.length === 0 ? `No check matches ${filter.text()}`
      : `${counted(shown.length, "check")}${filter.note()}: ` +
        tallyText(shown.map((check) => check.state));
    refill(holder, shown.length > 0 && blockCheckTable(shown));
    if (hadFocus) section.querySelector("select").focus();
  });
  const byName = new Map(checks.map((check) =>
    [check.title.replace(/\)$/, "").replace(/ -> |[ ,(]+/g, "-"), check]));
  filled(section, {}, [
    filter.node, status, holder,
    h("p", {class: "quiet hint"}, "Click a check's name, or use the arrow keys and Enter, for " +
      "its findings. Escape comes back."),
    detailPanel("block", byName, filter, blockCheckBody)]);
}

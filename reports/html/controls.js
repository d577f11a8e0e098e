// What a reader operates: filters, panels, matrices and Copy buttons.

// `choices` is {key: [label, options]}. Each key is one of the address, and of the items filtered.
function filters(section, prefix, choices) {
  const labels = Object.entries(choices).map(([key, [label, options]]) => {
    const select = h("select", {id: `${prefix}-${key}`, autocomplete: "off"},
      h("option", {value: ""}, "all"), options.map((value) => h("option", {value}, value)));
    defineAddressKey(key, (value) => options.includes(value) && section);
    followAddress(() => {
      select.value = address.get(key) ?? "";
    });
    select.addEventListener("change", () => changeAddress(key, select.value ? [select.value] : []));
    return h("label", {}, label, select);
  });
  const chosen = () => Object.keys(choices).filter((key) => address.has(key));
  const text = () => chosen().map((key) => `${key}=${address.get(key)}`).join(", ");
  return {
    node: h("div", {class: "filters"}, labels),
    text,
    passes: (item) => chosen().every((key) => item[key] === address.get(key)),
    // For the end of a count.
    note: () => (text() ? ` (only ${text()})` : ""),
  };
}

// Calls `draw` whenever the address changes what `inputs` returns, and only then: drawing again
// would lose the focus and close what is open.
function drawOnChange(inputs, draw) {
  let drawn = null;
  followAddress(() => {
    const now = JSON.stringify(inputs());
    if (now !== drawn) draw();
    drawn = now;
  });
}

// The details of the item that the address names under `key`. `items` maps names to items, which
// have a `title` and a `button`. Opening takes the focus there, and Escape takes it back.
function detailPanel(key, items, filter, bodyOf) {
  const node = h("div", {id: key, class: "panel"});
  const close = h("button", {class: "action"}, "Close");
  let shown = null;
  // The filters may have taken the item's button off the page.
  const leave = () => (shown.button.isConnected ? shown.button
    : node.parentNode.querySelector("select")).focus();

  defineAddressKey(key, (name) => items.has(name) && node);
  node.addEventListener("keydown", (event) => event.key === "Escape" && leave());
  close.addEventListener("click", () => changeAddress(key, []));
  for (const [name, {button}] of items) {
    button.setAttribute("aria-pressed", false);
    button.addEventListener("click", () => {
      changeAddress(key, [name]);
      goTo(node);
    });
  }
  drawOnChange(() => [address.get(key), filter.text()], () => {
    if (node.contains(document.activeElement)) leave();
    shown?.button.setAttribute("aria-pressed", false);
    shown = items.get(address.get(key));
    shown?.button.setAttribute("aria-pressed", true);
    refill(node, shown && [h("h3", {}, shown.title), close, bodyOf(shown)]);
  });
  return node;
}

// A matrix is one stop for Tab, and the arrow keys move among its buttons, which stand `side` to a
// row. Where there is one to a row, Left and Right are left to scroll.
function moveByKeys(matrix, buttons, side) {
  let current = buttons[0];
  for (const button of buttons) button.tabIndex = button === current ? 0 : -1;
  matrix.addEventListener("focusin", (event) => {
    current.tabIndex = -1;
    current = event.target;
    current.tabIndex = 0;
  });
  matrix.addEventListener("keydown", (event) => {
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    const at = buttons.indexOf(current);
    const column = at % side;
    const along = side === 1 ? {Home: 0, End: buttons.length - 1} : {
      ArrowLeft: column > 0 ? at - 1 : at, ArrowRight: column < side - 1 ? at + 1 : at,
      Home: at - column, End: at - column + side - 1};
    const next = {ArrowUp: at - side, ArrowDown: at + side, ...along}[event.key];
    if (next === undefined) return;
    event.preventDefault();
    buttons[next]?.focus();
  });
}

// A browser does not count the headings that stay in view as covering anything.
function keepFocusInView() {
  document.addEventListener("focusin", ({target}) => {
    const scroller = target.closest(".scroll");
    if (!scroller || scroller === target || !target.matches(":focus-visible")) return;
    const names = target.closest("th") ? 0 : scroller.querySelector("tbody th").offsetWidth;
    scroller.style.scrollPaddingLeft = `${names}px`;
    scroller.style.scrollPaddingTop = `${scroller.querySelector("thead").offsetHeight}px`;
    target.scrollIntoView({block: "nearest", inline: "nearest"});
  });
}

// A page from a file or from plain HTTP may have no clipboard, or be refused it.
async function copyTextOf(node) {
  try {
    await navigator.clipboard.writeText(node.textContent);
    return "Copied";
  } catch {
    // A selection alone would lose the last line break.
    document.oncopy = (event) => {
      event.clipboardData.setData("text/plain", node.textContent);
      event.preventDefault();
    };
    getSelection().selectAllChildren(node);
    const copied = document.execCommand("copy");
    document.oncopy = null;
    return copied ? "Copied" : "Selected: press Ctrl+C";
  }
}

// Text that was cut or escaped for the page would not run as it should, and so has no button.
function copyable(node, what, isExact) {
  if (!isExact) return [node, quiet("This is cut or escaped; report.json has it in full.")];
  const button = h("button", {class: "action copy", "aria-label": `Copy the ${what}`}, "Copy");
  const outcome = h("span", {class: "quiet", role: "status"});
  button.addEventListener("click", async () => {
    outcome.textContent = await copyTextOf(node);
  });
  button.addEventListener("blur", () => outcome.replaceChildren());
  return h("div", {class: "copyable"}, node, h("div", {}, button, outcome));
}

// A line never breaks inside a short word, such as after the first "-" of a flag.
const commandLine = (text) => h("code", {class: "replay"},
  text.split(/( )/).map((word) => (/^-\S{1,20}$/.test(word) ? h("span", {}, word) : word)));

function showCommand() {
  const holder = document.getElementById("command");
  if (!holder) return;
  refill(holder, copyable(commandLine(holder.textContent), "run's command", data.commandIsExact));
}

// The causes. The address names those that are open; if it names none, the first is.
function showCauses() {
  const causes = new Map([...document.querySelectorAll(".cause")].map(
    (details) => [details.id.slice("cause=".length), details]));
  if (causes.size === 0) return;
  const ALL_CLOSED = "none";
  const [first] = causes.keys();
  const openNames = () => (address.has("cause") ? address.getAll("cause") : [first]);

  function follow() {
    const open = new Set(openNames());
    for (const [name, details] of causes) details.open = open.has(name);
  }

  function toggle(name, open) {
    const names = openNames().filter((other) => other !== name && other !== ALL_CLOSED);
    if (open) names.push(name);
    changeAddress("cause", names.length > 0 ? names : [ALL_CLOSED]);
  }

  [...causes].forEach(([name, details], i) => {
    if (data.causes[i]) details.lastChild.replaceWith(findingBody(data.causes[i]));
    details.append(h("p", {class: "permalink"},
      h("a", {href: `#cause=${name}`}, "Link to this cause")));
    details.firstChild.addEventListener("click", (event) => {
      event.preventDefault();
      toggle(name, !details.open);
    });
  });
  defineAddressKey("cause", (name) =>
    (name === ALL_CLOSED ? document.getElementById("causes") : causes.get(name)));
  followAddress(follow);

  // For browsers in which print.css cannot open them.
  addEventListener("beforeprint", () => {
    for (const details of causes.values()) details.open = true;
  });
  addEventListener("afterprint", follow);
}

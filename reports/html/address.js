// What is filtered and what is open lives after the "#", so that a link, reload and Back work:
// #round=rint&pair=f32-f16&cause=NAME. Controls change the address, and the page follows it.
const addressKeys = new Map();
const addressFollowers = [];
const addressNotice = h("p", {id: "stale-address", class: "notice", role: "status"});
let address = new URLSearchParams();

// `placeOf` gives the element that a value leads to, or nothing if the report has no such value.
const defineAddressKey = (key, placeOf) => addressKeys.set(key, placeOf);
const followAddress = (follower) => addressFollowers.push(follower);
const placeAt = ([key, value]) => addressKeys.get(key)?.(value);

// A lone name, such as #device, is a section.
function readAddress() {
  const text = location.hash.slice(1);
  const entries = [...new URLSearchParams(text && !text.includes("=") ? {at: text} : text)];
  address = new URLSearchParams(entries.filter(placeAt));
  const stale = entries.filter((entry) => !placeAt(entry)).map((entry) => entry.join("="));
  addressNotice.remove();
  if (stale.length === 0) return;
  addressNotice.textContent = "The address names what this report does not have, which is " +
    `ignored: ${stale.join(", ").slice(0, 200)}`;
  document.querySelector("main").prepend(addressNotice);
}

// The key that changed goes last, since the last one is where a link leads.
function changeAddress(key, values) {
  const before = `${address}`;
  address.delete("at");
  address.delete(key);
  for (const value of values) address.append(key, value);
  addressNotice.remove();
  if (`${address}` !== before) history.pushState("seen", "", addressLink(address));
  for (const follower of addressFollowers) follower();
}

const addressLink = (entries) => `${location.href.split("#")[0]}#${new URLSearchParams(entries)}`;

// The focus goes along, so that Tab carries on from there.
function goTo(place) {
  const heading = place.querySelector("summary, h2, h3");
  if (!heading.matches("summary")) heading.tabIndex = -1;
  heading.focus({preventScroll: true});
  place.scrollIntoView();
}

function showAddress(isArrival) {
  readAddress();
  for (const follower of addressFollowers) follower();
  const last = [...address].pop();
  if (isArrival && addressNotice.isConnected) {
    addressNotice.scrollIntoView({block: "nearest"});
  } else if (isArrival && last) {
    goTo(placeAt(last));
  }
  history.replaceState("seen", "");
}

function startFollowingAddress() {
  const sections = [...document.querySelectorAll("section")];
  defineAddressKey("at", (id) => sections.find((section) => section.id === id));
  for (const link of document.querySelectorAll("header a, nav a")) {
    const id = link.hash.slice(1);
    link.addEventListener("click", (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      changeAddress("at", [id]);
      goTo(placeAt(["at", id]));
    });
  }
  // Where an entry of the history has been seen before, the browser restores its scrolling.
  addEventListener("popstate", (event) => showAddress(event.state !== "seen"));
  showAddress(history.state !== "seen");
}

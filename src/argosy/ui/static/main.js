// Keeps the page in step with the address and with the clusters.

const VIEWS = {
  overview: { title: "Overview", draw: overviewView, hint: "Name, owner, state, message" },
  fleet: { title: "Fleet", draw: fleetView, hint: "Name, env=prod, state, version" },
  instances: { title: "Instances", draw: instancesView, hint: "Search instances" },
  teams: { title: "Teams", draw: teamsView, hint: "Team, owner or app" },
};
const POLL_MILLISECONDS = 2000;
// While the cells fill in.
const QUICK_POLL_MILLISECONDS = 500;
// A suspended command accepts a request and never answers.
const PATIENCE_MILLISECONDS = 6000;
const COPIED_MILLISECONDS = 1500;

const byId = (id) => document.getElementById(id);
const exported = JSON.parse(byId("exported").textContent);
const page = {
  hubs: exported?.hubs,
  tag: null,
  heardAt: null,
  offline: false,
  limit: PAGE_SIZE,
  columns: PAGE_SIZE,
  listed: "",
  detail: {},
};
const endOfList = new IntersectionObserver(
  (entries) => entries.some((entry) => entry.isIntersecting) && showMore(),
);

function render() {
  const route = currentRoute();
  const listed = address({ view: route.view, context: route.context, q: route.q });
  if (listed !== page.listed) Object.assign(page, { listed, limit: PAGE_SIZE, columns: PAGE_SIZE });
  renderBar(route);
  if (!page.hubs) return;
  const hubs = page.hubs
    .filter((hub) => !route.context || hub.context === route.context)
    .map((hub) => ({ ...hub, lostAt: page.offline && page.heardAt }));
  const scene = { route, hubs, limit: page.limit, columns: page.columns, detail: detailFor(route) };
  const unknown = empty(
    `There is no context ${route.context} here`,
    "Start `argosy ui` with a `--context` for it.",
  );
  show(byId("view"), hubs.length ? VIEWS[route.view].draw(scene) : unknown);
  const panel = fleetPanel(scene);
  show(byId("panel"), panel);
  byId("panel").hidden = !panel;
  setTabStops();
  endOfList.disconnect();
  document.querySelectorAll(".more").forEach((button) => endOfList.observe(button));
}

function renderBar(route) {
  const { view, context } = route;
  const tab = ([name, { title }]) =>
    h("a", { href: address({ view: name, context }), "aria-current": name === view && "page" }, title);
  show(byId("tabs"), Object.entries(VIEWS).map(tab));
  const names = page.hubs?.map((hub) => hub.context) ?? [];
  const options = names.map((name) => h("option", { value: name }, name));
  show(byId("context"), h("option", { value: "" }, names.length === 1 ? names[0] : "All contexts"), options);
  Object.assign(byId("context"), {
    value: names.length > 1 ? (context ?? "") : "",
    disabled: names.length < 2,
  });
  byId("search").placeholder = VIEWS[view].hint;
  if (byId("search").value !== (route.q ?? "")) byId("search").value = route.q ?? "";
  show(byId("freshness"), freshness());
  document.title = `${VIEWS[view].title} · Argosy`;
}

function freshness() {
  if (exported) return badge("Paused", `As of ${new Date(exported.at).toLocaleString()}`);
  if (page.offline) return badge("Failed", "Not connected");
  if (!page.hubs) return badge("Starting", "Loading");
  if (page.hubs.some((hub) => hub.failure || hub.unattendedSince)) return badge("Warning", "Out of date");
  return isFillingIn() ? badge("Starting", "Loading") : badge("Ready", "Live");
}

const isFillingIn = () => page.hubs?.some((hub) => hub.pending.length && !hub.failure);

function showMore(what = "limit") {
  page[what] += PAGE_SIZE;
  render();
}

const cellKey = ({ hub, namespace, component, cluster = "" }) =>
  JSON.stringify([hub, namespace, component, cluster]);

function detailFor(route) {
  if (!exported) return page.detail.key === cellKey(route) ? page.detail.body : null;
  const detail = exported.details[cellKey(route)];
  return detail && { ...detail, values: detail.values?.map((index) => exported.values[index]) };
}

async function fetchDetail() {
  const route = currentRoute();
  if (exported || !route.component) return;
  const { hub, namespace, component, cluster = "" } = route;
  const query = new URLSearchParams({ hub, namespace, component, cluster });
  const response = await fetch(`api/${cluster ? "cell" : "component"}?${query}&partial`);
  const detail = { key: cellKey(route), body: response.ok ? await response.json() : null };
  if (detail.key === cellKey(currentRoute())) page.detail = detail;
}

async function refresh() {
  const waiting = setTimeout(loseTouch, PATIENCE_MILLISECONDS);
  try {
    const response = await fetch("api/hubs?partial", {
      headers: page.tag ? { "If-None-Match": page.tag } : {},
    });
    if (response.status !== 304) page.hubs = await response.json();
    const isNews = response.status !== 304 || page.offline;
    Object.assign(page, {
      tag: response.headers.get("ETag"),
      heardAt: new Date().toISOString(),
      offline: false,
    });
    if (isNews) await fetchDetail().then(render);
  } catch {
    loseTouch();
  } finally {
    clearTimeout(waiting);
  }
}

function loseTouch() {
  page.offline = true;
  render();
}

async function poll() {
  if (!document.hidden || !page.hubs) await refresh();
  setTimeout(poll, isFillingIn() ? QUICK_POLL_MILLISECONDS : POLL_MILLISECONDS);
}

// Where the browser withholds the clipboard, the command is selected instead.
async function copy(button) {
  const code = button.previousElementSibling;
  try {
    await navigator.clipboard.writeText(code.textContent);
    button.textContent = "Copied";
    setTimeout(() => (button.textContent = "Copy"), COPIED_MILLISECONDS);
  } catch {
    getSelection().selectAllChildren(code);
  }
}

function searchFor(q) {
  history.replaceState(null, "", address({ ...currentRoute(), q }));
  render();
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const dark = dataset.theme ? dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  dataset.theme = preferences().theme = dark ? "light" : "dark";
}

function preferences() {
  try {
    return localStorage;
  } catch {
    return {}; // An exported page may be opened where storage is forbidden.
  }
}

function stepBack(event) {
  const { view, context, q, component } = currentRoute();
  if (!component || event.target === byId("search")) {
    searchFor("");
    return byId("view").focus();
  }
  document.querySelector(".matrix [aria-current]")?.focus();
  location.hash = address({ view, context, q });
}

function onKey(event) {
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Escape") return stepBack(event);
  if (event.target.matches("input, select")) return;
  const view = Object.keys(VIEWS)[Number(event.key) - 1];
  if (view) location.hash = address({ view, context: currentRoute().context });
  else if (event.key === "t") switchTheme();
  else if (event.key === "/") {
    event.preventDefault();
    byId("search").select();
  } else moveInMatrix(event);
}

addEventListener("keydown", onKey);
addEventListener("click", ({ target }) => target.matches(".more") && showMore());
addEventListener("click", ({ target }) => target.matches(".copy") && copy(target));
addEventListener("click", ({ target }) => target.matches(".wider") && showMore("columns"));
addEventListener("visibilitychange", () => !exported && !document.hidden && refresh());
addEventListener("focusin", (event) => event.target.closest(".matrix") && setTabStops());
addEventListener("hashchange", () => {
  render();
  if (currentRoute().component) fetchDetail().then(render, refresh);
});
byId("theme").addEventListener("click", switchTheme);
byId("context").addEventListener("change", ({ target }) => {
  const { view, q } = currentRoute();
  location.hash = address({ view, context: target.value, q });
});
byId("search").addEventListener("input", ({ target }) => searchFor(target.value));

if (preferences().theme) document.documentElement.dataset.theme = preferences().theme;
render();
if (!exported) poll();
